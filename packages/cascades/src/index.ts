export * from './types/data-type.js';
export type * from './types/value.js';

export type * from './scalar/scalar.js';

export type * from './catalog/table.js';
export type * from './catalog/statistics.js';
export { Catalog, type CatalogEntry, type StatisticsSource } from './catalog/catalog.js';
export { nameKey } from './catalog/names.js';

export { bindQuery, bindSql, bindStatement, type BindOptions } from './binder/bind.js';
export type * from './binder/bound-statement.js';

export * from './algebra/logical-plan.js';
export { IdSource } from './algebra/id-source.js';

export type * from './plan/physical-plan.js';
