import type { Relation } from './dataset.js';
import type { Dice } from './dice.js';
import type { Fragment } from './fragment.js';
import { anyFamily, type Family } from './values.js';

/** A column, or an aggregate or grouping expression that can be used like one. */
export interface Operand {
  readonly sql: Fragment;
  readonly family: Family;
  /** Whether a subquery may refer to it. */
  readonly isColumn: boolean;
}

/** What one query has used up, which bounds its size and its running time. */
export interface Budget {
  tables: number;
  largeTables: number;
  names: number;
}

/** What is visible at one place in a query. */
export interface Scope {
  readonly dice: Dice;
  readonly budget: Budget;
  readonly relations: readonly Relation[];
  readonly local: readonly Operand[];
  readonly outer: readonly Operand[];
  /** How many more levels of subqueries may come. */
  readonly depth: number;
}

export function freshName(scope: Scope, prefix: string): string {
  return `${prefix}${scope.budget.names++}`;
}

export function mayNest(scope: Scope): boolean {
  return scope.depth > 0 && scope.budget.tables > 0;
}

export function mayBeCorrelated(scope: Scope): boolean {
  return scope.outer.length > 0;
}

/** The scope of a subquery that may be correlated. */
export function nested(scope: Scope): Scope {
  const outer = [...scope.outer, ...scope.local.filter((operand) => operand.isColumn)];
  return { ...scope, local: [], outer, depth: scope.depth - 1 };
}

export function ofFamily(operands: readonly Operand[], family: Family): Operand[] {
  return operands.filter((operand) => operand.family === family);
}

/** Mostly the family of a visible column. */
export function likelyFamily({ dice, local }: Scope): Family {
  return local.length > 0 && dice.chance(0.9) ? dice.pick(local).family : anyFamily(dice);
}
