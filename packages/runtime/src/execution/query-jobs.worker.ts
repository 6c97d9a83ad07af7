import { loadTranslator } from '../codegen/kernel-cache.js';

await loadTranslator();

export { readChunks } from '../disk/chunk-file.js';
export * from './query-jobs.js';
