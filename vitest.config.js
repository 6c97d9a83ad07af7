import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineConfig } from 'vitest/config';
import { bundle, ROOT, workerEntries } from './tools/build/bundle.js';

const WORKERS = join(ROOT, 'node_modules', '.cache', 'test-workers');
await bundle(workerEntries(), WORKERS);

/** Threads cannot load TypeScript, so tests of the source start bundled workers. */
const bundledWorkers = {
  name: 'bundled-workers',
  enforce: 'pre',
  transform: (code) =>
    code.replace(/'\.\/([\w-]+\.worker\.js)'/g, (_, file) => JSON.stringify(pathToFileURL(join(WORKERS, file)))),
};

export default defineConfig({
  plugins: [bundledWorkers],
  test: { include: ['packages/**/*.test.ts', 'tests/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 120_000 },
});
