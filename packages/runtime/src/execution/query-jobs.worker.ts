export * from './query-jobs.js';
