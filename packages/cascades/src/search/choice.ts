import { noPlanError } from '../engine/missing-operators.js';
import { SINGLE_UNORDERED } from '../properties/requirement.js';
import type { PhysicalExpression } from './physical-expression.js';
import type { Winner } from './search.js';

/** One plan of the memo: an expression, and a choice for each of its inputs. */
export interface Choice {
  readonly expression: PhysicalExpression;
  readonly inputs: readonly Choice[];
  /** Of the whole subtree. */
  readonly cost: number;
}

export function cheapestChoice({ search, expression, cost }: Winner): Choice {
  if (!expression) throw noPlanError(search.memo, (group) => search.costOf(group, SINGLE_UNORDERED) < Infinity);
  const inputs = search.inputWinners(expression).map(cheapestChoice);
  return { expression, inputs, cost };
}
