import { distinctColumns, filter, join, nullSafeEqualities, numberRows, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import { isEquality } from '../../algebra/derive-dependencies.js';
import type { IdSource } from '../../algebra/id-source.js';
import type {
  Aggregate,
  Arm,
  Join,
  Limit,
  LogicalPlan,
  RecursiveUnion,
  Share,
  UnionAll,
  Values,
} from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { mapJoinScalars, mapScalars } from '../../algebra/map-scalars.js';
import { mapInputs } from '../../algebra/plan-structure.js';
import { PlanisphereError } from '../../errors.js';
import { emptyValue } from '../../functions/aggregates.js';
import { constant } from '../../scalar/constant.js';
import { cast, compare } from '../../scalar/conversion.js';
import { isNull, not } from '../../scalar/logic.js';
import type { Assignment, Column, Scalar } from '../../scalar/scalar.js';
import { commonType, sameType } from '../../types/coercion.js';
import { BIGINT } from '../../types/data-type.js';
import { isFunctionOf, replacing } from '../expressions.js';
import { pullUpConditions, type Unfiltered } from './pull-up.js';

/**
 * Makes a plan that reads outer columns into one that is computed for all their values at once. The result is an arm
 * whose columns say, in the order of `outer`, which values each row belongs to. It may hold rows for values that no
 * outer row has, since those never find a match.
 */
export class Unnester {
  private readonly outerIds: ColumnSet;
  /** The columns in which readers of shares get the outer values. They may always stand in for the domain. */
  private carried = ColumnSet.EMPTY;

  constructor(
    private readonly outer: readonly Column[],
    /** Makes a plan of the distinct values of the outer columns. */
    private readonly domain: () => Arm,
    /** Whether inner columns that equal the outer ones may stand in for the domain. */
    private readonly maySubstitute: boolean,
    private readonly ids: IdSource,
  ) {
    this.outerIds = ColumnSet.of(outer);
  }

  unnest(original: LogicalPlan): Arm {
    const unfiltered = pullUpConditions(original, this.outerIds);
    const { plan, conditions } = unfiltered;
    const unnested = this.isCorrelated(plan) ? this.unnestOperator(plan) : undefined;
    if (unnested) return this.filtered(unnested, conditions);
    return this.substitute(unfiltered) ?? this.filtered(this.withDomain(plan), conditions);
  }

  /** Groups by the outer values too. A value without input rows gets no group. */
  unnestGroups(plan: Aggregate): Arm {
    const input = this.unnest(plan.input);
    const keys = distinctColumns([...plan.keys, ...input.columns]);
    return this.bound({ ...plan, input: input.plan, keys }, input.columns);
  }

  private unnestOperator(plan: LogicalPlan): Arm {
    switch (plan.kind) {
      case 'filter':
      case 'project':
      case 'series': {
        const input = this.unnest(plan.input);
        return this.bound({ ...plan, input: input.plan }, input.columns);
      }
      case 'window': {
        const input = this.unnest(plan.input);
        return this.bound(
          { ...plan, input: input.plan, partitionBy: distinctColumns([...plan.partitionBy, ...input.columns]) },
          input.columns,
        );
      }
      case 'aggregate':
        return plan.keys.length > 0 ? this.unnestGroups(plan) : this.unnestScalarAggregate(plan);
      case 'values':
        return this.unnestValues(plan);
      case 'join':
        return this.unnestJoin(plan);
      case 'limit':
        return this.unnestLimit(plan);
      case 'unionAll':
        return this.unnestUnion(plan);
      case 'share':
        return this.unnestShare(plan);
      case 'recursiveUnion':
        return this.unnestRecursion(plan);
      case 'scan':
      case 'sharedScan':
      case 'groupingSets':
      case 'setOperation':
        throw new PlanisphereError('INTERNAL', `a ${plan.kind} operator in normal form has no outer references`);
    }
  }

  /** With `r.a = l.a` among the conditions, `r.a` takes every value of `l.a` that gives any row. */
  private substitute({ plan, conditions }: Unfiltered): Arm | undefined {
    const candidates = this.maySubstitute ? outputOf(plan) : outputOf(plan).intersect(this.carried);
    const remaining = [...conditions];
    const columns: Column[] = [];
    const computed: Assignment[] = [];
    for (const outer of this.outer) {
      const found = remaining.map((condition) => standInFor(outer, condition, candidates));
      const index = found.findIndex(Boolean);
      const standIn = found[index];
      if (!standIn) return undefined;
      const value = cast(standIn.value, outer.type);
      const column = value.kind === 'column' ? value : this.ids.columnLike(outer);
      if (column !== value) computed.push({ column, value });
      remaining.splice(index, 1, ...(standIn.rejectsNull ? [not(isNull(column))] : []));
      columns.push(column);
    }
    return this.filtered({ plan: project(plan, computed), columns }, remaining);
  }

  private withDomain(plan: LogicalPlan): Arm {
    const domain = this.domain();
    return { plan: join('inner', plan, domain.plan, []), columns: domain.columns };
  }

  private unnestScalarAggregate(plan: Aggregate): Arm {
    const { grouped, restored } = separateEmptyValues(plan, this.ids);
    const domain = this.domain();
    const groups = this.unnestGroups(grouped);
    const joined = join('left', domain.plan, groups.plan, nullSafeEqualities(domain.columns, groups.columns));
    return { plan: project(joined, restored), columns: domain.columns };
  }

  private unnestValues(plan: Values): Arm {
    const arms = plan.rows.map((row) => {
      const domain = this.domain();
      const columns = plan.columns.map((column) => this.ids.columnLike(column));
      const computed = project(
        domain.plan,
        columns.map((column, position) => ({ column, value: row[position] })),
      );
      return { plan: this.bound(computed, domain.columns).plan, columns: [...columns, ...domain.columns] };
    });
    const columns = this.freshColumns();
    return { plan: { kind: 'unionAll', arms, columns: [...plan.columns, ...columns] }, columns };
  }

  private unnestJoin(plan: Join): Arm {
    if (plan.type !== 'full' && !this.isCorrelated(plan.right)) {
      const left = this.unnest(plan.left);
      return this.bound({ ...plan, left: left.plan }, left.columns);
    }
    const right = this.unnest(plan.right);
    if (plan.type === 'inner' && !this.isCorrelated(plan.left))
      return this.bound({ ...plan, right: right.plan }, right.columns);

    const left = this.unnest(plan.left);
    const own = mapJoinScalars(plan, replacing(this.outer, left.columns));
    const conditions = [...nullSafeEqualities(left.columns, right.columns), ...own.conditions];
    const joined = { ...own, left: left.plan, right: right.plan, conditions };
    if (plan.type !== 'full') return { plan: joined, columns: left.columns };
    const columns = this.freshColumns();
    const eitherSide = columns.map((column, position) => ({
      column,
      value: coalesce(left.columns[position], right.columns[position]),
    }));
    return { plan: project(joined, eitherSide), columns };
  }

  private unnestLimit({ input, orderBy, offset, count }: Limit): Arm {
    const { plan, columns } = this.unnest(input);
    const number = this.ids.column('row_number', BIGINT);
    const bounds = [
      ...(offset > 0 ? [compare('>', number, constant(offset, BIGINT))] : []),
      ...(count === null
        ? []
        : [compare('<=', number, constant(Math.min(offset + count, Number.MAX_SAFE_INTEGER), BIGINT))]),
    ];
    return { plan: filter(numberRows(plan, number, distinctColumns(columns), orderBy), bounds), columns };
  }

  private unnestUnion(plan: UnionAll): Arm {
    const columns = this.freshColumns();
    const arms = plan.arms.map((arm) => this.unnestArm(arm));
    return { plan: { ...plan, arms, columns: [...plan.columns, ...columns] }, columns };
  }

  private unnestShare(plan: Share): Arm {
    const isCorrelated = this.isCorrelated(plan.definition.plan);
    const definition = isCorrelated ? this.unnestArm(plan.definition) : plan.definition;
    const body = this.unnest(
      isCorrelated ? this.correlateReaders(plan.body, plan.id, plan.definition.columns.length) : plan.body,
    );
    return { plan: { ...plan, definition, body: body.plan }, columns: body.columns };
  }

  private unnestRecursion(plan: RecursiveUnion): Arm {
    const columns = this.freshColumns();
    const anchor = this.unnestArm(plan.anchor);
    const step = this.unnestArm({
      ...plan.step,
      plan: this.correlateReaders(plan.step.plan, plan.id, plan.columns.length),
    });
    // Rows enough for one outer value are not enough for all of them.
    return { plan: { ...plan, anchor, step, enoughRows: undefined, columns: [...plan.columns, ...columns] }, columns };
  }

  /** Once shared rows carry the outer values from position `first` on, each reader picks those of its own values. */
  private correlateReaders(plan: LogicalPlan, id: number, first: number): LogicalPlan {
    if (plan.kind !== 'sharedScan' || plan.id !== id)
      return mapInputs(plan, (input) => this.correlateReaders(input, id, first));
    const values = this.freshColumns();
    this.carried = this.carried.union(ColumnSet.of(values));
    const columns = [...plan.columns, ...values.map((column, index) => ({ column, position: first + index }))];
    return filter({ kind: 'sharedScan', id, alias: plan.alias, columns }, nullSafeEqualities(values, this.outer));
  }

  /** The arm with the outer values as further columns. */
  private unnestArm(arm: Arm): Arm {
    const { plan, columns } = this.unnest(arm.plan);
    return { plan, columns: [...arm.columns, ...columns] };
  }

  private filtered({ plan, columns }: Arm, conditions: readonly Scalar[]): Arm {
    return { plan: filter(plan, conditions.map(replacing(this.outer, columns))), columns };
  }

  /** The operator, reading `columns` in place of the outer columns. */
  private bound(plan: LogicalPlan, columns: readonly Column[]): Arm {
    return { plan: mapScalars(plan, replacing(this.outer, columns)), columns };
  }

  private isCorrelated(plan: LogicalPlan): boolean {
    return propertiesOf(plan).outer.intersects(this.outerIds);
  }

  private freshColumns(): Column[] {
    return this.outer.map((column) => this.ids.columnLike(column));
  }
}

/** The expression of inner columns that the condition equates with `outer`, if its values all fit that column's type. */
function standInFor(
  outer: Column,
  condition: Scalar,
  inner: ColumnSet,
): { value: Scalar; rejectsNull: boolean } | undefined {
  if (!isEquality(condition)) return undefined;
  const { left, right, operator } = condition;
  const isOuter = (side: Scalar): boolean => side.kind === 'column' && side.id === outer.id;
  const value = isOuter(left) ? right : isOuter(right) ? left : undefined;
  if (!value || !isFunctionOf(value, inner)) return undefined;
  const common = commonType(value.type, outer.type);
  return common && sameType(common, outer.type) ? { value, rejectsNull: operator === '=' } : undefined;
}

/** Prepares an aggregate for the right of a left join: `restored` puts back values such as count's 0 for a missing group. */
export function separateEmptyValues(plan: Aggregate, ids: IdSource): { grouped: Aggregate; restored: Assignment[] } {
  const restored: Assignment[] = [];
  const aggregates = plan.aggregates.map((call) => {
    const empty = emptyValue(call);
    if (empty.literal === null) return call;
    const column = ids.columnLike(call.column);
    restored.push({ column: call.column, value: coalesce(column, empty) });
    return { ...call, column };
  });
  return { grouped: { ...plan, aggregates }, restored };
}

function coalesce(first: Scalar, second: Scalar): Scalar {
  return { kind: 'coalesce', operands: [first, second], type: first.type };
}
