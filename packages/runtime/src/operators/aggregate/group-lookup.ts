import type { Column } from '@planisphere/cascades';
import { hashOf, notDistinct } from '../../codegen/compare.js';
import { denseKeys, denseSlot } from '../../codegen/dense-keys.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { lasting, lastingForm, type Operand, readLanes, writeLanes } from '../../codegen/operand.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { GroupLookup, Kernel, Vector } from '../../pipeline/program.js';
import { domainOf, integerForm, lanesOf, type Layout } from '../../values/form.js';

const MAX_DENSE_SLOTS = 2 ** 23;
const DENSE_SLOTS_A_ROW = 4;
const CACHED_DOUBLES = 2 ** 16;
/** With so few groups each gets several records, which rows take in turn, so that no update waits for the one before. */
const [FEW_GROUPS, RECORDS_A_GROUP] = [32, 4];

/** Hands out the doubles of a group's record. The first holds its hash or place. */
export class RecordLayout {
  stride = 1;

  add(lanes: number): number[] {
    return Array.from({ length: lanes }, () => this.stride++);
  }
}

/** A value kept in a record. */
export interface Field {
  readonly layout: Layout;
  readonly offsets: readonly number[];
}

export function addField(record: RecordLayout, { form, nullable }: Layout): Field {
  const layout = { form: lastingForm(form), nullable };
  return { layout, offsets: record.add(lanesOf(layout).length) };
}

/** The code for a double of the record at `at`. */
export function recordLane(offset: number): string {
  return `records[(at + ${offset}) | 0]`;
}

export function readField(kernel: KernelBuilder, { layout, offsets }: Field, lane = recordLane): Operand {
  const lanes = lanesOf(layout).map((type, position) =>
    type === 'int32' ? `${lane(offsets[position])} | 0` : lane(offsets[position]),
  );
  return readLanes(kernel, layout, lanes);
}

export function writeField(kernel: KernelBuilder, { offsets }: Field, value: Operand, lane = recordLane): void {
  writeLanes(
    kernel,
    lasting(kernel, value),
    offsets.map((offset) => lane(offset)),
  );
}

export interface Grouping {
  readonly lookup: GroupLookup;
  /** Gives each row the index of its group's record. It is finished once the record's size is known. */
  finish(stride: number): Kernel;
}

export function hasFewGroups(pipeline: Pipeline, keys: readonly Column[]): boolean {
  return (
    denseKeys(
      keys.map(({ id }) => pipeline.columns.layoutOf(id)),
      FEW_GROUPS,
    ) !== undefined
  );
}

export const HASH_LAYOUT: Layout = { form: integerForm(-(2 ** 31), 2 ** 31 - 1), nullable: false };

/** The hash of each row's keys, unless a column holds it already. */
export function hashKeys(pipeline: Pipeline, keys: readonly Column[], hash?: Column): Vector {
  if (hash) return pipeline.vectorsOf(hash).vectors[0];
  return pipeline.computeInt32('hashKeys', (scope) =>
    hashOf(
      scope.kernel,
      keys.map((key) => scope.read(key)),
    ),
  );
}

/** Touches each row's likely record in a loop without branches, in which the processor overlaps the cache misses. */
function prefetchRecords(kernel: KernelBuilder, hashes: Vector): void {
  kernel.line('let touched = 0;');
  kernel.line(`const far = end > ${CACHED_DOUBLES} ? count : 0;`);
  kernel.line(`for (let i = 0; i < far; i++) touched += records[slots[${kernel.element(hashes)} & mask]];`);
  kernel.line('state.touched = touched | 0;');
}

/**
 * What the kernel writes for each row: its record's index, or with `marks` 1 if it made the record. With `runs` equal
 * keys are together, and with `partial` a group may have several records.
 */
export interface GroupOutput {
  readonly kind: 'records' | 'runs' | 'partial' | 'marks';
  readonly vector: Vector;
}

