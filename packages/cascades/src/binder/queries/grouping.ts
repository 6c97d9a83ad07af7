import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns } from '../../algebra/logical-properties.js';
import { mapScalars } from '../../algebra/map-scalars.js';
import { mapInputs } from '../../algebra/plan-structure.js';
import { constant, TRUE } from '../../scalar/constant.js';
import { scalarKey } from '../../scalar/key.js';
import { and, or } from '../../scalar/logic.js';
import type { AggregateCall, Column, ColumnId, Junction, Scalar, SortKey, Subquery } from '../../scalar/scalar.js';
import { mapOperands } from '../../scalar/traversal.js';
import { BOOLEAN, INTEGER } from '../../types/data-type.js';
import type { PendingAggregate, PendingGrouping } from '../expressions/aggregates.js';
import { typed } from '../expressions/expression.js';
import { fail } from '../failures.js';
import type { Binding, Reference, Scope } from '../scope.js';
import type { GroupBy } from './group-by.js';
import { numberRows, withoutRepeats } from './ordering.js';
import type { PlanBuilder } from './plan-builder.js';
import type { SelectItem } from './select-list.js';

const WITHOUT_KEYS: GroupBy = { keys: [], sets: [[]], items: new Map() };

/** Equal rows get equal numbers, so counting the distinct numbers counts the distinct rows. */
function numberDistinctRows(fields: readonly Scalar[], builder: PlanBuilder, binding: Binding): Column {
  const orderBy = fields.map((value) => builder.sortKey({ value, descending: false, nullsFirst: false }));
  return numberRows(builder, 'dense_rank', { partitionBy: [], orderBy: withoutRepeats(orderBy) }, binding);
}

function placeAggregate(
  call: PendingAggregate,
  builder: PlanBuilder,
  inputOrder: readonly SortKey[],
  binding: Binding,
): AggregateCall {
  const { column, name, distinct, filter } = call;
  const args = name === 'count' && call.args.length > 1 ? [numberDistinctRows(call.args, builder, binding)] : call.args;
  const followsInput = name === 'string_agg' && !distinct && call.orderBy.length === 0;
  const orderBy = followsInput ? inputOrder : call.orderBy.map((ordering) => builder.sortKey(ordering));
  return {
    column,
    name,
    args: args.map((arg) => builder.argument(arg)),
    distinct,
    ...(filter && { filter: builder.argument(filter) }),
    ...(orderBy.length > 0 && { orderBy }),
  };
}

/** The aggregation of one SELECT, and the translation of its later clauses to read the keys and aggregates. */
export class Grouping {
  /** These three are the operator's own arrays: they grow when a clause reads a column that a key determines. */
  private readonly inputs: Column[] = [];
  private readonly pairs: { input: Column; output: Column }[] = [];
  private readonly sets: number[][];

  /** From the key of an expression to its position among the keys. */
  private readonly positions = new Map<string, number>();
  /** The first use of each input column outside an aggregate. */
  private readonly uses = new Map<ColumnId, Reference>();
  /** What the columns of `grouping` calls and of shared operands have become. */
  private readonly lifted = new Map<ColumnId, Scalar>();
  private readonly groupBy: GroupBy;
  private readonly hasExpressionKeys: boolean;

  constructor(
    groupBy: GroupBy | undefined,
    private readonly scope: Scope,
    firstReference: number,
  ) {
    this.groupBy = groupBy ?? WITHOUT_KEYS;
    this.sets = this.groupBy.sets.map((set) => [...set]);
    this.hasExpressionKeys = this.groupBy.keys.some(({ value }) => value.kind !== 'column');
    for (const reference of scope.binding.references.slice(firstReference)) {
      const isInput = reference.scope.block === scope.block && reference.source && !reference.aggregated;
      if (isInput && !this.uses.has(reference.column.id)) this.uses.set(reference.column.id, reference);
    }
  }

  /** The operator, above the rows that the builder holds. */
  aggregate(builder: PlanBuilder, inputOrder: readonly SortKey[]): LogicalPlan {
    const { block, binding } = this.scope;
    for (const { name, value } of this.groupBy.keys) this.addKey(value, builder.column(typed(value), name));
    const aggregates = [...block.aggregates.values()].map((call) => placeAggregate(call, builder, inputOrder, binding));
    const input = builder.build();
    const setIndex = this.sets.length > 1 ? binding.ids.column('grouping_set', INTEGER) : undefined;
    for (const call of block.groupings.values()) this.lifted.set(call.column.id, this.groupingValue(call, setIndex));
    if (setIndex) return { kind: 'groupingSets', input, keys: this.pairs, sets: this.sets, setIndex, aggregates };
    return { kind: 'aggregate', input, keys: this.inputs, aggregates };
  }

  /** A constant is a key only where it is the very output that GROUP BY names. */
  liftItem(item: SelectItem): Scalar {
    const position = this.groupBy.items.get(item);
    const isKey = position !== undefined && (item.value.kind !== 'constant' || this.sets.length > 1);
    return isKey ? this.pairs[position].output : this.lift(item.value);
  }

