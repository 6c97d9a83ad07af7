import { PlanisphereError, type Query, type Statement } from '@planisphere/sql-parser';
import type { IdSource } from '../algebra/id-source.js';
import type { LogicalQuery } from '../algebra/logical-plan.js';
import type { Catalog } from '../catalog/catalog.js';
import type { BoundStatement } from './bound-statement.js';

export interface BindOptions {
  readonly catalog: Catalog;
  readonly ids: IdSource;
  readonly parameters?: readonly unknown[] | undefined;
}

function unavailable(): never {
  throw new PlanisphereError('UNSUPPORTED', 'statements cannot be bound');
}

export const bindQuery: (syntax: Query, options: BindOptions) => LogicalQuery = unavailable;
export const bindSql: (sql: string, options: BindOptions) => LogicalQuery = unavailable;
export const bindStatement: (syntax: Statement, options: BindOptions) => BoundStatement = unavailable;
export const applySchema: (catalog: Catalog, ddl: string) => Catalog = unavailable;
