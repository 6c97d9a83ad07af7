import type { JoinKey } from '@planisphere/cascades';
import { hashOf } from '../../codegen/compare.js';
import { checkedDenseSlot, type DenseKeys, denseKeys } from '../../codegen/dense-keys.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { anyNull, asCodeOf, asText, type Operand } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import { allocateZeros, type Arena } from '../../memory/arena.js';
import type { Address } from '../../memory/slabs.js';
import { domainOf, type Form } from '../../values/form.js';
import type { BuildSide } from './build-side.js';
import { type KeyPlaces, rankLength } from './key-places.js';

const MAX_DENSE_SLOTS = 2 ** 27;
const DENSE_SLOTS_A_ROW = 8;
/** An array this long stays in the cache, and is worth clearing for as many probes. */
const CACHED_SLOTS = 2 ** 18;
/** Ranks cost a quarter of a byte for each possible key, and spare each probe a hash and a comparison. */
const RANKED_PLACES_A_ROW = 256;
const INSERT_WORK_SHARE = 1 / 4;
const RANKS_WORK_SHARE = 1 / 16;

/** Chains of a build side's rows by key. `heads` and `next` hold 1 more than a row's number, or 0 at the end. */
export interface HashIndex {
  /** Present when keys index `heads` directly, so that all rows of a chain have the same key. */
  readonly dense: DenseKeys | undefined;
  /** Present when a key's slot is not its place among the possible keys, but its rank among those of the rows. */
  readonly ranks: Address | undefined;
  readonly slots: number;
  readonly heads: Address;
  readonly next: Address;
  /** Whether it is known that no chain has two rows. */
  readonly unique: boolean;
  /** The form in which each key is compared. */
  readonly forms: readonly Form[];
}

type Addressing = Pick<HashIndex, 'dense' | 'ranks' | 'slots' | 'forms'>;

export interface Probe {
  readonly keys: readonly JoinKey[];
  readonly forms: readonly Form[];
  readonly rowBound: number;
}

/** A key of either side, in the form that the index compares. */
export function indexedKey(kernel: KernelBuilder, key: Operand, form: Form): Operand {
  if (form.kind === 'code') return asCodeOf(kernel, key, form.dictionary);
  return form.kind === 'text' ? asText(kernel, key) : key;
}

/** The slot for some keys, and a test that is 1 if they can have a match, and 0 if not. The slot is always in range. */
export function slotOf(
  kernel: KernelBuilder,
  index: Addressing,
  keys: readonly JoinKey[],
  operands: readonly Operand[],
): { slot: string; valid?: string } {
  const indexed = operands.map((operand, position) => indexedKey(kernel, operand, index.forms[position]));
  if (index.dense) {
    const place = checkedDenseSlot(kernel, index.dense, indexed);
    if (!index.ranks) return place;
    const ranks = kernel.array('ranks', 'int32', index.ranks, rankLength(index.dense.size));
    return { ...place, slot: kernel.constant('slot', `rankOf(${ranks}, ${place.slot})`) };
  }
  const isNull = anyNull(
    kernel,
    indexed.filter((_, position) => keys[position].nulls !== 'equal'),
  );
  return {
    slot: `${hashOf(kernel, indexed)} & ${kernel.number('mask', index.slots - 1)}`,
    valid: isNull && `(${isNull} ^ 1)`,
  };
}

function comparedForms(build: BuildSide, probe: Probe): Form[] {
  return build.keys.map(({ layout: { form } }, position) => {
    const other = probe.forms[position];
    return other.kind === 'wide' || other.kind === 'text' ? other : form;
  });
}

/** Each row's place among the possible keys, or its hash's slot. A single small integer is its own. */
async function placesOfRows(
  query: Query,
  build: BuildSide,
  index: Addressing,
  keys: readonly JoinKey[],
  memory: Arena,
): Promise<KeyPlaces> {
  const {
    rowCount,
    keys: [{ layout, lanes }],
  } = build;
  const domain = domainOf(layout.form);
  if (index.dense && keys.length === 1 && !layout.nullable && domain?.lane === 'int32')
    return { numbers: lanes[0], rowCount, min: domain.min, size: index.slots };
  const numbers = await build.numberRows(query, memory, (pipeline, columns) =>
    pipeline.computeInt32('placeKeys', ({ kernel, read }) => {
      const { slot, valid } = slotOf(kernel, index, keys, columns.map(read));
      return valid ? `(${slot}) | (${valid} - 1)` : slot;
    }),
  );
  return { numbers, rowCount, min: 0, size: index.slots };
}

/** The build side's index for keys of the probe's forms, made on first use. */
export async function hashIndex(query: Query, build: BuildSide, probe: Probe, memory: Arena): Promise<HashIndex> {
  const forms = comparedForms(build, probe);
  const signature = forms.map(({ kind }) => kind).join();
  const known = build.indexes.get(signature);
  if (known) return known;
  const { rowCount } = build;
  const layouts = forms.map((form, position) => ({ form, nullable: probe.keys[position].nulls === 'equal' }));
  const affordable = Math.max(64, DENSE_SLOTS_A_ROW * rowCount, Math.min(probe.rowBound, CACHED_SLOTS));
  const rankable = RANKED_PLACES_A_ROW * Math.min(rowCount, probe.rowBound);
  const dense = denseKeys(layouts, Math.min(Math.max(affordable, rankable), MAX_DENSE_SLOTS));
  const spread = rowCount < CACHED_SLOTS / 8 ? 4 : 2;
  const size = dense?.size ?? Math.min(2 ** 28, 2 ** Math.ceil(Math.log2(spread * rowCount + 1)));
  const scratch = query.newArena();
  const places = await placesOfRows(query, build, { dense, forms, ranks: undefined, slots: size }, probe.keys, scratch);
  const work = rowCount * INSERT_WORK_SHARE;
  const ranks = dense && size > affordable ? allocateZeros(memory, 4 * rankLength(size)) : undefined;
  const slots = ranks
    ? 1 + (await query.run('rankPlaces', [{ places, ranks }], work + rankLength(size) * RANKS_WORK_SHARE))[0]
    : size;
  const table = { ranks, slots, heads: allocateZeros(memory, 4 * slots), next: memory.allocate(4 * rowCount + 4) };
  // Each thread reads all the keys and takes a range of them, so none needs a lock.
  const parts = query.isSmall(work) ? 1 : query.threads;
  const span = Math.ceil(size / parts);
  const tasks = Array.from({ length: parts }, (_, part) => ({
    ...table,
    places,
    first: part * span,
    count: Math.max(0, Math.min(span, size - part * span)),
  }));
  const repeats = await query.run('chainRows', tasks, work);
  query.release(scratch);
  const index = { ...table, dense, forms, unique: rowCount <= 1 || (dense !== undefined && !repeats.includes(true)) };
  build.indexes.set(signature, index);
  return index;
}
