import type { Column } from '@planisphere/cascades';
import { hashOf } from '../../codegen/compare.js';
import { denseBounds, denseKeys, denseSlot } from '../../codegen/dense-keys.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import type { Operand } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import { clear } from '../../memory/slabs.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { drain } from '../../pipeline/run-pipeline.js';
import { samplePieces } from '../../sources/morsels.js';
import type { Form, Layout } from '../../values/form.js';
import { range, type RangeTest } from '../filter/range-test.js';
import type { BuildSide } from './build-side.js';
import { indexedKey } from './hash-index.js';

/** A join will drop each row whose `column` is not among the values of one of its build keys, so a scan may. */
export interface JoinFilter {
  readonly column: Column;
  readonly build: BuildSide;
  readonly key: number;
}

/** The word and the bits of a set of values that one value has, and 1 or 0 for whether the value can be in it at all. */
type Locate = (kernel: KernelBuilder, value: Operand) => { word: string; bits: string; valid: string | undefined };

interface ValueSet {
  readonly words: number;
  readonly locate: Locate;
}

const MIN_FILTERED_ROWS = 4096;
const BITMAP_BITS_A_PROBE = 16;
const MAX_BITMAP_BITS = 2 ** 28;
const BLOOM_BITS_A_KEY = 16;
const [SAMPLE_PLACES, SAMPLE_ROWS_A_PLACE] = [16, 16];
/** A filter that lets more through costs more than it saves. */
const MAX_PASSING_SHARE = 0.75;

/** What the filters say of their columns' least and greatest values. */
export function rangesOfFilters(filters: readonly JoinFilter[]): RangeTest[] {
  return filters.flatMap(({ column, build, key }): RangeTest | [] => {
    const { form } = build.keys[key].layout;
    if (build.rowCount === 0) return { kind: 'any', parts: [] };
    return form.kind === 'integer' ? range(column, form.min, form.max) : [];
  });
}

/** A bit for each value that the scanned column can have, so that testing one needs no check of its range. */
function bitmap(scanned: Layout, scannedRows: number): ValueSet | undefined {
  const dense = denseKeys(
    [{ ...scanned, nullable: false }],
    Math.min(MAX_BITMAP_BITS, BITMAP_BITS_A_PROBE * scannedRows),
  );
  const locate: Locate | undefined =
    dense &&
    ((kernel, value) => {
      const keys = [indexedKey(kernel, value, scanned.form)];
      const bounds = denseBounds(kernel, dense, keys);
      const valid = bounds.length > 0 ? kernel.constant('valid', bounds.join(' & ')) : undefined;
      const slot = kernel.constant('bit', `${denseSlot(kernel, dense, keys)}${valid ? ` & (0 - ${valid})` : ''}`);
      return { word: `${slot} >> 5`, bits: `1 << ${slot}`, valid };
    });
  return locate && dense && { words: (dense.size >> 5) + 1, locate };
}

function bloomFilter(form: Form, keyCount: number): ValueSet {
  const words = 2 ** Math.max(4, Math.ceil(Math.log2((keyCount * BLOOM_BITS_A_KEY) / 32)));
  const locate: Locate = (kernel, value) => {
    const hash = hashOf(kernel, [indexedKey(kernel, { ...value, isNull: undefined }, form)]);
    return {
      word: `${hash} & ${kernel.number('mask', words - 1)}`,
      bits: `bloomBits(${hash})`,
      valid: value.isNull && `(${value.isNull} ^ 1)`,
    };
  };
  return { words, locate };
}

function valueSetFor(scanned: Layout, scannedRows: number, { build, key }: JoinFilter): ValueSet | undefined {
  const built = build.keys[key].layout.form;
  if (scanned.form.kind === 'code' && built.kind !== 'code') return undefined;
  return (
    (built.kind === scanned.form.kind ? bitmap(scanned, scannedRows) : undefined) ??
    bloomFilter(scanned.form, build.rowCount)
  );
}

/** Fills the set with the filter's keys. The result adds the set's test to a pipeline. */
async function fill(
  query: Query,
  filter: JoinFilter,
  { words, locate }: ValueSet,
  scan: Pipeline,
): Promise<(target: Pipeline) => void> {
  const memory = query.newArena();
  scan.memory.push(memory);
  const address = memory.allocate(4 * words + 4);
  clear(address, 4 * words);
  const { pipeline, keys } = filter.build.scanKeys(query);
  pipeline.forEachRow('fillJoinFilter', (scope) => {
    const { word, bits, valid } = locate(scope.kernel, scope.read(keys[filter.key]));
    scope.kernel.line(
      `${scope.kernel.array('words', 'int32', address, words)}[${word}] |= (${bits})${valid ? ` & (0 - ${valid})` : ''};`,
    );
  });
  pipeline.serial = true;
  await drain(query, pipeline, { repeatable: true });
  return (target) =>
    target.select('joinFilter', (scope) => {
      const { word, bits, valid } = locate(scope.kernel, scope.read(filter.column));
      const wanted = scope.kernel.constant('bits', bits);
      const test = `+((${scope.kernel.array('words', 'int32', address, words)}[${word}] & ${wanted}) === ${wanted})`;
      return valid ? `(${test} & ${valid})` : test;
    });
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
  const tests: { addTest: (target: Pipeline) => void; share: number }[] = [];
  for (const filter of filters) {
    const scanned = scan.source.columns.get(filter.column.id)?.layout;
    if (filter.build.rowCount === 0) return scan.select('rejectAll', () => '0');
    const set =
      scanned && filter.build.rowCount <= scan.sourceRows ? valueSetFor(scanned, scan.sourceRows, filter) : undefined;
    const addTest = set && (await fill(query, filter, set, scan));
    if (addTest) tests.push({ addTest, share: await passingShare(query, scan, addTest) });
  }
  for (const { addTest, share } of tests.sort((a, b) => a.share - b.share))
    if (share <= MAX_PASSING_SHARE) addTest(scan);
}
