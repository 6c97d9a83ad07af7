export * from './graph/task-graph.js';
