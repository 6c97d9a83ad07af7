import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { assembleSimd } from './assemble-simd.js';
import { dropDeadImports } from './drop-dead-imports.js';
import { trimChevrotain } from './trim-chevrotain.js';
import { MANIFEST, packageEntry, packageNames, PACKAGES, ROOT } from './workspace.js';

function packageEntries() {
  return Object.fromEntries(packageNames().map((name) => [name, packageEntry(name)]));
}

/** Modules that threads load by URL. The output is flat, so `new URL('./x.worker.js', import.meta.url)` finds them. */
function workerEntries() {
  const files = readdirSync(PACKAGES, { recursive: true }).filter((file) => file.endsWith('.worker.ts'));
  return Object.fromEntries(files.map((file) => [basename(file, '.ts'), join(PACKAGES, file)]));
}

function optionsFor(entryPoints, outdir, imported = {}) {
  return {
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    alias: imported,
    external: [...Object.keys({ ...MANIFEST.dependencies, ...MANIFEST.peerDependencies }), ...Object.values(imported)],
    plugins: [trimChevrotain, assembleSimd],
    // Inlines numeric constants. A bundle declares them with `var`, which V8 loads at each use and cannot fold.
    minifySyntax: true,
    // Scanning the source is much of what a process or thread does at its start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    metafile: true,
    logLevel: 'warning',
  };
}

async function inputsOf(options) {
  return Object.keys((await build(options)).metafile.inputs);
}

/**
 * Bundles everything but the root package's own dependencies, and the packages that `imported` gives another name to
 * import them by. Returns the files it read, relative to the root.
 */
export function bundle(entryPoints, outdir, imported) {
  return inputsOf(optionsFor(entryPoints, outdir, imported));
}

export async function bundleWorkers(outdir) {
  const options = optionsFor(workerEntries(), outdir);
  const plugins = [...options.plugins];
  // Dead code keeps other code alive, whose imports are found dead only in the next round.
  for (;;) {
    const { metafile } = await build({ ...options, plugins, write: false });
    const plugin = dropDeadImports(metafile, Object.values(options.entryPoints));
    if (!plugin) return inputsOf({ ...options, plugins });
    plugins.push(plugin);
  }
}

/** Workers are bundled by themselves, so that a thread starts without loading the parser or the optimizer. */
export async function bundleAll(outdir) {
  return (await Promise.all([bundle(packageEntries(), outdir), bundleWorkers(outdir)])).flat();
}
