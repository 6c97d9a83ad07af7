import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PACKAGES = join(ROOT, 'packages');

export function packageEntries() {
  return Object.fromEntries(readdirSync(PACKAGES).map((name) => [name, join(PACKAGES, name, 'src', 'index.ts')]));
}

/** Modules that threads load by URL. The output is flat, so `new URL('./x.worker.js', import.meta.url)` finds them. */
export function workerEntries() {
  const files = readdirSync(PACKAGES, { recursive: true }).filter((file) => file.endsWith('.worker.ts'));
  return Object.fromEntries(files.map((file) => [basename(file, '.ts'), join(PACKAGES, file)]));
}

export async function bundle(entryPoints, outdir) {
  await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: ['apache-arrow', '@duckdb/node-api'],
    logLevel: 'warning',
  });
}
