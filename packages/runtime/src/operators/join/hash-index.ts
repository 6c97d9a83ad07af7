import type { JoinKey } from '@planisphere/cascades';
import { hashOf } from '../../codegen/compare.js';
import { checkedDenseSlot, type DenseKeys, denseKeys } from '../../codegen/dense-keys.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { anyNull, asCodeOf, asText, type Operand } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import type { Arena } from '../../memory/arena.js';
import { type Address, clear, int32At } from '../../memory/slabs.js';
import { drain } from '../../pipeline/run-pipeline.js';
import type { Form } from '../../values/form.js';
import type { BuildSide } from './build-side.js';
import { type KeyRanks, markPlace, rankedLength, rankOf } from './key-ranks.js';

const MAX_DENSE_SLOTS = 2 ** 27;
const DENSE_SLOTS_A_ROW = 8;
/** An array this long stays in the cache, and is worth clearing for as many probes. */
const CACHED_SLOTS = 2 ** 18;
/** Ranks cost a quarter of a byte for each possible key, and spare each probe a hash and a comparison. */
const RANKED_PLACES_A_ROW = 256;
const RANKS_A_ROW_OF_WORK = 16;
const INSERT_WORK_SHARE = 1 / 4;
const MIN_PARALLEL_ROWS = 2 ** 18;

/** Chains of a build side's rows by key. `heads` and `next` hold 1 more than a row's number, or 0 at the end. */
export interface HashIndex {
  /** Present when keys index `heads` directly, so that all rows of a chain have the same key. */
  readonly dense: DenseKeys | undefined;
  /** Present when a key's slot is not its place among the possible keys, but its rank among those of the rows. */
  readonly ranks: KeyRanks | undefined;
  readonly slots: number;
  readonly heads: Address;
  readonly next: Address;
  /** Whether it is known that no chain has two rows. */
  readonly unique: boolean;
  /** The form in which each key is compared. */
  readonly forms: readonly Form[];
}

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
  index: Pick<HashIndex, 'dense' | 'ranks' | 'slots' | 'forms'>,
  keys: readonly JoinKey[],
  operands: readonly Operand[],
): { slot: string; valid?: string } {
  const indexed = operands.map((operand, position) => indexedKey(kernel, operand, index.forms[position]));
  if (index.dense) {
    const place = checkedDenseSlot(kernel, index.dense, indexed);
    if (!index.ranks) return place;
    const { slot, valid } = rankOf(kernel, index.ranks, place.slot);
    return { slot, valid: place.valid ? `(${place.valid} & ${valid})` : valid };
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

/** Threads insert into separate ranges of slots, so each reads all the keys and none needs a lock. */
async function insertRows(
  query: Query,
  build: BuildSide,
  index: Omit<HashIndex, 'unique'>,
  keys: readonly JoinKey[],
  collisions: Address,
): Promise<void> {
  const { pipeline, keys: columns, row } = build.scanKeys(query);
  const parts = build.rowCount >= MIN_PARALLEL_ROWS || !query.isSmall(1) ? query.threads : 1;
  const slots = pipeline.vector('int32');
  pipeline.select('placeKeys', (scope, kept) => {
    const { kernel } = scope;
    const { slot, valid = '1' } = slotOf(
      kernel,
      index,
      keys,
      columns.map((column) => scope.read(column)),
    );
    const place = kernel.constant('place', slot);
    kernel.line(`${kernel.element(slots, kept)} = ${place};`);
    const span = kernel.number('span', Math.ceil(index.slots / parts));
    return parts === 1 ? valid : `(${valid} & ((${place} - Math.imul(state.morsel, ${span})) >>> 0 < ${span}))`;
  });
  pipeline.forEachRow('insertRows', (scope) => {
    const { kernel } = scope;
    const head = `${kernel.array('heads', 'int32', index.heads, index.slots)}[${kernel.constant('slot', kernel.element(slots))}]`;
    const [previous, { code }] = [kernel.constant('previous', head), scope.read(row)];
    kernel.line(`${kernel.array('next', 'int32', index.next, build.rowCount + 1)}[${code}] = ${previous};`);
    kernel.line(`${head} = (${code} + 1) | 0;`);
    const flag = `${kernel.array('collisions', 'int32', collisions, 1)}[0]`;
    if (index.dense) kernel.line(`if (${previous} !== 0 && ${flag} === 0) ${flag} = 1;`);
  });
  await drain(query, pipeline, {
    repeatable: false,
    workShare: INSERT_WORK_SHARE,
    morsels: Array(parts).fill(pipeline.source.pieces),
  });
}

/** Also gives how many distinct keys there are. */
async function rankKeys(
  query: Query,
  build: BuildSide,
  { dense, forms }: { dense: DenseKeys; forms: readonly Form[] },
  keys: readonly JoinKey[],
  memory: Arena,
): Promise<{ ranks: KeyRanks; count: number }> {
  const length = rankedLength(dense.size);
  const ranks = { address: memory.allocate(4 * length), length };
  clear(ranks.address, 4 * length);
  const { pipeline, keys: columns } = build.scanKeys(query);
  pipeline.forEachRow('markKeys', ({ kernel, read }) => {
    const places = { dense, forms, ranks: undefined, slots: dense.size };
    const { slot, valid = '1' } = slotOf(kernel, places, keys, columns.map(read));
    markPlace(kernel, ranks, slot, valid);
  });
  pipeline.serial = true;
  await drain(query, pipeline, { repeatable: true, workShare: INSERT_WORK_SHARE / 2 });
  const [count] = await query.run('countKeys', [ranks], length / RANKS_A_ROW_OF_WORK);
  return { ranks, count };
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
  const ranked =
    dense && dense.size > affordable ? await rankKeys(query, build, { dense, forms }, probe.keys, memory) : undefined;
  const spread = rowCount < CACHED_SLOTS / 8 ? 4 : 2;
  const hashedSlots = Math.min(2 ** 28, 2 ** Math.ceil(Math.log2(spread * rowCount + 1)));
  const slots = ranked ? ranked.count + 1 : (dense?.size ?? hashedSlots);
  const [heads, next, collisions] = [4 * slots, 4 * rowCount + 4, 8].map((bytes) => memory.allocate(bytes));
  clear(heads, 4 * slots);
  clear(collisions, 8);
  const table = { dense, ranks: ranked?.ranks, slots, heads, next, forms };
  if (rowCount > 0) await insertRows(query, build, table, probe.keys, collisions);
  const index = { ...table, unique: rowCount <= 1 || (dense !== undefined && int32At(collisions, 1)[0] === 0) };
  build.indexes.set(signature, index);
  return index;
}
