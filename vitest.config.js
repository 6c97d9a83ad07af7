import { basename, join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defaultExclude, defineConfig } from 'vitest/config';
import { bundleWorkers } from './tools/build/bundle.js';
import { MANIFEST, packageEntry, PACKAGES, ROOT } from './tools/build/workspace.js';

const WORKERS = join(ROOT, 'node_modules', '.cache', 'test-workers');
await bundleWorkers(WORKERS);

/** Threads cannot load TypeScript, so tests of the source start bundled workers. */
const bundledWorkers = {
  name: 'bundled-workers',
  enforce: 'pre',
  transform: (code) =>
    code.replace(/(?<=new URL\()'\.\/([\w-]+\.worker\.js)'/g, (_, file) =>
      JSON.stringify(pathToFileURL(join(WORKERS, file))),
    ),
};

/** `planisphere` and its subpaths, as the docs' examples import them, stand for the source. */
const publicNames = Object.entries(MANIFEST.exports).map(([subpath, target]) => ({
  find: new RegExp(`^${posix.join(MANIFEST.name, subpath)}$`),
  replacement: packageEntry(basename(target.default, '.js')),
}));

const workspaceNames = { find: /^@planisphere\/(.+)$/, replacement: join(PACKAGES, '$1', 'src', 'index.ts') };

/** These need a server, so each has a script of its own, such as `npm run test:s3`. */
const SERVERS = ['postgres', 's3', 'cluster'];

export default defineConfig(({ mode }) => ({
  plugins: [bundledWorkers],
  resolve: { alias: [...publicNames, workspaceNames] },
  test: {
    include: ['packages/**/*.test.ts', 'tests/**/*.test.ts'],
    exclude: [
      ...defaultExclude,
      ...SERVERS.filter((server) => server !== mode).map((server) => `tests/${server}/*.test.ts`),
    ],
    // The default leaves a core idle, which on two is half of them.
    maxWorkers: '100%',
    testTimeout: mode === 'cluster' ? 300_000 : 120_000,
    hookTimeout: mode === 'cluster' ? 300_000 : 120_000,
  },
}));
