import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PACKAGES = join(ROOT, 'packages');
export const DIST = join(ROOT, 'dist');

export function readJson(...path) {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

export const MANIFEST = readJson(ROOT, 'package.json');

export function packageNames() {
  return readdirSync(PACKAGES, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);
}

/** What is published of a package: its public.ts if it keeps some exports for the other packages, or else all. */
export function packageEntry(name) {
  return ['public.ts', 'index.ts'].map((file) => join(PACKAGES, name, 'src', file)).find(existsSync);
}
