import type { Statement } from '@planisphere/sql-parser';

/** The statement's leading words. */
export function commandOf(statement: Statement): string {
  switch (statement.kind) {
    case 'query':
      return 'SELECT';
    case 'createTable':
    case 'createTableAs':
    case 'createPartition':
      return 'CREATE TABLE';
    case 'createView':
      return 'CREATE VIEW';
    case 'createIndex':
      return 'CREATE INDEX';
    case 'createSchema':
      return 'CREATE SCHEMA';
    case 'alterTable':
    case 'alterPartitions':
    case 'redistribute':
      return 'ALTER TABLE';
    case 'repartition':
      return 'ALTER DATABASE';
    case 'cancelRedistribution':
      return statement.table ? 'ALTER TABLE' : 'ALTER DATABASE';
    case 'drop':
      return `DROP ${statement.object.toUpperCase()}`;
    case 'workloadDefinition':
      return `${statement.action} ${statement.object}`.toUpperCase();
    case 'cancelQuery':
      return 'CANCEL QUERY';
    case 'showTables':
      return 'SHOW';
    case 'transaction':
      return statement.action.toUpperCase();
    default:
      return statement.kind.toUpperCase();
  }
}
