import { readdirSync, readFileSync } from 'node:fs';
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

export function packageEntry(name) {
  return join(PACKAGES, name, 'src', 'index.ts');
}
