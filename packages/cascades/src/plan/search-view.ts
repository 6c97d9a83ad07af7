import { type Expression, inputGroups } from '../memo/expression.js';
import type { Group } from '../memo/group.js';
import type { Requirement } from '../properties/requirement.js';
import { printScalar } from '../scalar/print.js';
import type { PhysicalExpression } from '../search/physical-expression.js';
import type { Winner } from '../search/search.js';
import type { OperatorName } from './physical-plan.js';
import type { Plan } from './plan.js';
import { OperatorPrinter } from './operator-printer.js';

const LISTED_ALTERNATIVES = 10;

/** A group's id, and a position in its `goals`. */
export interface GoalReference {
  readonly group: number;
  readonly goal: number;
}

/** An operator that meets a goal, costed over the winners of its inputs. */
export interface AlternativeView {
  readonly operator: OperatorName;
  readonly description: string;
  readonly cost: number;
  readonly inputs: readonly GoalReference[];
}

/** One requirement that was asked of a group. */
export interface GoalView {
  readonly requirement: string;
  /** The number of operators that meet it. */
  readonly considered: number;
  /** The winner, then the cheapest of those that it beat: ten in all at most. Empty if no plan meets the goal. */
  readonly alternatives: readonly AlternativeView[];
}

/** A group of the memo. Its logical expressions name their inputs as `G7`. */
export interface GroupView {
  readonly id: number;
  readonly aliases: readonly string[];
  readonly rows: number;
  readonly expressions: readonly string[];
  readonly goals: readonly GoalView[];
}

/** One optimization, as plain JSON. */
export interface SearchView {
  readonly plan: Plan;
  readonly root: GoalReference;
  /** In the order of their ids. */
  readonly groups: readonly GroupView[];
  /** The rewrite and exploration rules that fired, in the order in which they first did. */
  readonly rules: readonly { readonly name: string; readonly count: number }[];
}

/** Every goal that can be reached from the root. Those that pruning skipped are solved now. */
export function viewMemo(root: Winner, plan: Plan): Pick<SearchView, 'root' | 'groups'> {
  const printer = new OperatorPrinter(plan.root);
  const references = new Map<Winner, GoalReference>();
  const goalsOf = new Map<Group, GoalView[]>();
  const goalCounts = new Map<Group, number>();

  function refer(winner: Winner): GoalReference {
    let reference = references.get(winner);
    if (!reference) {
      reference = { group: winner.group.id, goal: goalCounts.get(winner.group) ?? 0 };
      goalCounts.set(winner.group, reference.goal + 1);
      references.set(winner, reference);
    }
    return reference;
  }

  function viewGoal(winner: Winner): GoalView {
    const { search } = winner;
    const total = (expression: PhysicalExpression, own: number, measure: 'cost' | 'faults'): number =>
      search.inputWinners(expression).reduce((sum, input) => sum + input[measure], own);
    const ranked = search
      .alternatives(winner)
      .filter((expression) => search.inputWinners(expression).every((input) => refer(input) && input.expression))
      .map((expression) => ({
        expression,
        cost: total(expression, search.price(expression), 'cost'),
        faults: total(expression, search.faultsOf(expression), 'faults'),
      }))
      .sort((a, b) => a.faults - b.faults || a.cost - b.cost);
    const alternatives = ranked.slice(0, LISTED_ALTERNATIVES).map(({ expression, cost }) => ({
      operator: expression.operator,
      description: printer.describe(expression.details),
      cost,
      inputs: search.inputWinners(expression).map(refer),
    }));
    return { requirement: describeRequirement(winner.required, printer), considered: ranked.length, alternatives };
  }

  const rootReference = refer(root);
  for (const winner of references.keys())
    goalsOf.set(winner.group, [...(goalsOf.get(winner.group) ?? []), viewGoal(winner)]);
  const groups = [...goalsOf].map(([{ id, aliases, rows, expressions }, goals]) => ({
    id,
    aliases,
    rows,
    expressions: expressions.map(describeExpression),
    goals,
  }));
  return { root: rootReference, groups: groups.sort((a, b) => a.id - b.id) };
}

function describeRequirement({ distribution, order, properties = {} }: Requirement, printer: OperatorPrinter): string {
  const keys =
    'keys' in distribution ? ` on ${distribution.keys.map((key) => printScalar(key, printer.name)).join(', ')}` : '';
  const sorted = order.length > 0 ? [`ordered by ${order.map(printer.sortKey).join(', ')}`] : [];
  const own = Object.entries(properties).map(([name, value]) => `${name} ${value}`);
  return [distribution.kind + keys, ...sorted, ...own].join('; ');
}

function describeExpression(expression: Expression): string {
  if (expression.kind === 'scan') return `scan ${expression.scan.alias}`;
  if (expression.kind === 'join') return `${expression.type} join G${expression.left.id} G${expression.right.id}`;
  const phase = 'phase' in expression && expression.phase !== 'whole' ? [expression.phase] : [];
  return [...phase, expression.kind, ...inputGroups(expression).map((input) => `G${input.id}`)].join(' ');
}
