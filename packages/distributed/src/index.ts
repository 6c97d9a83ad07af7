export * from './graph/task-graph.js';
export * from './state/events.js';
export * from './state/query-machine.js';
export * from './state/transition-log.js';
