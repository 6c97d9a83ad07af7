import type { Expression } from '../memo/expression.js';
import type { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import type { Requirement } from '../properties/requirement.js';
import type { PhysicalExpression } from './physical-expression.js';
import type { Search } from './search.js';

/** A group, and the physical properties that its rows are wanted with. */
export interface Goal {
  readonly search: Search;
  readonly group: Group;
  readonly required: Requirement;
  /** Proposes an operator that meets the goal, provided that its inputs meet its own requirements. */
  offer(expression: PhysicalExpression): void;
}

export interface SearchRule {
  readonly name: string;
  /** Whether every query still has a plan without it, so that it may be disabled. */
  readonly optional: boolean;
}

/** Finds another logical expression for a group. It may add groups for that expression's inputs. */
export interface ExplorationRule extends SearchRule {
  explore(expression: Expression, group: Group, memo: Memo): Expression | undefined;
}

/** Offers the physical operators that compute a logical expression and meet the goal. */
export interface ImplementationRule<Logical extends Expression> extends SearchRule {
  readonly implement: (expression: Logical, goal: Goal) => void;
}

/** Offers operators that meet a goal by adding a property to the same group's rows. */
export interface Enforcer extends SearchRule {
  enforce(goal: Goal): void;
}
