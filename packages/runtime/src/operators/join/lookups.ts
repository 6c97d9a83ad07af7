import type { HashJoinOperator, JoinKey, RangeBound, Scalar } from '@planisphere/cascades';
import { comparison, notDistinct } from '../../codegen/compare.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { anyNull } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import type { Scope } from '../../expressions/scope.js';
import type { Arena } from '../../memory/arena.js';
import type { Address } from '../../memory/slabs.js';
import { type Pipeline, readVectors } from '../../pipeline/pipeline.js';
import type { Candidates } from '../expand.js';
import { alternativeKeys } from './alternative-keys.js';
import type { BuildSide, JoinNode } from './build-side.js';
import { hashIndex, indexedKey, slotOf } from './hash-index.js';

/** Up to this many build rows, trying them all costs less than several lookups. */
const FEW_ROWS = 4;

/** How a probe row finds the build rows that it may match. */
export interface Lookup {
  /** Code for the row's first candidate, or -1, if any candidate is a match. */
  readonly firstMatch?: (scope: Scope) => string;
  readonly unique: boolean;
  /**
   * Adds what must run before the probe. The result emits the probe's start on a row. Given the build rows' marks, it
   * may pass over those that have had a match.
   */
  prepare(seen?: Address): (scope: Scope) => Candidates & { matches?: () => string };
}

async function hashLookup(
  query: Query,
  pipeline: Pipeline,
  { keys }: Pick<HashJoinOperator, 'keys'>,
  build: BuildSide,
  memory: Arena,
): Promise<Lookup> {
  const probeKeys = keys.map(({ left }) => pipeline.vectorsOf(left));
  const forms = probeKeys.map(({ layout }) => layout.form);
  const index = await hashIndex(query, build, { keys, forms, rowBound: pipeline.rowBound }, memory);
  const head = ({ kernel }: Scope): string => {
    const { slot, valid } = slotOf(
      kernel,
      index,
      keys,
      probeKeys.map((key) => readVectors(kernel, key)),
    );
    const entry = `${kernel.array('heads', 'int32', index.heads, index.slots)}[${slot}]`;
    return `(${valid ? `(${entry} & (0 - ${valid}))` : entry} - 1) | 0`;
  };
  const equalKeys = (kernel: KernelBuilder): (() => string) => {
    const wanted = probeKeys.map((key, position) =>
      indexedKey(kernel, readVectors(kernel, key), index.forms[position]),
    );
    return () =>
      wanted
        .map((key, position) => notDistinct(kernel, key, build.read(kernel, build.keys[position], 'candidate')))
        .join(' && ');
  };
  return {
    unique: index.unique,
    firstMatch: index.dense && head,
    // The heads are fetched in a loop of their own, where the processor can overlap the cache misses.
    prepare: (seen) => {
      const first = pipeline.computeInt32('findChains', head);
      return ({ kernel }) => {
        const next = kernel.array('next', 'int32', index.next, build.rowCount + 1);
        const marks = seen && kernel.array('seen', 'int32', seen, build.rowCount + 1);
        const from = (row: string): string => (marks ? `firstUnseen(${marks}, ${next}, ${row})` : row);
        return {
          first: from(kernel.element(first)),
          more: 'candidate >= 0',
          next: from(`(${next}[candidate] - 1) | 0`),
          matches: index.dense ? undefined : equalKeys(kernel),
        };
      };
    },
  };
}

/**
 * Emits a search for the first build row from `low` to `high` whose key is past the point that `isBefore` tests for.
 * NULL keys are last. It gallops from `hint`, where the previous probe ended, when that is still before the point.
 */
function emitSearch(
  kernel: KernelBuilder,
  isBefore: (row: string) => string,
  low: string,
  high: string,
  hint: string,
): string {
  const [from, to] = [kernel.variable('from', low), kernel.variable('to', high)];
  const narrow = (row: string, before: string, after: string): void => {
    kernel.line(`if (${isBefore(row)}) { ${before} } else { ${after} }`);
  };
  kernel.block(
    `for (let row = (${hint} - 1) | 0, step = 1; row >= ${from} && row < ${to} && step < 64; row = (row + step) | 0, step <<= 1)`,
    () => narrow('row', `${from} = (row + 1) | 0;`, `${to} = row;`),
  );
  kernel.block(`while (${from} < ${to})`, () => {
    const middle = kernel.constant('middle', `(${from} + ${to}) >>> 1`);
    narrow(middle, `${from} = (${middle} + 1) | 0;`, `${to} = ${middle};`);
  });
  return from;
}

