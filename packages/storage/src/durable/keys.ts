import type { TableVersion } from '../tables/table-version.js';
import type { Key } from './records.js';

/** Where each record lies in the catalog. docs/storage-format.md says what they hold. */
export const KEYS = {
  database: ['database'],
  head: ['head'],
  schema: ['schema'],
  learning: ['learning'],
  sessions: ['session'],
  session: (id: string): Key => ['session', id],
  tables: ['table'],
  table: (table: string): Key => ['table', table],
  statistics: (table: string): Key => ['statistics', table],
  sample: (table: string): Key => ['sample', table],
  cells: ['cell'],
  cell: (table: string, bucket: number, firstRowId: number): Key => ['cell', table, bucket, firstRowId],
  blocks: (table: string, bucket: number): Key => ['block', table, bucket],
  block: (table: string, bucket: number, firstRowId: number): Key => ['block', table, bucket, firstRowId],
};

/** What stands for a table in keys, whatever its name. A shadow has the id of the table that it copies. */
export function tableKeyOf({ id, shadow }: TableVersion): string {
  return shadow ? `${id}.shadow` : id;
}
