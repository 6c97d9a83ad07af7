import { Buffer } from 'node:buffer';
import { build } from 'esbuild';

async function assembled({ path }) {
  const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: 'esm', write: false });
  const { assembleKernels } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  const encoded = Buffer.from(assembleKernels()).toString('base64');
  return { contents: `export const assembleKernels = () => Buffer.from('${encoded}', 'base64');` };
}

/** An esbuild plugin that assembles the SIMD kernels now, which would take a process longer than its first queries. */
export const assembleSimd = {
  name: 'assemble-simd',
  setup: (bundler) => bundler.onLoad({ filter: /simd.kernels.assemble\.ts$/ }, assembled),
};
