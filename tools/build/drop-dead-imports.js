import { join } from 'node:path';
import { ROOT } from './workspace.js';

/** The modules that a bundle's entry points start from, or that code which they keep loads later. */
function liveEntriesOf({ outputs }, entryPoints) {
  const isEntry = ({ entryPoint }) => entryPoint && entryPoints.includes(join(ROOT, entryPoint));
  const live = new Set(Object.values(outputs).filter(isEntry));
  for (const { imports } of live) for (const { path, external } of imports) if (!external) live.add(outputs[path]);
  return new Set(Array.from(live, ({ entryPoint }) => entryPoint));
}

/**
 * esbuild bundles the target of an `import()` even in code that it drops, and puts what that needs in chunks that others
 * load. Given the metafile of a first bundle, this plugin leaves those targets, if there are any, out of the next.
 */
export function dropDeadImports(metafile, entryPoints) {
  const live = liveEntriesOf(metafile, entryPoints);
  const dead = Object.entries(metafile.inputs).flatMap(([importer, { imports }]) =>
    imports
      .filter(({ kind, external, path }) => kind === 'dynamic-import' && !external && !live.has(path))
      .map(({ original }) => ({ importer: join(ROOT, importer), path: original })),
  );
  if (dead.length === 0) return undefined;
  const filter = new RegExp(`^(${dead.map(({ path }) => path).join('|')})$`);
  const isDead = ({ kind, importer, path }) =>
    kind === 'dynamic-import' && dead.some((one) => one.importer === importer && one.path === path);
  return {
    name: 'drop-dead-imports',
    setup: (build) => build.onResolve({ filter }, (request) => (isDead(request) ? { external: true } : undefined)),
  };
}
