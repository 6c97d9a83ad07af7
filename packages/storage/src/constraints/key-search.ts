import { setImmediate } from 'node:timers/promises';
import { comparatorFor, type DataType, type Value } from '@planisphere/cascades';
import {
  bitmapAt,
  type CellColumn,
  cellValueReader,
  hasBit,
  int32At,
  type JobContext,
  type TableCell,
  type ValueReader,
} from '@planisphere/runtime';
import { hashRows } from '../tables/row-hashes.js';
import { type Partitions, presentRows } from '../tables/stored-cell.js';
import { type KeyedCells, KeyIndex } from './key-index.js';
import { isUniqueByOrder } from './sorted-keys.js';

const MAX_BUSY_MS = 10;

/** Looks for a row of `probes` whose key another row of `present` has, and no row of `absent` has. */
export interface KeySearch {
  readonly types: readonly DataType[];
  readonly probes: KeyedCells;
  readonly present?: KeyedCells;
  readonly absent?: KeyedCells;
  /** Lists of cells that share no key with each other. If no list repeats a key, the search is over. */
  readonly disjoint?: Partitions<TableCell>;
}

/** As `KeyIndex.some`. */
type Lookup = Pick<KeyIndex, 'some'>;

/** A cell's keys, as values. */
class CellKeys {
  readonly readers: readonly ValueReader[];
  readonly live: Uint8Array | undefined;
  /** Is one object wherever the same rows occur. */
  readonly firstColumn: CellColumn;

  constructor({ cell, live }: TableCell, columns: readonly number[], types: readonly DataType[]) {
    this.readers = columns.map((position, i) => cellValueReader(cell, position, types[i]));
    this.live = bitmapAt(live, cell.rowCount);
    this.firstColumn = cell.columns[columns[0]];
  }
}

type Matcher = (hash: number, probe: CellKeys, probeRow: number) => boolean;

function matcherFor(
  { cells, columns }: KeyedCells,
  types: readonly DataType[],
  lookup: Lookup,
  matchesItself: boolean,
): Matcher {
  const comparators = types.map(comparatorFor);
  const targets: (CellKeys | undefined)[] = new Array(cells.length);
  return (hash, probe, probeRow) =>
    lookup.some(hash, (index, row) => {
      if (row === probeRow && cells[index].cell.columns[columns[0]] === probe.firstColumn)
        return matchesItself && isLive(index, row);
      const { readers } = keysOf(index);
      return (
        isLive(index, row) &&
        comparators.every((compare, i) => compare(readers[i](row), probe.readers[i](probeRow)) === 0)
      );
    });

  function keysOf(index: number): CellKeys {
    return (targets[index] ??= new CellKeys(cells[index], columns, types));
  }

  function isLive(index: number, row: number): boolean {
    const { live } = keysOf(index);
    return live === undefined || hasBit(live, row);
  }
}

function search(
  { types, probes, present, absent }: KeySearch,
  lookups: Record<'present' | 'absent', Lookup | undefined>,
  checkCancelled?: () => void,
): Value[] | undefined {
  const isPresent = present && lookups.present && matcherFor(present, types, lookups.present, false);
  const isInAbsent = absent && lookups.absent && matcherFor(absent, types, lookups.absent, true);
  for (const stored of probes.cells) {
    checkCancelled?.();
    const keys = new CellKeys(stored, probes.columns, types);
    const hashes = hashRows(stored.cell, probes.columns, types);
    for (const row of presentRows(stored, probes.columns)) {
      if (isInAbsent?.(hashes[row], keys, row) || isPresent?.(hashes[row], keys, row) === false) continue;
      return keys.readers.map((read) => read(row));
    }
  }
  return undefined;
}

/** Gives the key that it finds. For many probes: it builds one index over each table, and throws it away. */
export function searchKeys(keySearch: KeySearch, context: JobContext): Value[] | undefined {
  const { types, probes, disjoint } = keySearch;
  if (disjoint?.every((cells) => isUniqueByOrder({ cells, columns: probes.columns }, types))) return undefined;
  const allocate = (length: number): Int32Array => int32At(context.scratch.allocate(4 * length), length).fill(0);
  const [present, absent] = [keySearch.present, keySearch.absent].map(
    (target) => target && new KeyIndex(target, types, allocate),
  );
  return search(keySearch, { present, absent }, context.checkCancelled);
}

/** A column never changes, so an index serves every version of its table. They are kept by their first column. */
const cellIndexes = new WeakMap<CellColumn, { key: readonly CellColumn[]; index: KeyIndex }[]>();

function indexOfCell(
  { cell, firstRowId }: TableCell,
  columns: readonly number[],
  types: readonly DataType[],
): KeyIndex {
  const key = columns.map((position) => cell.columns[position]);
  const kept = cellIndexes.get(key[0]) ?? [];
  const known = kept.find(
    (other) => other.key.length === key.length && other.key.every((column, i) => column === key[i]),
  );
  if (known) return known.index;
  const index = new KeyIndex({ cells: [{ cell, firstRowId }], columns }, types, (length) => new Int32Array(length));
  cellIndexes.set(key[0], [...kept, { key, index }]);
  return index;
}

/** The indexes of some cells. Building those of a whole table takes long, so the event loop gets turns. */
async function lookupOf({ cells, columns }: KeyedCells, types: readonly DataType[]): Promise<Lookup> {
  const indexes: KeyIndex[] = [];
  let busySince = performance.now();
  for (const stored of cells) {
    indexes.push(indexOfCell(stored, columns, types));
    if (performance.now() - busySince < MAX_BUSY_MS) continue;
    await setImmediate();
    busySince = performance.now();
  }
  return { some: (hash, accept) => indexes.some((index, cell) => index.some(hash, (_, row) => accept(cell, row))) };
}

/** As `searchKeys`, for a few probes: it asks an index of each cell, which is built once and kept. */
export async function probeKeys(keySearch: KeySearch): Promise<Value[] | undefined> {
  const { types, present, absent } = keySearch;
  return search(keySearch, {
    present: present && (await lookupOf(present, types)),
    absent: absent && (await lookupOf(absent, types)),
  });
}
