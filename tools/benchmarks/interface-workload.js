import { setup } from './operator-workload.js';

const COLUMNS =
  'i BIGINT, k BIGINT, g INTEGER, price DECIMAL(12,2), x DOUBLE PRECISION, day DATE, seen TIMESTAMP, note VARCHAR';
const SMALL_STATEMENTS = 1000;
const MAX_LISTED_ROWS = 10_000;

const rowOf = (i) =>
  `(${i}, ${i % 97}, 1, ${i}.25, 0.5, DATE '2020-01-01', TIMESTAMP '2020-01-01 12:00:00', 'Note ${i}')`;
const list = (length, item) => Array.from({ length }, (_, i) => item(i));
const emptyTable = (key = '') => ['DROP TABLE IF EXISTS t', `CREATE TABLE t (${COLUMNS}${key})`];
const fullTable = [...emptyTable(), 'INSERT INTO t SELECT * FROM f'];

/** Makes the table `f` that the cases read. */
export const factTable = (rows) => setup('uniform', rows)[0];

/** Ways to change a table: the statements in `timed`, each time after those in `before`. `file` is the quoted path of `f` as CSV. */
export function writes(rows, file) {
  const listed = Math.min(rows, MAX_LISTED_ROWS);
  const copy = `COPY t FROM ${file} (FORMAT csv, HEADER true)`;
  const key = ', PRIMARY KEY (i)';
  return {
    COPY: { before: emptyTable(), timed: [copy] },
    'COPY with a key': { before: emptyTable(key), timed: [copy] },
    'CREATE TABLE AS': { before: ['DROP TABLE IF EXISTS t'], timed: ['CREATE TABLE t AS SELECT * FROM f'] },
    'INSERT SELECT with a key': { before: emptyTable(key), timed: ['INSERT INTO t SELECT * FROM f'] },
    [`INSERT of ${listed} listed rows`]: {
      before: emptyTable(),
      timed: [`INSERT INTO t VALUES ${list(listed, rowOf)}`],
    },
    [`${SMALL_STATEMENTS} one-row INSERTs`]: {
      before: emptyTable(key),
      timed: list(SMALL_STATEMENTS, (i) => `INSERT INTO t VALUES ${rowOf(i)}`),
    },
    'UPDATE of 1%': { before: fullTable, timed: ['UPDATE t SET price = price + 1 WHERE g = 7'] },
    'UPDATE of all': { before: fullTable, timed: ['UPDATE t SET price = price + 1'] },
    '100 one-row UPDATEs': { before: fullTable, timed: list(100, (i) => `UPDATE t SET g = 0 WHERE i = ${1 + 7 * i}`) },
    'DELETE of 10%': { before: fullTable, timed: ['DELETE FROM t WHERE g < 10'] },
  };
}

/** Ways to read all of `f` into the program, with the nearest form of DuckDB's client. It has no Arrow form. */
export const READS = {
  'rows()': { ours: (result) => result.rows(), theirs: (reader) => reader.getRowsJS() },
  'toObjects()': { ours: (result) => result.toObjects(), theirs: (reader) => reader.getRowObjectsJS() },
  'toText()': { ours: (result) => result.toText(), theirs: (reader) => reader.getRowsJson() },
  'toArrow(), against columns of JS values': {
    ours: (result) => result.toArrow(),
    theirs: (reader) => reader.getColumnsJS(),
  },
};
