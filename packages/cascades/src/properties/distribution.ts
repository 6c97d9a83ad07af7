import type { Column, Scalar } from '../scalar/scalar.js';
import type { ColumnSource } from '../statistics/estimate.js';
import { estimateScalar } from '../statistics/scalar-estimate.js';
import type { ColumnMapping } from './order.js';

/**
 * Where an operator needs the rows of an input to lie.
 *
 * | kind | each row is |
 * | --- | --- |
 * | single | in the one partition that runs the operator |
 * | replicated | in every partition |
 * | arbitrary | in exactly one partition, whichever that is |
 * | hashed | in the partition that the keys hash to, in this order |
 * | grouped | with all rows of equal keys; hashing on any of the keys does that |
 */
export type RequiredDistribution =
  | { readonly kind: 'single' | 'replicated' | 'arbitrary' }
  | { readonly kind: 'hashed' | 'grouped'; readonly keys: readonly Scalar[] };

export const SINGLE: RequiredDistribution = { kind: 'single' };
export const REPLICATED: RequiredDistribution = { kind: 'replicated' };
export const ARBITRARY: RequiredDistribution = { kind: 'arbitrary' };

export function sameKey(a: Scalar, b: Scalar): boolean {
  return a === b || (a.kind === 'column' && b.kind === 'column' && a.id === b.id);
}

function sameKeys(a: readonly Scalar[], b: readonly Scalar[]): boolean {
  if (a.length !== b.length) return false;
  for (let position = 0; position < a.length; position++) if (!sameKey(a[position], b[position])) return false;
  return true;
}

function includesKey(keys: readonly Scalar[], wanted: Scalar): boolean {
  return keys.some((key) => sameKey(key, wanted));
}

export function sameDistribution(a: RequiredDistribution, b: RequiredDistribution): boolean {
  return a === b || (a.kind === b.kind && 'keys' in a && 'keys' in b && sameKeys(a.keys, b.keys));
}

/** Whether rows hashed on the columns are distributed as required. */
export function hashSatisfies(columns: readonly Column[], required: RequiredDistribution): boolean {
  if (required.kind === 'hashed') return sameKeys(columns, required.keys);
  if (required.kind === 'grouped') return columns.every((column) => includesKey(required.keys, column));
  return required.kind === 'arbitrary';
}

/** The distribution of an input that gives the output this one, when no row changes partition. */
export function mapDistribution(
  required: RequiredDistribution,
  toInput: ColumnMapping,
): RequiredDistribution | undefined {
  if (!('keys' in required)) return required;
  const keys: Column[] = [];
  for (const key of required.keys) {
    const column = key.kind === 'column' && toInput(key);
    if (column) keys.push(column);
    else if (required.kind === 'hashed') return undefined;
  }
  return keys.length > 0 ? { kind: required.kind, keys } : undefined;
}

/** The distribution of the input of an operator that must see together all rows with equal `keys`. */
export function keepingGroupsWhole(
  keys: readonly Column[],
  required: RequiredDistribution,
): RequiredDistribution | undefined {
  if (required.kind === 'single') return required;
  // Copies of a result that depends on the order of its input, as a sum of doubles does, might differ.
  if (required.kind === 'replicated' || keys.length === 0) return undefined;
  if (required.kind === 'arbitrary') return { kind: 'grouped', keys };
  return mapDistribution(required, (column) => (includesKey(keys, column) ? column : undefined));
}

/** The share of a relation's rows that the fullest partition holds. All copies of a common key land in one. */
export function busiestShare(distribution: RequiredDistribution, relation: ColumnSource, partitions: number): number {
  if (distribution.kind === 'single' || distribution.kind === 'replicated') return 1;
  if (!('keys' in distribution)) return 1 / partitions;
  let topShare = 1;
  for (const key of distribution.keys) {
    const { values, distinct, nullFraction } = estimateScalar(key, relation);
    topShare *= Math.max(values?.topShare ?? 0, 1 / distinct, nullFraction);
  }
  return topShare + (1 - topShare) / partitions;
}