export function findGroups(
  pipeline: Pipeline,
  keys: readonly Column[],
  fields: readonly Field[],
  output: GroupOutput,
  hash?: Column,
): Grouping {
  const inRuns = output.kind === 'runs';
  const scope = pipeline.scope('findGroups');
  const { kernel } = scope;
  const affordable = Math.min(MAX_DENSE_SLOTS, Math.max(256, DENSE_SLOTS_A_ROW * scope.rowCount));
  const dense = inRuns
    ? undefined
    : denseKeys(
        fields.map(({ layout }) => layout),
        affordable,
      );
  const copies = output.kind === 'partial' && hasFewGroups(pipeline, keys) ? RECORDS_A_GROUP : 1;
  kernel.line('const { records, slots } = state;');
  kernel.line('const mask = slots.length - 1;');
  const declareStride = kernel.gap();
  kernel.line('let { end } = state;');
  const hashes = inRuns || dense ? undefined : hashKeys(pipeline, keys, hash);
  if (hashes) prefetchRecords(kernel, hashes);
  const [{ layout, offsets }] = fields;
  const isOneInteger = fields.length === 1 && !layout.nullable && domainOf(layout.form) !== undefined;
  const previous =
    inRuns && isOneInteger && kernel.variable('previous', `end === 0 ? NaN : records[end - stride + ${offsets[0]}]`);
  kernel.eachRow(() => {
    const before = output.kind === 'marks' && kernel.constant('before', 'end');
    const values = keys.map((key) => scope.read(key));
    const isSame = (): string =>
      values.map((value, key) => notDistinct(kernel, value, readField(kernel, fields[key]))).join(' && ');
    const addGroup = (tag?: string, slot?: string): void => {
      kernel.line('at = end; end = (end + stride) | 0;');
      if (tag) kernel.line(`slots[${slot}] = (at + 1) | 0; records[at] = ${tag};`);
      values.forEach((value, key) => writeField(kernel, fields[key], value));
    };
    if (previous) {
      // Runs are often short, so a branch here would be mispredicted.
      kernel.line(`end = (end + Math.imul(stride, ${values[0].code} !== ${previous})) | 0;`);
      kernel.line('const at = (end - stride) | 0;');
      kernel.line(`${recordLane(fields[0].offsets[0])} = ${previous} = ${values[0].code};`);
    } else if (inRuns) {
      kernel.line('let at = Math.max(0, end - stride) | 0;');
      kernel.block(`if (end === 0 || !(${isSame()}))`, addGroup);
    } else if (dense) {
      const place = denseSlot(kernel, dense, values);
      const slot = copies > 1 ? kernel.constant('slot', `Math.imul(${place}, ${copies}) | (i & ${copies - 1})`) : place;
      kernel.line(`let at = (slots[${slot}] - 1) | 0;`);
      kernel.block('if (at < 0)', () => addGroup(slot, slot));
    } else if (hashes) {
      const tag = kernel.constant('hash', kernel.element(hashes));
      kernel.line(`let slot = ${tag} & mask, at;`);
      kernel.block('for (; (at = (slots[slot] - 1) | 0) >= 0; slot = (slot + 1) & mask)', () =>
        kernel.block(`if (records[at] === ${tag})`, () => kernel.line(`if (${isSame()}) break;`)),
      );
      kernel.block('if (at < 0)', () => addGroup(tag, 'slot'));
    }
    kernel.line(`${kernel.element(output.vector)} = ${before ? `+(end !== ${before})` : 'at'};`);
  });
  kernel.line('state.end = end;');
  return {
    lookup: dense ? { kind: 'dense', size: dense.size * copies } : { kind: inRuns ? 'runs' : 'hashed' },
    finish: (stride) => {
      declareStride(() => kernel.line(`const stride = ${kernel.number('stride', stride)};`));
      return kernel.finish();
    },
  };
}
