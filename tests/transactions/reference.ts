/** Snapshot isolation on plain arrays. A row is an object, which an update replaces, so a conflict is a matter of identity. */

export const SCHEMA = `
  CREATE TABLE parent (k INTEGER PRIMARY KEY, v INTEGER, note TEXT) DISTRIBUTED BY (k);
  CREATE TABLE child (k INTEGER REFERENCES parent, v INTEGER, note TEXT);
  CREATE TABLE bag (k INTEGER, v INTEGER, note TEXT) DISTRIBUTED BY (v)
    PARTITION BY RANGE (k) (PARTITION low VALUES LESS THAN (20), PARTITION high VALUES LESS THAN (MAXVALUE))`;

/** `extra` comes and goes. `writes` counts the statements that changed rows, and `made` tells one table from the next. */
export const TABLES = ['parent', 'child', 'bag', 'extra'];
const newTable = () => ({ rows: [], writes: 0, made: {} });
export const EMPTY = { parent: newTable(), child: newTable(), bag: newTable(), extra: undefined };

const rowsOf = ({ from, count }) => Array.from({ length: count }, (_, i) => ({ k: from + i, v: i % 3, note: `n${i}` }));
const matcher = (write) => (row) => row.k >= write.from && row.k < write.from + write.count;

export function sqlOf(write) {
  const { kind, table, from, count, column, by } = write;
  const where = `WHERE k >= ${from} AND k < ${from + count}`;
  return {
    insert: `INSERT INTO ${table} SELECT ${from} + i, i % 3, 'n' || i FROM generate_series(0, ${count - 1}) s(i)`,
    update: `UPDATE ${table} SET ${column} = ${column} + ${by} ${where}`,
    delete: `DELETE FROM ${table} ${where}`,
    truncate: 'TRUNCATE bag',
    create: 'CREATE OR REPLACE TABLE extra (k INTEGER, v INTEGER, note TEXT) DISTRIBUTED BY (k)',
    drop: 'DROP TABLE IF EXISTS extra',
  }[kind];
}

function keysHold({ parent, child }) {
  const keys = new Set(parent.rows.map(({ k }) => k));
  return keys.size === parent.rows.length && child.rows.every(({ k }) => keys.has(k));
}

function rowsAfter(rows, write) {
  const { kind, column, by } = write;
  if (kind === 'truncate') return [];
  if (kind === 'insert') return [...rows, ...rowsOf(write)];
  if (kind === 'delete') return rows.filter((row) => !matcher(write)(row));
  return rows.map((row) => (matcher(write)(row) ? { ...row, [column]: row[column] + by } : row));
}

/** The state after a statement, or the code of its error. */
export function apply(state, write) {
  if (write.kind === 'create') return { ...state, extra: newTable() };
  if (write.kind === 'drop') return { ...state, extra: undefined };
  const name = write.kind === 'truncate' ? 'bag' : write.table;
  const table = state[name];
  if (!table) return 'UNKNOWN_TABLE';
  const rows = rowsAfter(table.rows, write);
  const isSame = rows.length === table.rows.length && rows.every((row, at) => row === table.rows[at]);
  const next = isSame ? state : { ...state, [name]: { ...table, rows, writes: table.writes + 1 } };
  return keysHold(next) ? next : 'CONSTRAINT_VIOLATION';
}

const CONFLICT = 'TRANSACTION_CONFLICT';

function mergeTable(base, mine, head) {
  if (mine === base) return head;
  if (head?.made === base?.made && head?.writes === base?.writes) return mine;
  if (mine?.made !== base?.made || head?.made !== base?.made) return CONFLICT;
  const removed = base.rows.filter((row) => !mine.rows.includes(row));
  if (removed.some((row) => !head.rows.includes(row))) return CONFLICT;
  const added = mine.rows.filter((row) => !base.rows.includes(row));
  return { ...head, rows: [...head.rows.filter((row) => !removed.includes(row)), ...added], writes: head.writes + 1 };
}

/** The state after a transaction has committed, or the code of its error. */
export function commit(head, { base, state }) {
  const tables = TABLES.map((name) => [name, mergeTable(base[name], state[name], head[name])]);
  const merged = Object.fromEntries(tables);
  return tables.some(([, table]) => table === CONFLICT) || !keysHold(merged) ? CONFLICT : merged;
}

/** Every row of every table, sorted, as `table k v note`. */
export function linesOf(state) {
  return TABLES.flatMap((name) => state[name]?.rows.map(({ k, v, note }) => `${name} ${k} ${v} ${note}`) ?? []).sort();
}