  /** Replaces each key by its column, and fails on an input column that is left. */
  lift(scalar: Scalar): Scalar {
    if (scalar.kind === 'constant') return scalar;
    if (scalar.kind === 'column' || this.hasExpressionKeys) {
      const position = this.positions.get(scalarKey(scalar));
      if (position !== undefined) return this.pairs[position].output;
    }
    if (scalar.kind === 'column') return this.liftColumn(scalar);
    if (this.hasExpressionKeys && (scalar.kind === 'and' || scalar.kind === 'or')) return this.liftJunction(scalar);
    return mapOperands(scalar.kind === 'subquery' ? this.liftPlan(scalar) : scalar, (operand) => this.lift(operand));
  }

  private addKey(value: Scalar, input: Column): number {
    const output = this.sets.length > 1 ? this.scope.binding.ids.column(input.name, input.type) : input;
    const position = this.pairs.push({ input, output }) - 1;
    this.inputs.push(input);
    this.positions.set(scalarKey(value), position);
    return position;
  }

  /** A key such as `a BETWEEN 1 AND 2` is flattened into an AND around it, and is found among that one's operands. */
  private liftJunction(junction: Junction): Scalar {
    const written = new Set(junction.operands.map(scalarKey));
    const covering = new Map<string, Column>();
    this.groupBy.keys.forEach(({ value }, position) => {
      const parts = value.kind === junction.kind ? value.operands.map(scalarKey) : [];
      if (parts.every((part) => written.has(part)))
        for (const part of parts) covering.set(part, this.pairs[position].output);
    });
    const operands = junction.operands.map((operand) => covering.get(scalarKey(operand)) ?? this.lift(operand));
    return (junction.kind === 'and' ? and : or)([...new Set(operands)]);
  }

  private liftColumn(column: Column): Scalar {
    const use = this.uses.get(column.id);
    if (use) return this.addDependent(use);
    const { sharedOperands, ids } = this.scope.binding;
    const shared = sharedOperands.get(column.id);
    if (shared && !this.lifted.has(column.id)) {
      const renamed = ids.column(column.name, column.type);
      sharedOperands.set(renamed.id, { ...shared, value: this.lift(shared.value) });
      this.lifted.set(column.id, renamed);
    }
    return this.lifted.get(column.id) ?? column;
  }

  /** A subquery's outer references follow the keys too, and only plain columns match there. */
  private liftPlan(subquery: Subquery): Subquery {
    const read = freeColumns({ ...subquery, body: TRUE });
    if (![...this.uses.keys()].some((id) => read.has(id))) return subquery;
    const inScalar = (scalar: Scalar): Scalar => {
      if (scalar.kind === 'column') return this.uses.has(scalar.id) ? this.lift(scalar) : scalar;
      return mapOperands(scalar.kind === 'subquery' ? { ...scalar, plan: inPlan(scalar.plan) } : scalar, inScalar);
    };
    const inPlan = (plan: LogicalPlan): LogicalPlan => mapScalars(mapInputs(plan, inPlan), inScalar);
    return { ...subquery, plan: inPlan(subquery.plan) };
  }

  /** A column may be read when every set groups by a primary key of its table. It becomes one more key. */
  private addDependent(use: Reference): Column {
    const { column, source } = use;
    const isAlwaysKey = (part: Column): boolean => {
      const key = this.positions.get(scalarKey(part));
      return key !== undefined && this.sets.every((set) => set.includes(key));
    };
    if (!source?.primaryKey?.()?.every(isAlwaysKey)) {
      fail('INVALID_QUERY', `column "${column.name}" must be in GROUP BY or inside an aggregate`, use);
    }
    const position = this.addKey(column, column);
    for (const set of this.sets) set.push(position);
    return this.pairs[position].output;
  }

  /** A bit for each argument, the last one lowest, that is set where the row's grouping set leaves the argument out. */
  private groupingValue({ args, node }: PendingGrouping, setIndex: Column | undefined): Scalar {
    const keys = args.map(
      (arg, index) =>
        this.positions.get(scalarKey(arg)) ??
        fail('INVALID_QUERY', 'an argument of grouping must be a key of GROUP BY', node.args[index]),
    );
    const otherwise = constant(0, INTEGER);
    const setsByMask = new Map<number, number[]>();
    this.sets.forEach((set, index) => {
      const mask = keys.reduce((bits, key) => bits * 2 + (set.includes(key) ? 0 : 1), 0);
      if (mask !== 0) setsByMask.set(mask, [...(setsByMask.get(mask) ?? []), index]);
    });
    if (!setIndex || setsByMask.size === 0) return otherwise;
    const branches = [...setsByMask].map(([mask, indexes]) => {
      const values = indexes.map((index) => constant(index, INTEGER));
      const when: Scalar = { kind: 'in', operand: setIndex, values, type: BOOLEAN };
      return { when, then: constant(mask, INTEGER) };
    });
    return { kind: 'case', branches, otherwise, type: INTEGER };
  }
}
