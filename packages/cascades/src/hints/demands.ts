import { nameKey } from '../catalog/names.js';
import type { Group } from '../memo/group.js';
import type { OperatorName } from '../plan/physical-plan.js';
import type { PhysicalExpression } from '../search/physical-expression.js';

/** FROM items, by the keys of their names. */
export type Items = ReadonlySet<string>;

/** One thing that a hint asks of a plan. It says of each operator whether that meets it, breaks it, or is unrelated. */
export type Demand = (expression: PhysicalExpression) => 'meets' | 'breaks' | undefined;

export function areItems(items: Items, aliases: readonly string[]): boolean {
  return aliases.length === items.size && aliases.every((alias) => items.has(nameKey(alias)));
}

/** Whether the operator is the join, or for one item the scan, that gives the items. */
function gives(items: Items, { joinType, inputs, output }: PhysicalExpression): boolean {
  return (items.size > 1 ? joinType !== undefined : inputs.length === 0) && areItems(items, output.aliases);
}

/** Whether the group has some of the items and something else, so that they can no longer be joined first. */
function cutsThrough(items: Items, { aliases }: Group): boolean {
  const shared = aliases.filter((alias) => items.has(nameKey(alias))).length;
  return shared > 0 && shared < items.size && shared < aliases.length;
}

/** The items are joined with each other before anything else, by a join that passes the test. */
export function joinedFirst(items: Items, test: (join: PhysicalExpression) => boolean = () => true): Demand {
  return (expression) => {
    if (gives(items, expression)) return test(expression) ? 'meets' : 'breaks';
    return expression.joinType && cutsThrough(items, expression.output) ? 'breaks' : undefined;
  };
}

export function avoiding(items: Items, operators: readonly OperatorName[]): Demand {
  return (expression) => (operators.includes(expression.operator) && gives(items, expression) ? 'breaks' : 'meets');
}

/** The items are an input of some join, which takes them with this distribution. */
export function takenAs(items: Items, kind: 'replicated' | 'hashed'): Demand {
  return ({ joinType, inputs, requirements, output }) => {
    if (!joinType) return undefined;
    const position = inputs.findIndex((input) => areItems(items, input.aliases));
    if (position >= 0) return requirements[position].distribution.kind === kind ? 'meets' : 'breaks';
    return cutsThrough(items, output) ? 'breaks' : undefined;
  };
}
