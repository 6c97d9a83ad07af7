import type { Column } from '@planisphere/cascades';
import { hashOf } from '../../codegen/compare.js';
import type { Query } from '../../execution/query.js';
import { allocateZeros, type Arena } from '../../memory/arena.js';
import type { Address } from '../../memory/slabs.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import type { Vector } from '../../pipeline/program.js';
import { drain } from '../../pipeline/run-pipeline.js';
import { bitmapBytes } from '../../simd/heap.js';
import { RESERVE_BYTES } from '../../simd/heap-layout.js';
import type { MaskTest } from '../../simd/mask.js';
import { samplePieces } from '../../sources/morsels.js';
import { domainOf, type Form, integerForm } from '../../values/form.js';
import { applyRanges, whenPresent } from '../filter/mask-test.js';
import { allOf, range, type RangeTest } from '../filter/range-test.js';
import type { BuildSide } from './build-side.js';
import { indexedKey } from './hash-index.js';

/** A join will drop each row whose `column` is not among the values of one of its build keys, so a scan may. */
export interface JoinFilter {
  readonly column: Column;
  readonly build: BuildSide;
  readonly key: number;
}

/** How a build side's keys map to a bitmap. It may let other values through. */
interface KeySet {
  /** A bit for each value from `min` on. */
  readonly min: number;
  readonly size: number;
  /** With a greater share of rows passing, the test costs more than it saves. */
  readonly usefulShare: number;
  /** Whether the scanned values stand for themselves, and so are tested where they lie. */
  readonly isExact: boolean;
  /** Gives the Int32 that stand for a column of either side. */
  readonly translate: (pipeline: Pipeline, column: Column) => Vector;
}

const MIN_FILTERED_ROWS = 4096;
const MAX_FILTERS = 4;
/** Of a bit's number, such that a scan's bitmaps fit in the heap together. */
const MAX_BITMAP_BITS = Math.floor(Math.log2((8 * RESERVE_BYTES) / MAX_FILTERS));
const BITS_A_PROBE = 16;
const BITS_A_KEY = 24;
const MIN_HASHED_BITS = 2 ** 16;
const [SAMPLE_PLACES, SAMPLE_ROWS_A_PLACE] = [16, 16];
const SURELY_USEFUL_SHARE = 0.1;
const FILL_WORK_SHARE = 1 / 8;

/** What the filters say of their columns' least and greatest values. */
export function rangesOfFilters(filters: readonly JoinFilter[]): RangeTest[] {
  return filters.flatMap(({ column, build, key }): RangeTest | [] => {
    const { form } = build.keys[key].layout;
    if (build.rowCount === 0) return { kind: 'any', parts: [] };
    return form.kind === 'integer' ? range(column, form.min, form.max) : [];
  });
}

/** A bit for each value that both sides can have. */
function exactKeys(scanned: Form, built: Form, scannedRows: number): KeySet | undefined {
  const domain = scanned.kind === built.kind ? domainOf(scanned) : undefined;
  if (domain?.lane !== 'int32') return undefined;
  const { min, max } =
    built.kind === 'integer' ? integerForm(Math.max(domain.min, built.min), Math.min(domain.max, built.max)) : domain;
  if (max - min >= Math.min(2 ** MAX_BITMAP_BITS, BITS_A_PROBE * scannedRows)) return undefined;
  // A key that no Int32 can hold wraps round, which at worst sets a bit too many.
  const translate: KeySet['translate'] = (pipeline, column) =>
    pipeline.computeInt32('translateKeys', (scope) => indexedKey(scope.kernel, scope.read(column), scanned).code);
  return { min, size: max - min + 1, usefulShare: 0.75, isExact: true, translate };
}

/** A Bloom filter with one hash, and so many bits for each key that few other values pass. */
function hashedKeys(scanned: Form, built: Form, keyCount: number): KeySet {
  const bits = Math.min(MAX_BITMAP_BITS, Math.ceil(Math.log2(Math.max(MIN_HASHED_BITS, BITS_A_KEY * keyCount))));
  const translate: KeySet['translate'] = (pipeline, column) => {
    if (scanned.kind !== 'integer' || built.kind !== 'integer') {
      return pipeline.computeInt32('hashKeys', (scope) => {
        const { kernel } = scope;
        const hash = hashOf(kernel, [indexedKey(kernel, scope.read(column), scanned)]);
        return `${hash} & ${kernel.number('mask', 2 ** bits - 1)}`;
      });
    }
    const [[values], target] = [pipeline.columns.testedLanes(column.id), pipeline.vector('int32')];
    pipeline.addAction({ kind: 'spread', values, bits, target });
    return target;
  };
  return { min: 0, size: 2 ** bits, usefulShare: scanned.kind === 'text' ? 0.3 : 0.6, isExact: false, translate };
}

