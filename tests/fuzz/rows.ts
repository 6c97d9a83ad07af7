export type Rows = readonly (readonly (string | null)[])[];

/** How two engines' spellings of a column's values are compared. */
export type ColumnKind = 'exact' | 'double' | 'boolean' | 'text';

type Cell = string | number | null;

const TOLERANCE = 1e-9;
const SHOWN_ROWS = 12;

function canonical(text: string | null, kind: ColumnKind): Cell {
  if (text === null || kind === 'text') return text;
  if (kind === 'boolean') return text[0];
  if (kind === 'double') return Number(text);
  return text.includes('.') ? text.replace(/\.?0*$/, '') : text;
}

function arranged(rows: Rows, kinds: readonly ColumnKind[], isOrdered: boolean): Cell[][] {
  const cells = rows.map((row) => row.map((text, index) => canonical(text, kinds[index])));
  if (isOrdered) return cells;
  const keyed = cells.map((row) => ({ row, key: JSON.stringify(row.map(rounded)) }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ row }) => row);
}

function rounded(cell: Cell): Cell {
  return typeof cell === 'number' ? String(Math.round(cell * 997) + 0) : cell;
}

function isSame(a: Cell, b: Cell): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'number' || typeof b !== 'number' || !Number.isFinite(a - b)) return false;
  return Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(a));
}

/** Where two results first differ, or undefined if they agree. */
export function difference(
  actual: Rows,
  expected: Rows,
  kinds: readonly ColumnKind[],
  isOrdered: boolean,
): string | undefined {
  const [ours, theirs] = [actual, expected].map((rows) => arranged(rows, kinds, isOrdered));
  const unequal = ours.findIndex(
    (row, index) =>
      row.length !== theirs[index]?.length || !row.every((cell, column) => isSame(cell, theirs[index][column])),
  );
  if (unequal < 0 && ours.length === theirs.length) return undefined;
  const first = unequal < 0 ? ours.length : unequal;
  const from = first < SHOWN_ROWS ? 0 : first;
  const show = (rows: Cell[][]): string =>
    `${rows.length} rows; from row ${from}: ${rows
      .slice(from, from + SHOWN_ROWS)
      .map((row) => `(${row.map((cell) => cell ?? 'NULL').join(', ')})`)
      .join(' ')}`;
  return `got      ${show(ours)}\nexpected ${show(theirs)}`;
}
