import { PlanisphereError } from '../errors.js';
import type { ExpressionKind, ExpressionOfKind } from '../memo/expression.js';
import type { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import type { OperatorName } from '../plan/physical-plan.js';
import { type Requirement, sameRequirement } from '../properties/requirement.js';
import { ENFORCERS } from './enforcers.js';
import { enforceProperties, offerCustomOperators } from './implementation/custom.js';
import type { Settings } from './options.js';
import type { PhysicalExpression } from './physical-expression.js';
import type { Goal, SearchRule } from './rule.js';
import { EXPLORATION_RULES, IMPLEMENTATION_RULES, pruneByCost } from './rules.js';

/** The most goals that wait for one another on the call stack. */
const MAX_DEPTH = 200;

/** A missing operator is worse than any number of broken hints. */
const MISSING_OPERATOR_FAULTS = 1 << 16;

/** The operators that a join's filter passes on its way down, and those that apply it. */
const THINNED_BY_FILTERS = new Set<OperatorName>([
  'Scan',
  'SharedScan',
  'Filter',
  'Project',
  'Sort',
  'HashJoin',
  'MergeJoin',
  'RangeJoin',
  'NestedLoopJoin',
  'HashAggregate',
  'StreamAggregate',
  'UnionAll',
]);

class TooDeep {
  constructor(readonly goal: Goal) {}
}

/** The cheapest expression found for a goal. It has none if no plan meets the goal. */
export class Winner implements Goal {
  expression: PhysicalExpression | undefined;
  /** Of the expression and the winners of its inputs. */
  cost = Infinity;
  /** Likewise, the hints that it breaks and the operators that the engine lacks. Fewer beat any cost. */
  faults = 0;
  private knownFixedCost = -1;

  constructor(
    readonly search: Search,
    readonly group: Group,
    readonly required: Requirement,
  ) {}

  offer(expression: PhysicalExpression): void {
    const { search } = this;
    const { inputs, requirements } = expression;
    let cost = search.price(expression);
    let faults = search.faultsOf(expression);
    for (let position = 0; position < inputs.length; position++) {
      if (search.prunes && !this.isBeatenBy(faults, cost)) return;
      const input = search.optimize(inputs[position], requirements[position]);
      if (!input.expression) return;
      cost += position === 0 ? input.costBeneath(expression, input.cost) : input.cost;
      faults += input.faults;
    }
    if (!this.isBeatenBy(faults, cost)) return;
    this.expression = expression;
    this.cost = cost;
    this.faults = faults;
  }

  /**
   * What a plan for this goal costs as the first input of `parent`, whose filter may thin its rows. The part that is
   * fixed is the winner's for every plan, so a cheaper plan stays cheaper, and the winner is the best under any parent.
   */
  costBeneath(parent: PhysicalExpression, cost: number): number {
    const share = this.search.settings.costModel.fixedCost ? parent.filterShare : 1;
    if (share === 1) return cost;
    const fixed = this.fixedCost();
    return cost > fixed ? fixed + share * (cost - fixed) : cost;
  }

  private fixedCost(): number {
    if (this.knownFixedCost >= 0) return this.knownFixedCost;
    const { expression, search } = this;
    if (!expression || !THINNED_BY_FILTERS.has(expression.operator)) return (this.knownFixedCost = this.cost);
    const { inputs, requirements, joinType } = expression;
    let fixed = search.price(expression, search.settings.costModel.fixedCost);
    for (let position = 0; position < inputs.length; position++) {
      const input = search.optimize(inputs[position], requirements[position]);
      fixed += joinType && position > 0 ? input.cost : input.fixedCost();
    }
    return (this.knownFixedCost = fixed);
  }

  private isBeatenBy(faults: number, cost: number): boolean {
    return !this.expression || faults < this.faults || (faults === this.faults && cost < this.cost);
  }
}

/** The top-down search of Cascades (Graefe, 1995). Each goal is solved once, and only if some operator asks for it. */
export class Search {
  readonly prunes: boolean;
  private depth = 0;
  /** For each group that has been explored, a winner for each requirement asked of it. */
  private readonly winners = new Map<Group, Winner[]>();

  constructor(
    readonly memo: Memo,
    readonly settings: Settings,
  ) {
    this.prunes = this.isEnabled(pruneByCost);
  }

  optimize(group: Group, required: Requirement): Winner {
    const winners = this.winners.get(group) ?? this.explore(group);
    for (const winner of winners) if (sameRequirement(winner.required, required)) return winner;
    const winner = new Winner(this, group, required);
    if (this.depth === 0) this.solveFromTop(winner);
    else this.solve(winner);
    winners.push(winner);
    return winner;
  }

  inputWinners({ inputs, requirements }: PhysicalExpression): Winner[] {
    return inputs.map((input, position) => this.optimize(input, requirements[position]));
  }

  costOf(group: Group, required: Requirement): number {
    return this.optimize(group, required).cost;
  }

  /** Every operator of the engine that can meet a goal, whatever it costs. */
  alternatives({ group, required }: Winner): PhysicalExpression[] {
    const all: PhysicalExpression[] = [];
    this.offerAll({ search: this, group, required, offer: (expression) => all.push(expression) });
    return all.filter((expression) => this.engineHas(expression.operator));
  }

  /** The cost of an operator without its inputs. */
  price(expression: PhysicalExpression, model = this.settings.costModel): number {
    const cost = model(expression);
    if (typeof cost === 'number' && cost >= 0) return cost;
    const step = `${expression.operator} of ${expression.output.aliases.join(', ') || 'no table'}`;
    const message = `the cost model gave ${String(cost)} for the ${step}; expected a number that is not negative`;
    throw new PlanisphereError('INVALID_ARGUMENT', message);
  }

  faultsOf(expression: PhysicalExpression): number {
    const { hints } = this.settings;
    const broken = hints.demands.length > 0 ? hints.brokenBy(expression) : 0;
    return this.engineHas(expression.operator) ? broken : broken + MISSING_OPERATOR_FAULTS;
  }

  engineHas(operator: OperatorName): boolean {
    return this.settings.operators?.has(operator) ?? true;
  }

  isHinted(operator: OperatorName): boolean {
    return this.settings.hints.mentions(operator);
  }

  isEnabled(rule: Pick<SearchRule, 'name'>): boolean {
    const { disabledRules } = this.settings;
    return disabledRules.size === 0 || !disabledRules.has(rule.name);
  }

  private offerAll(goal: Goal): void {
    const { operatorRules, properties } = this.settings;
    const { expressions } = goal.group;
    if (goal.required.properties) {
      enforceProperties(properties, goal);
    } else {
      for (const expression of expressions) this.implement(expression.kind, expression, goal);
      for (const enforcer of ENFORCERS) if (this.isEnabled(enforcer)) enforcer.enforce(goal);
    }
    if (operatorRules.length > 0)
      for (const expression of expressions) offerCustomOperators(operatorRules, expression, goal);
  }

  private solve(winner: Winner): void {
    if (++this.depth > MAX_DEPTH) throw new TooDeep(winner);
    this.offerAll(winner);
    this.depth--;
  }

  /** A goal that lies too deep for the stack is solved first, on its own. The winners found so far are kept. */
  private solveFromTop(winner: Winner): void {
    for (;;) {
      try {
        return this.solve(winner);
      } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
        this.depth = 0;
        this.optimize(error.goal.group, error.goal.required);
      }
    }
  }

  /** The loop also reaches the expressions that rules add. */
  private explore(group: Group): Winner[] {
    for (const expression of group.expressions) {
      if (expression.kind === 'join') continue;
      for (const rule of EXPLORATION_RULES) {
        const equivalent = this.isEnabled(rule) && rule.explore(expression, group, this.memo);
        if (!equivalent) continue;
        group.expressions.push(equivalent);
        this.settings.onRule?.(rule.name);
      }
    }
    const winners: Winner[] = [];
    this.winners.set(group, winners);
    return winners;
  }

  private implement<Kind extends ExpressionKind>(kind: Kind, expression: ExpressionOfKind[Kind], goal: Goal): void {
    for (const rule of IMPLEMENTATION_RULES[kind]) if (this.isEnabled(rule)) rule.implement(expression, goal);
  }
}
