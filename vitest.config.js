import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, posix, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { defineConfig } from 'vitest/config';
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

const testFiles = ['packages', 'tests']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => file.endsWith('.test.ts') && !file.includes('node_modules'))
  .map((file) => file.replaceAll(sep, '/'));

/** Loading the source anew takes a second for each file, so only those that mock or start servers have a process each. */
function needsOwnProcess(file) {
  return (
    [...SERVERS, 'workers'].some((folder) => file.startsWith(`tests/${folder}/`)) ||
    /\bvi\./.test(readFileSync(join(ROOT, file), 'utf8'))
  );
}

export default defineConfig(({ mode }) => {
  const files = testFiles.filter((file) =>
    SERVERS.every((server) => server === mode || !file.startsWith(`tests/${server}/`)),
  );
  const project = (name, isolate) => ({
    extends: true,
    mode,
    test: { name, isolate, include: files.filter((file) => needsOwnProcess(file) === isolate) },
  });
  return {
    plugins: [bundledWorkers],
    resolve: { alias: [...publicNames, workspaceNames] },
    test: {
      projects: [project('shared', false), project('isolated', true)],
      // The default leaves a core idle, which on two is half of them.
      maxWorkers: '100%',
      testTimeout: mode === 'cluster' ? 300_000 : 120_000,
      hookTimeout: mode === 'cluster' ? 300_000 : 120_000,
    },
  };
});
