import { join, nullLike, project } from '../../algebra/builders.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { mapScalars } from '../../algebra/map-scalars.js';
import { propagatesNulls } from '../../algebra/nullability.js';
import { mapInputs } from '../../algebra/plan-structure.js';
import { isVolatile } from '../../functions/calls.js';
import { FALSE, TRUE } from '../../scalar/constant.js';
import { choose, isNull, not } from '../../scalar/logic.js';
import type { Case, Coalesce, Column, Scalar, Subquery } from '../../scalar/scalar.js';
import { mapOperands } from '../../scalar/traversal.js';
import { BOOLEAN } from '../../types/data-type.js';
import { hasSubquery, isPartial, isTrue } from '../expressions.js';

/** Holds for the rows on which an expression is evaluated; undefined when that is all of them. */
type Guard = Scalar | undefined;

/** Replaces the subqueries of expressions by columns, joining each one's plan to the rows that the expression is on. */
export class Hoister {
  constructor(
    /** The input, with a join above it for each subquery hoisted so far. */
    public plan: LogicalPlan,
    private readonly ids: IdSource,
  ) {}

  readonly hoist = (scalar: Scalar): Scalar => this.hoistUnder(undefined, scalar);

  /** Computes a value once for each row. */
  materialize(name: string, value: Scalar): Column {
    const column = this.ids.column(name, value.type);
    this.plan = project(this.plan, [{ column, value }]);
    return column;
  }

  private hoistUnder(guard: Guard, scalar: Scalar): Scalar {
    if (scalar.kind === 'subquery') return this.hoistSubquery(guard, scalar);
    if (scalar.kind === 'case' && hasSubquery(scalar)) return this.hoistCase(guard, scalar);
    if (scalar.kind === 'coalesce' && hasSubquery(scalar)) return this.hoistCoalesce(guard, scalar);
    return mapOperands(scalar, (operand) => this.hoistUnder(guard, operand));
  }

  private hoistCase(guard: Guard, scalar: Case): Scalar {
    let reached = guard;
    const branches = scalar.branches.map((branch) => {
      const when = this.hoistRepeatable(reached, branch.when);
      const then = this.hoistUnder(narrow(reached, isTrue(when)), branch.then);
      reached = narrow(reached, not(isTrue(when)));
      return { when, then };
    });
    return { ...scalar, branches, otherwise: this.hoistUnder(reached, scalar.otherwise) };
  }

  private hoistCoalesce(guard: Guard, scalar: Coalesce): Scalar {
    let reached = guard;
    const operands = scalar.operands.map((original) => {
      const operand = this.hoistRepeatable(reached, original);
      reached = narrow(reached, isNull(operand));
      return operand;
    });
    return { ...scalar, operands };
  }

  /** A guard repeats the expressions that it is made of, so a volatile one is computed first. */
  private hoistRepeatable(guard: Guard, original: Scalar): Scalar {
    const scalar = this.hoistUnder(guard, original);
    return isVolatile(scalar) ? this.materialize('value', guarded(guard, scalar)) : scalar;
  }

  private hoistSubquery(guard: Guard, subquery: Subquery): Scalar {
    const body = this.hoistUnder(guard, subquery.body);
    let taken: Column | undefined;
    const isTaken = (condition: Scalar): Column => (taken ??= this.materialize('taken', condition));
    const guardPartial = (scalar: Scalar): Scalar =>
      guard && isPartial(scalar) ? guarded(isTaken(guard), scalar) : scalar;
    const right = guard ? mapAllScalars(subquery.plan, guardPartial) : subquery.plan;

    if (subquery.mode !== 'scalar') {
      const column = this.ids.column(subquery.mode, BOOLEAN);
      const mark = subquery.mode === 'any' ? { column, test: guardPartial(body) } : { column };
      this.plan = { ...join('mark', this.plan, right, []), mark };
      return column;
    }
    if (hasExactlyOneRow(right)) {
      this.plan = join('inner', this.plan, right, []);
      return body;
    }
    const conditions = guard && !propertiesOf(right).atMostOneRow ? [isTaken(guard)] : [];
    const [marked, whenMatched] = nullUnlessMatched(right, [body], this.ids);
    this.plan = join('single', this.plan, marked, conditions);
    return whenMatched[0];
  }
}

function narrow(guard: Guard, condition: Scalar): Scalar {
  return guard ? choose(guard, condition, FALSE) : condition;
}

function guarded(guard: Guard, scalar: Scalar): Scalar {
  return guard ? choose(guard, scalar, nullLike(scalar)) : scalar;
}

function mapAllScalars(plan: LogicalPlan, change: (scalar: Scalar) => Scalar): LogicalPlan {
  return mapScalars(
    mapInputs(plan, (input) => mapAllScalars(input, change)),
    change,
  );
}

/**
 * Prepares values of the rows of `side` to be computed above an outer join with it, where they must be NULL for a row
 * without a match. Gives the side, with a column that tells matches if one is needed, and the values.
 */
export function nullUnlessMatched(
  side: LogicalPlan,
  values: readonly Scalar[],
  ids: IdSource,
): [LogicalPlan, readonly Scalar[]] {
  const isSafe = (value: Scalar): boolean => propagatesNulls(value, outputOf(side)) && !isPartial(value);
  if (values.every(isSafe)) return [side, values];
  const matched = ids.column('matched', BOOLEAN);
  return [
    project(side, [{ column: matched, value: TRUE }]),
    values.map((value) => (isSafe(value) ? value : guarded(matched, value))),
  ];
}

export function hasExactlyOneRow(plan: LogicalPlan): boolean {
  switch (plan.kind) {
    case 'values':
      return plan.rows.length === 1;
    case 'aggregate':
      return plan.keys.length === 0;
    case 'project':
      return hasExactlyOneRow(plan.input);
    case 'join':
      return (plan.type === 'single' || plan.type === 'mark') && hasExactlyOneRow(plan.left);
    default:
      return false;
  }
}
