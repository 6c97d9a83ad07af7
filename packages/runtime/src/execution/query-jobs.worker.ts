import { loadTranslator } from '../codegen/kernel-cache.js';

await loadTranslator();

export * from './query-jobs.js';
