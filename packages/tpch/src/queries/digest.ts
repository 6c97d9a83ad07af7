import { createHash } from 'node:crypto';
import type { QueryDefinition } from './definitions.js';

type Row = readonly (string | null)[];

/** A query's rows as text, from any engine. */
export interface Answer {
  readonly rows: readonly Row[];
  /** Whether each column is floating point. */
  readonly inexact: readonly boolean[];
}

/** Enough of an answer to tell whether another is equally right. */
export interface Digest {
  readonly rows: number;
  /** Of the exact values. */
  readonly hash: string;
  /** Kept as they are: rounding for a hash would part two close values that lie either side of a boundary. */
  readonly doubles?: readonly number[];
}

const TOLERANCE = 1e-9;
const HASH_LENGTH = 16;

export function shortHash(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, HASH_LENGTH);
}

function withoutTrailingZeros(value: string | null): string | null {
  return value !== null && /^-?\d+\.\d+$/.test(value) ? value.replace(/\.?0+$/, '') : value;
}

/** Sorts each run of tied rows. Of a run that LIMIT may have cut, any rows are right, so only its sort key is kept. */
function settleTies(rows: readonly Row[], tiesOn: readonly number[], isCut: boolean): string[] {
  const runs: { key: string; rows: string[] }[] = [];
  for (const row of rows) {
    const key = JSON.stringify(tiesOn.map((column) => row[column]));
    if (runs.at(-1)?.key !== key) runs.push({ key, rows: [] });
    runs[runs.length - 1].rows.push(JSON.stringify(row));
  }
  return runs.flatMap((run) => (isCut && run === runs.at(-1) ? run.rows.fill(run.key) : run.rows.sort()));
}

export function digestOf(
  { rows, inexact }: Answer,
  { tiesOn, limit }: Pick<QueryDefinition, 'tiesOn' | 'limit'>,
): Digest {
  const doubles = rows.flatMap((row) => row.filter((value, column) => inexact[column] && value !== null).map(Number));
  const exact = rows.map((row) =>
    row.map((value, column) => (inexact[column] && value !== null ? '' : withoutTrailingZeros(value))),
  );
  const hash = shortHash(tiesOn ? settleTies(exact, tiesOn, rows.length === limit) : exact);
  return { rows: rows.length, hash, ...(doubles.length > 0 && { doubles }) };
}

/** How an answer departs from the expected one, in words, or undefined if it does not. */
export function difference(actual: Digest, expected: Digest): string | undefined {
  if (actual.rows !== expected.rows) return `${actual.rows} rows in place of ${expected.rows}`;
  if (actual.hash !== expected.hash) return 'the values or their order differ';
  for (const [index, wanted] of (expected.doubles ?? []).entries()) {
    const found = actual.doubles?.[index] ?? NaN;
    if (!(Math.abs(found - wanted) <= TOLERANCE * Math.abs(wanted))) return `${found} in place of ${wanted}`;
  }
  return undefined;
}