/** Finds the rows of a build side that is sorted on its first key that are within some bounds. */
function rangeLookup(pipeline: Pipeline, bounds: readonly RangeBound[], build: BuildSide): Lookup {
  const values = new Map(bounds.map(({ value }) => [value, pipeline.vectorsOf(value)]));
  const [first, end] = [pipeline.vector('int32'), pipeline.vector('int32')];
  const scope = pipeline.scope('findRanges');
  const { kernel } = scope;
  const hints = bounds.map(() => kernel.variable('hint', '0'));
  kernel.eachRow(() => {
    let [low, high] = ['0', kernel.number('rowCount', build.rowCount)];
    const search = (value: Scalar, operator: '<' | '<=' | undefined, hint: string): string => {
      const column = values.get(value) ?? pipeline.vectorsOf(value);
      const bound = readVectors(kernel, column);
      if (bound.isNull) high = kernel.constant('high', `${bound.isNull} ? ${low} : ${high}`);
      const isBefore = (row: string): string => {
        const key = build.read(kernel, build.keys[0], row);
        return `${key.isNull ?? 0} === 0${operator ? ` && ${comparison(kernel, operator, key, bound)}` : ''}`;
      };
      const found = emitSearch(kernel, isBefore, low, high, hint);
      kernel.line(`${hint} = ${found};`);
      return found;
    };
    bounds.forEach(({ operator, value }, position) => {
      const found = search(value, operator === '<' || operator === '>=' ? '<' : '<=', hints[position]);
      if (operator.startsWith('>')) low = found;
      else high = found;
    });
    const isOpenEnded = build.keys[0].layout.nullable && bounds.every(({ operator }) => operator.startsWith('>'));
    if (isOpenEnded) high = search(bounds[0].value, undefined, kernel.variable('hint', '0'));
    kernel.line(`${kernel.element(first)} = ${low};`);
    kernel.line(`${kernel.element(end)} = ${high};`);
  });
  pipeline.addAction({ kind: 'compute', kernel: kernel.finish() });
  return {
    unique: build.rowCount <= 1,
    prepare: () => (probe) => ({
      first: probe.kernel.element(first),
      more: `candidate < ${probe.kernel.constant('end', probe.kernel.element(end))}`,
      next: '(candidate + 1) | 0',
    }),
  };
}

/**
 * Follows one key's chain after another, and takes each row from the chain of the first key that it has equal.
 * The vector that holds the head of a probe row's chain is its cursor there.
 */
async function anyKeyLookup(
  query: Query,
  pipeline: Pipeline,
  keys: readonly JoinKey[],
  build: BuildSide,
  memory: Arena,
): Promise<Lookup> {
  const lookups: Lookup[] = [];
  for (const [position, key] of keys.entries())
    lookups.push(await hashLookup(query, pipeline, { keys: [key] }, build.byKey[position], memory));
  const probeKeys = keys.map(({ left }) => pipeline.vectorsOf(left));
  const start = (scope: Scope, chains: readonly Candidates[]): Candidates & { matches(): string } => {
    const { kernel } = scope;
    const inCurrentChain = (code: (chain: Candidates, position: number) => string): string =>
      `(${chains.map((chain, position) => `${chain.first} >= 0 ? ${code(chain, position)} : `).join('')}-1)`;
    const first = inCurrentChain((chain) => chain.first);
    const matches = (): string => {
      const equal = probeKeys.map((key, position) => {
        const pair = [readVectors(kernel, key), build.read(kernel, build.keys[position], 'candidate')];
        const isNull = anyNull(kernel, pair) ?? '0';
        return kernel.constant('equal', `${isNull} === 0 && ${comparison(kernel, '=', pair[0], pair[1])}`);
      });
      return inCurrentChain((_, position) =>
        [...equal.slice(0, position).map((earlier) => `!${earlier}`), equal[position]].join(' && '),
      );
    };
    const advance = inCurrentChain((chain) => `(${chain.first} = ${chain.next})`);
    return { first, more: 'candidate >= 0', next: `(${advance}, ${first})`, matches };
  };
  return {
    unique: false,
    prepare: () => {
      const starts = lookups.map((lookup) => lookup.prepare());
      return (scope) =>
        start(
          scope,
          starts.map((startChain) => startChain(scope)),
        );
    },
  };
}

function everyRow({ rowCount }: BuildSide): Lookup {
  return {
    unique: rowCount <= 1,
    firstMatch: ({ kernel }) => kernel.number('first', rowCount > 0 ? 0 : -1),
    prepare:
      () =>
      ({ kernel }) => ({
        first: '0',
        more: `candidate < ${kernel.number('rowCount', rowCount)}`,
        next: '(candidate + 1) | 0',
      }),
  };
}

export async function lookupFor(
  query: Query,
  pipeline: Pipeline,
  node: JoinNode,
  build: BuildSide,
  memory: Arena,
): Promise<Lookup> {
  switch (node.operator) {
    case 'HashJoin':
      return hashLookup(query, pipeline, node, build, memory);
    case 'MergeJoin': {
      const [{ left: value }] = node.keys;
      return rangeLookup(
        pipeline,
        [
          { operator: '>=', value },
          { operator: '<=', value },
        ],
        build,
      );
    }
    case 'RangeJoin':
      return rangeLookup(pipeline, node.bounds, build);
    case 'NestedLoopJoin': {
      const keys = build.rowCount > FEW_ROWS ? alternativeKeys(node) : [];
      return keys.length > 0 ? anyKeyLookup(query, pipeline, keys, build, memory) : everyRow(build);
    }
  }
}