function keySetFor(scanned: Form, scannedRows: number, { build, key }: JoinFilter): KeySet | undefined {
  const built = build.keys[key].layout.form;
  if (build.rowCount > scannedRows || (scanned.kind === 'code' && built.kind !== 'code')) return undefined;
  return exactKeys(scanned, built, scannedRows) ?? hashedKeys(scanned, built, build.rowCount);
}

async function fillBitmap(
  query: Query,
  { build, key }: JoinFilter,
  scanned: Form,
  set: KeySet,
  memory: Arena,
): Promise<Address> {
  const [{ rowCount }, { layout, lanes }] = [build, build.keys[key]];
  const { form } = layout;
  const standsForItself = set.isExact && (form === scanned || (form.kind === 'integer' && form.lane === 'int32'));
  const numbers = standsForItself
    ? lanes[0]
    : await build.numberRows(query, memory, (pipeline, keys) => set.translate(pipeline, keys[key]));
  const bitmap = allocateZeros(memory, bitmapBytes(set.size));
  const places = { numbers, rowCount, min: set.min, size: set.size };
  await query.run('markPlaces', [{ places, bitmap, stride: 1 }], rowCount * FILL_WORK_SHARE);
  return bitmap;
}

/** A filter whose bitmap is filled. */
interface KeyTest {
  readonly filter: JoinFilter;
  readonly set: KeySet;
  readonly bitmap: Address;
}

function maskTest(pipeline: Pipeline, { filter: { column }, set, bitmap }: KeyTest): MaskTest {
  const values = set.isExact ? pipeline.columns.testedLanes(column.id)[0] : { vector: set.translate(pipeline, column) };
  return whenPresent(pipeline, column, { kind: 'members', values, bitmap, min: set.min, size: set.size });
}

async function passingShare(query: Query, scan: Pipeline, test: KeyTest): Promise<number> {
  // Each key is taken to match its share of the rows where that settles it, or where splits are yet to be read.
  const even = test.filter.build.rowCount / (test.set.isExact ? test.set.size : scan.sourceRows);
  if (scan.source.stream || (test.set.isExact && even < SURELY_USEFUL_SHARE)) return even;
  const pieces = samplePieces(scan.source.pieces, SAMPLE_PLACES, SAMPLE_ROWS_A_PLACE);
  const sample = new Pipeline({ pieces, columns: scan.source.columns, memory: [] }, query.uploads);
  let passing = 0;
  sample.mask(maskTest(sample, test));
  sample.countRows((rows) => (passing += rows));
  await drain(query, sample, { unlisted: true });
  return passing / sample.sourceRows;
}

/** The filters that a sample of the source shows to be worth it, the most selective first. */
async function usefulTests(query: Query, scan: Pipeline, filters: readonly JoinFilter[]): Promise<KeyTest[]> {
  const memory = query.newArena();
  scan.memory.push(memory);
  const shares = new Map<KeyTest, number>();
  for (const filter of filters) {
    const scanned = scan.source.columns.get(filter.column.id)?.layout.form;
    const set = scanned && keySetFor(scanned, scan.sourceRows, filter);
    if (!scanned || !set) continue;
    const test = { filter, set, bitmap: await fillBitmap(query, filter, scanned, set, memory) };
    const share = await passingShare(query, scan, test);
    if (share <= set.usefulShare) shares.set(test, share);
  }
  return [...shares]
    .sort((a, b) => a[1] - b[1])
    .slice(0, MAX_FILTERS)
    .map(([test]) => test);
}

/**
 * Drops the rows of a source that fail its own `ranges`, and then those that the filters can tell will find no match.
 * `onDropped` is given numbers that add up to the latter.
 */
export async function applyJoinFilters(
  query: Query,
  scan: Pipeline,
  filters: readonly JoinFilter[],
  ranges: RangeTest = allOf([]),
  onDropped?: (rows: number) => void,
): Promise<void> {
  const isTiny = scan.sourceRows === 0 || (scan.sourceRows < MIN_FILTERED_ROWS && query.isSmall(scan.sourceRows));
  if (isTiny || filters.length === 0) return applyRanges(scan, ranges);
  const empty = filters.find(({ build }) => build.rowCount === 0);
  if (empty) {
    scan.filteredBy.push(empty.build);
    return scan.select('rejectAll', () => '0');
  }
  const tests = await usefulTests(query, scan, filters);
  const counts = onDropped && tests.length > 0;
  const exact = tests.filter(({ set }) => set.isExact).map((test) => maskTest(scan, test));
  applyRanges(scan, ranges, counts ? [scan.counter(onDropped), ...exact] : exact);
  for (const test of tests) if (!test.set.isExact) scan.mask(maskTest(scan, test));
  if (counts) scan.countRows((rows) => onDropped(-rows));
  scan.filteredBy.push(...tests.map(({ filter }) => filter.build));
}
