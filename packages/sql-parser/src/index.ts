export { locateError } from './errors/locate-error.js';
export { PlanisphereError } from './errors/planisphere-error.js';
export type { ErrorCode, ErrorDetails, Position } from './errors/planisphere-error.js';
export { suggest } from './errors/suggest.js';
export * from './parse.js';
export type * from './tree/expressions.js';
export type * from './tree/queries.js';
export type * from './tree/source.js';
export type * from './tree/statements.js';
