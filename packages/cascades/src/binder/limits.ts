import type { Located } from '@planisphere/sql-parser';
import { fail } from './failures.js';

/** The most partitions that a database can have, and that a plan can be made for. */
export const MAX_PARTITIONS = 1024;

/** Of a table or a result. */
export const MAX_COLUMNS = 4096;

/** They keep plans shallow enough for the recursive stages that follow. */
const LIMITS = {
  'levels of nesting': 1200,
  'tables in one FROM clause': 500,
  'common tables in one WITH clause': 500,
  'inputs to one INTERSECT or EXCEPT': 250,
  columns: MAX_COLUMNS,
  'partitions of one table': 4096,
  'grouping sets': 4096,
  'copies of nested operands': 100_000,
} as const;

export function checkLimit(count: number, what: keyof typeof LIMITS, node: Located): void {
  if (count > LIMITS[what]) fail('LIMIT_EXCEEDED', `the statement has more than ${LIMITS[what]} ${what}`, node);
}
