import type { JoinExpression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import type { JoinKey } from '../../plan/physical-plan.js';
import {
  mapDistribution,
  REPLICATED,
  type RequiredDistribution,
  sameKey,
  SINGLE,
} from '../../properties/distribution.js';
import type { Scalar } from '../../scalar/scalar.js';
import type { Goal } from '../rule.js';
import { wouldDiverge } from './sources.js';

/** With more keys than this, hashing on each alone is not tried. */
const MAX_KEYS_TRIED_ALONE = 4;

/** The distributions of a join's left and right input. */
export type InputDistributions = readonly [RequiredDistribution, RequiredDistribution];

const BOTH_SINGLE: readonly InputDistributions[] = [[SINGLE, SINGLE]];

/** The ways to place a join's inputs so that matching rows meet, no row is given twice, and the goal is met. */
export function joinDistributions(join: JoinExpression, goal: Goal): readonly InputDistributions[] {
  const { distribution } = goal.required;
  if (distribution.kind === 'single') return BOTH_SINGLE;
  if (distribution.kind === 'replicated') {
    const { conditions, mark } = join.predicate;
    return wouldDiverge(goal, mark?.test ? [...conditions, mark.test] : conditions) ? [] : [[REPLICATED, REPLICATED]];
  }
  const placements = coHashings(join, goal).map((keys): InputDistributions => [
    { kind: 'hashed', keys: keys.map((key) => key.left) },
    { kind: 'hashed', keys: keys.map((key) => key.right) },
  ]);
  // A side whose unmatched rows count cannot be replicated: each partition would judge them by its own part.
  const left = join.type !== 'full' && distributionOf(join.left, goal);
  if (left) placements.push([left, REPLICATED]);
  const right = join.type === 'inner' && distributionOf(join.right, goal);
  if (right) placements.push([REPLICATED, right]);
  return placements;
}

function distributionOf(input: Group, { group, required }: Goal): RequiredDistribution | undefined {
  return mapDistribution(required.distribution, (column) => group.equalColumnIn(input, column));
}

/** The lists of keys that both inputs can be hashed on. */
function coHashings(join: JoinExpression, goal: Goal): (readonly JoinKey[])[] {
  const { distribution } = goal.required;
  const { keys } = join.predicate;
  // Whether the right side of IN has a NULL, or any row at all, is not known to one partition.
  if (keys.length === 0 || keys[0].nulls === 'unknown') return [];
  if (!('keys' in distribution)) return keyLists(keys, goal);
  const placing = distribution.keys
    .map((scalar) => keyThatPlaces(scalar, join, goal.group))
    .filter((key) => key !== undefined);
  if (distribution.kind === 'grouped') return keyLists([...new Set(placing)], goal);
  return placing.length === distribution.keys.length ? [placing] : [];
}

/** All the keys; and fewer, or the same in another order, since that may be how an input is hashed already. */
function keyLists(keys: readonly JoinKey[], { search }: Goal): (readonly JoinKey[])[] {
  if (keys.length < 2) return keys.length === 0 ? [] : [keys];
  const lists = keys.length <= MAX_KEYS_TRIED_ALONE ? [keys, ...keys.map((key) => [key])] : [keys];
  for (const columns of search.memo.storedDistributions) {
    const stored = columns.flatMap((column) => keys.find((key) => isEitherSide(key, column)) ?? []);
    const isListed = lists.some((list) => list.length === stored.length && list.every((key, i) => key === stored[i]));
    if (stored.length === columns.length && !isListed) lists.push(stored);
  }
  return lists;
}

function isEitherSide({ left, right }: JoinKey, scalar: Scalar): boolean {
  return sameKey(left, scalar) || sameKey(right, scalar);
}

/** The key on which hashing the inputs hashes the output on `scalar`. A side that gets NULLs loses its placement. */
function keyThatPlaces(scalar: Scalar, join: JoinExpression, output: Group): JoinKey | undefined {
  if (scalar.kind !== 'column' || join.type === 'full') return undefined;
  const left = output.equalColumnIn(join.left, scalar);
  const right = join.type === 'inner' ? output.equalColumnIn(join.right, scalar) : undefined;
  return join.predicate.keys.find((key) => (left && sameKey(key.left, left)) || (right && sameKey(key.right, right)));
}
