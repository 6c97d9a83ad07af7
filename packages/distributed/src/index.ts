export * from './graph/task-graph.js';
export * from './state/events.js';
export * from './state/query-machine.js';
export * from './state/transition-log.js';
export * from './graph/plan-tasks.js';
export * from './execution/file-task.js';
export * from './execution/task-counts.js';
export * from './execution/embedded-run.js';
