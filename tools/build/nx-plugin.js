import { dirname } from 'node:path/posix';

function projectAt(root) {
  const targets = { lint: { command: `eslint ${root}` }, test: { command: `vitest run --passWithNoTests ${root}/` } };
  return { projects: { [root]: { targets } } };
}

/** Gives every package the same Nx targets, so that no manifest repeats them. */
export const createNodesV2 = [
  'packages/*/package.json',
  (manifests) => manifests.map((manifest) => [manifest, projectAt(dirname(manifest))]),
];
