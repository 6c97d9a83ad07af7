import { operandsOf } from '../scalar/traversal.js';
import type { ColumnId, Scalar } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';
import { closure, equivalentColumns, type Dependencies } from './dependencies.js';
import { deriveDependencies } from './derive-dependencies.js';
import { deriveNotNull } from './derive-not-null.js';
import type { LogicalPlan } from './logical-plan.js';
import { inputsOf, ownColumns, passesThrough, scalarsOf } from './plan-structure.js';

/**
 * What holds for an operator's rows however they are computed. Each property is derived on first use from the operator
 * and its inputs' properties. The operator's own input plans are never read, so a memo can pass those of its groups.
 */
export class LogicalProperties {
  private knownOutput: ColumnSet | undefined;
  private knownReads: ColumnSet | undefined;
  private knownOuter: ColumnSet | undefined;
  private knownNotNull: ColumnSet | undefined;
  private knownHasOuterJoin: boolean | undefined;
  private knownDependencies: Dependencies | undefined;

  constructor(
    private readonly operator: LogicalPlan,
    private readonly inputs: readonly LogicalProperties[],
  ) {}

  get output(): ColumnSet {
    return (this.knownOutput ??= this.inputs.reduce(
      (output, input, position) => (passesThrough(this.operator, position) ? output.union(input.output) : output),
      ColumnSet.of(ownColumns(this.operator)),
    ));
  }

  /** The columns that the operator itself reads. */
  get reads(): ColumnSet {
    return (this.knownReads ??= freeColumnsOfAll(scalarsOf(this.operator)));
  }

  /** The columns of enclosing queries that are read here or beneath. */
  get outer(): ColumnSet {
    if (this.knownOuter) return this.knownOuter;
    let outer = this.reads;
    for (const input of this.inputs) outer = outer.union(input.outer);
    for (const input of this.inputs) outer = outer.minus(input.output);
    return (this.knownOuter = outer);
  }

  get notNull(): ColumnSet {
    return (this.knownNotNull ??= deriveNotNull(this.operator, this.inputs));
  }

  /** Whether there is a left or full join here or beneath. */
  get hasOuterJoin(): boolean {
    const { operator } = this;
    return (this.knownHasOuterJoin ??=
      (operator.kind === 'join' && (operator.type === 'left' || operator.type === 'full')) ||
      this.inputs.some((input) => input.hasOuterJoin));
  }

  get dependencies(): Dependencies {
    return (this.knownDependencies ??= deriveDependencies(this.operator, this.inputs));
  }

  get atMostOneRow(): boolean {
    return this.isKey(ColumnSet.EMPTY);
  }

  /** Whether no two rows agree on the columns, with NULL agreeing with NULL. */
  isKey(columns: ColumnSet): boolean {
    return this.isUniqueWhereNotNull(columns, ColumnSet.EMPTY);
  }

  /** Whether the columns are a key of the rows that have no NULL in `assumedNotNull`, as a join's equalities ensure. */
  isUniqueWhereNotNull(columns: ColumnSet, assumedNotNull: ColumnSet): boolean {
    const { key, nullableKeys } = this.dependencies;
    if (!key && nullableKeys.length === 0) return false;
    const determined = closure(this.dependencies, columns, key);
    if (key?.isSubsetOf(determined)) return true;
    return nullableKeys.some(
      (unique) => unique.isSubsetOf(determined) && unique.minus(assumedNotNull).isSubsetOf(this.notNull),
    );
  }

  /** The output columns that have one value wherever the given ones do. Given none, the constant columns. */
  determinedBy(columns: ColumnSet): ColumnSet {
    const determined = closure(this.dependencies, columns);
    return this.isKey(determined) ? this.output : determined.intersect(this.output);
  }

  /** The output columns that are never distinct from this one, itself included. */
  equivalents(id: ColumnId): ColumnSet {
    return equivalentColumns(this.dependencies.equivalences, id).intersect(this.output);
  }
}

let cache = new WeakMap<LogicalPlan, LogicalProperties>();

/** Drops the cached properties. An old table's entries outlive minor collections, so it pays to call this after a query. */
export function forgetProperties(): void {
  cache = new WeakMap();
}

/** The properties of a plan, cached. */
export function propertiesOf(plan: LogicalPlan): LogicalProperties {
  let properties = cache.get(plan);
  if (!properties) {
    properties = new LogicalProperties(plan, inputsOf(plan).map(propertiesOf));
    cache.set(plan, properties);
  }
  return properties;
}

export function outputOf(plan: LogicalPlan): ColumnSet {
  return propertiesOf(plan).output;
}

/** The columns that an expression reads, with the outer references of its subqueries. */
export function freeColumns(scalar: Scalar): ColumnSet {
  if (scalar.kind === 'column') return ColumnSet.ofId(scalar.id);
  const ids: ColumnId[] = [];
  collectFreeColumns(scalar, ids);
  return ColumnSet.ofIds(ids);
}

export function freeColumnsOfAll(scalars: readonly Scalar[]): ColumnSet {
  const ids: ColumnId[] = [];
  for (const scalar of scalars) collectFreeColumns(scalar, ids);
  return ColumnSet.ofIds(ids);
}

function collectFreeColumns(scalar: Scalar, ids: ColumnId[]): void {
  switch (scalar.kind) {
    case 'column':
      ids.push(scalar.id);
      return;
    case 'constant':
      return;
    case 'comparison':
      collectFreeColumns(scalar.left, ids);
      collectFreeColumns(scalar.right, ids);
      return;
    case 'subquery': {
      const { outer, output } = propertiesOf(scalar.plan);
      for (const id of outer.union(freeColumns(scalar.body).minus(output)).ids()) ids.push(id);
      return;
    }
    default:
      for (const operand of operandsOf(scalar)) collectFreeColumns(operand, ids);
  }
}
