import { freeColumnsOfAll } from '../../algebra/logical-properties.js';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { aggregateScalars } from '../../algebra/plan-structure.js';
import { resolveAggregate } from '../../functions/aggregates.js';
import { resolveCall } from '../../functions/calls.js';
import type { JoinPair } from '../../join-order/join-pair.js';
import type { RelationSet } from '../../join-order/relation-set.js';
import type { Memo } from '../../memo/memo.js';
import { constant } from '../../scalar/constant.js';
import { cast } from '../../scalar/conversion.js';
import { choose, isNull } from '../../scalar/logic.js';
import type { AggregateCall, Column, Scalar } from '../../scalar/scalar.js';
import { BIGINT } from '../../types/data-type.js';
import { addAggregate, type AggregateStep } from './aggregate-steps.js';
import type { Placement } from './eager-placement.js';

const ONE = constant(1, BIGINT);

/** A plan in which each row stands for several rows of the plain join. */
export interface WeightedRows {
  readonly plan: LogicalPlan;
  /** How many rows it stands for. */
  readonly weight: Scalar;
  /** For the partial aggregates that have been started, their value over the rows that it stands for. */
  readonly states: ReadonlyMap<AggregateCall, Scalar>;
}

/** Builds the plan of a placement. `isComputedIn` says whether a partial aggregate can be started within a set. */
export class WeightedJoinBuilder {
  constructor(
    private readonly memo: Memo,
    private readonly partials: readonly AggregateCall[],
    private readonly isComputedIn: (partial: AggregateCall, set: RelationSet) => boolean,
  ) {}

  build(placement: Placement): WeightedRows {
    const { set, join, keys } = placement;
    const rows = join
      ? this.join(join.pair, this.build(join.left), this.build(join.right))
      : { plan: set.relations[0].plan, weight: ONE, states: new Map() };
    return keys ? this.group(rows, set, keys) : rows;
  }

  /** An aggregate over weighted rows, whose plan enters the memo. */
  stepOver(input: LogicalPlan, keys: readonly Column[], aggregates: readonly AggregateCall[]): AggregateStep {
    const needed = freeColumnsOfAll([...keys, ...aggregates.flatMap(aggregateScalars)]);
    return { input: this.memo.insert(input, needed), keys, aggregates, phase: 'eager' };
  }

  /** Each side's sums count once for each row that the other side's row stands for. */
  private join(pair: JoinPair, left: WeightedRows, right: WeightedRows): WeightedRows {
    const isOptional = pair.type === 'left' && right.weight !== ONE;
    const rightWeight: Scalar = isOptional
      ? { kind: 'coalesce', operands: [right.weight, ONE], type: BIGINT }
      : right.weight;
    const states = new Map<AggregateCall, Scalar>();
    for (const [partial, state] of left.states) states.set(partial, repeated(partial, state, rightWeight));
    for (const [partial, state] of right.states) states.set(partial, repeated(partial, state, left.weight));
    return { plan: pair.toPlan(left.plan, right.plan), weight: times(left.weight, rightWeight), states };
  }

  private group(rows: WeightedRows, set: RelationSet, keys: readonly Column[]): WeightedRows {
    const aggregates: AggregateCall[] = [];
    const compute = (name: string, args: readonly Scalar[], filter?: Scalar): Column => {
      const resolved = resolveAggregate(name, args);
      const column = this.memo.context.ids.column(name, resolved.type);
      aggregates.push({ column, name: resolved.name, args: resolved.args, distinct: false, ...(filter && { filter }) });
      return column;
    };
    const states = new Map<AggregateCall, Scalar>();
    for (const partial of this.partials.filter((candidate) => this.isComputedIn(candidate, set))) {
      const { name, args, filter, column } = partial;
      const isFirstStep = rows.weight === ONE && !rows.states.has(partial);
      const total = isFirstStep
        ? compute(name, args, filter)
        : compute(isAdditive(partial) ? 'sum' : name, [stateOf(partial, rows)]);
      states.set(partial, cast(total, column.type));
    }
    const needsWeight = this.partials.some((partial) => isAdditive(partial) && !states.has(partial));
    const count = (): Scalar =>
      rows.weight === ONE ? compute('count', []) : cast(compute('sum', [rows.weight]), BIGINT);
    const weight = needsWeight ? count() : ONE;
    const { plan } = addAggregate(this.memo, this.stepOver(rows.plan, keys, aggregates), rows.plan);
    return { plan, weight, states };
  }
}

/** Whether repeating a row changes the aggregate. */
function isAdditive({ name }: AggregateCall): boolean {
  return name === 'count' || name === 'sum';
}

/** The value of a partial aggregate over the rows that one row stands for. */
export function stateOf(partial: AggregateCall, { weight, states }: WeightedRows): Scalar {
  const started = states.get(partial);
  if (started) return started;
  const { name, args, filter, column } = partial;
  const nothing = constant(name === 'count' ? 0 : null, column.type);
  const counted = args.length === 0 ? weight : choose(isNull(args[0]), nothing, weight);
  const value = name === 'count' ? counted : repeated(partial, cast(args[0], column.type), weight);
  return filter ? choose(filter, value, nothing) : value;
}

function repeated(partial: AggregateCall, state: Scalar, weight: Scalar): Scalar {
  return isAdditive(partial) ? times(state, weight) : state;
}

function times(value: Scalar, weight: Scalar): Scalar {
  if (value === ONE || weight === ONE) return value === ONE ? weight : value;
  return cast(resolveCall('*', [value, weight]), value.type);
}
