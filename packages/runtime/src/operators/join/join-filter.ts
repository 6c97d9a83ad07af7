import type { Column } from '@planisphere/cascades';
import { hashOf } from '../../codegen/compare.js';
import { checkedDenseSlot, denseKeys } from '../../codegen/dense-keys.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import type { Operand } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import type { Arena } from '../../memory/arena.js';
import { type Address, clear } from '../../memory/slabs.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { drain } from '../../pipeline/run-pipeline.js';
import { BITMAP_BYTES, bitmapBytes } from '../../simd/heap.js';
import { samplePieces } from '../../sources/morsels.js';
import { domainOf, type Form, integerForm } from '../../values/form.js';
import { range, type RangeTest } from '../filter/range-test.js';
import type { BuildSide } from './build-side.js';
import { indexedKey } from './hash-index.js';

/** A join will drop each row whose `column` is not among the values of one of its build keys, so a scan may. */
export interface JoinFilter {
  readonly column: Column;
  readonly build: BuildSide;
  readonly key: number;
}

/** A set of a build side's keys in an array of Int32. It may let other values through, NULL among them. */
interface KeySet {
  readonly bytes: number;
  /** With a greater share of rows passing, the test costs more than it saves. */
  readonly usefulShare: number;
  /** The word and the bits that a key sets, and a test, 1 or 0, if not all keys have a place. */
  locate(kernel: KernelBuilder, key: Operand): { word: string; bits: string; valid?: string };
  addTest(pipeline: Pipeline, column: Column, address: Address): void;
}

const MIN_FILTERED_ROWS = 4096;
const BITMAP_BITS_A_PROBE = 16;
const MAX_FILTERS = 4;
const MAX_BITMAP_BITS = (8 * BITMAP_BYTES) / MAX_FILTERS - 64;
const BLOOM_BITS_A_KEY = 16;
const [SAMPLE_PLACES, SAMPLE_ROWS_A_PLACE] = [16, 16];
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
function bitmap(scanned: Form, built: Form, scannedRows: number): KeySet | undefined {
  const domain = scanned.kind === built.kind ? domainOf(scanned) : undefined;
  if (domain?.lane !== 'int32') return undefined;
  const form =
    built.kind === 'integer' ? integerForm(Math.max(domain.min, built.min), Math.min(domain.max, built.max)) : domain;
  const dense = denseKeys([{ form, nullable: false }], Math.min(MAX_BITMAP_BITS, BITMAP_BITS_A_PROBE * scannedRows));
  if (!dense) return undefined;
  return {
    bytes: bitmapBytes(dense.size),
    usefulShare: 0.75,
    locate: (kernel, key) => {
      const { slot, valid } = checkedDenseSlot(kernel, dense, [indexedKey(kernel, key, scanned)]);
      return { word: `${slot} >> 5`, bits: `1 << ${slot}`, valid };
    },
    addTest: (pipeline, column, address) => {
      const [[values], selection] = [pipeline.vectorsOf(column).vectors, pipeline.vector('int32')];
      pipeline.addStep(
        { kind: 'members', values, bitmap: address, min: form.min, size: dense.size, selection },
        selection,
      );
    },
  };
}

function bloomFilter(form: Form, keyCount: number): KeySet {
  const words = 2 ** Math.max(4, Math.ceil(Math.log2((keyCount * BLOOM_BITS_A_KEY) / 32)));
  const locate: KeySet['locate'] = (kernel, key) => {
    const hash = hashOf(kernel, [indexedKey(kernel, key, form)]);
    return {
      word: `${hash} & ${kernel.number('mask', words - 1)}`,
      bits: kernel.constant('bits', `bloomBits(${hash})`),
    };
  };
  return {
    bytes: 4 * words,
    usefulShare: form.kind === 'text' ? 0.3 : 0.5,
    locate,
    addTest: (pipeline, column, address) =>
      pipeline.select('bloomFilter', (scope) => {
        const { word, bits } = locate(scope.kernel, scope.read(column));
        return `((${scope.kernel.array('words', 'int32', address, words)}[${word}] & ${bits}) === ${bits})`;
      }),
  };
}

function keySetFor(scanned: Form, scannedRows: number, { build, key }: JoinFilter): KeySet | undefined {
  const built = build.keys[key].layout.form;
  if (build.rowCount > scannedRows || (scanned.kind === 'code' && built.kind !== 'code')) return undefined;
  return bitmap(scanned, built, scannedRows) ?? bloomFilter(scanned, build.rowCount);
}

async function fill(query: Query, { build, key }: JoinFilter, set: KeySet, memory: Arena): Promise<Address> {
  const address = memory.allocate(set.bytes);
  clear(address, set.bytes);
  const { pipeline, keys } = build.scanKeys(query);
  pipeline.forEachRow('fillJoinFilter', (scope) => {
    const { word, bits, valid } = set.locate(scope.kernel, scope.read(keys[key]));
    const words = scope.kernel.array('words', 'int32', address, set.bytes / 4);
    scope.kernel.line(`${words}[${word}] |= (${bits})${valid ? ` & (0 - ${valid})` : ''};`);
  });
  pipeline.serial = true;
  await drain(query, pipeline, { repeatable: true, workShare: FILL_WORK_SHARE });
  return address;
}

async function passingShare(query: Query, scan: Pipeline, addTest: (target: Pipeline) => void): Promise<number> {
  const pieces = samplePieces(scan.source.pieces, SAMPLE_PLACES, SAMPLE_ROWS_A_PLACE);
  const sample = new Pipeline({ pieces, columns: scan.source.columns, memory: [] }, query.uploads);
  let passing = 0;
  addTest(sample);
  sample.countRows((rows) => (passing += rows));
  await drain(query, sample, { repeatable: true, unlisted: true });
  return passing / sample.sourceRows;
}

/** Adds the filters that a sample of the source shows to be worth it, the most selective first. */
export async function applyJoinFilters(query: Query, scan: Pipeline, filters: readonly JoinFilter[]): Promise<void> {
  if (scan.sourceRows === 0 || (scan.sourceRows < MIN_FILTERED_ROWS && query.isSmall(scan.sourceRows))) return;
  const empty = filters.find(({ build }) => build.rowCount === 0);
  if (empty) {
    scan.filteredBy.push(empty.build);
    return scan.select('rejectAll', () => '0');
  }
  const memory = query.newArena();
  scan.memory.push(memory);
  const tests: { addTest: (target: Pipeline) => void; share: number; build: BuildSide }[] = [];
  for (const filter of filters) {
    const scanned = scan.source.columns.get(filter.column.id)?.layout.form;
    const set = scanned && keySetFor(scanned, scan.sourceRows, filter);
    if (!set) continue;
    const address = await fill(query, filter, set, memory);
    const addTest = (target: Pipeline): void => set.addTest(target, filter.column, address);
    const share = await passingShare(query, scan, addTest);
    if (share <= set.usefulShare) tests.push({ addTest, share, build: filter.build });
  }
  tests.sort((a, b) => a.share - b.share);
  for (const { addTest, build } of tests.slice(0, MAX_FILTERS)) {
    addTest(scan);
    scan.filteredBy.push(build);
  }
}
