import { filter } from '../algebra/builders.js';
import { ColumnSet } from '../algebra/column-set.js';
import type { IdSource } from '../algebra/id-source.js';
import type { Arm, Filter, Join, LogicalPlan, RecursiveUnion, Scan, Share } from '../algebra/logical-plan.js';
import { propertiesOf } from '../algebra/logical-properties.js';
import { scannedColumns } from '../algebra/derive-dependencies.js';
import type { Catalog } from '../catalog/catalog.js';
import { type Access, acceptedConditions, PLAIN_ACCESS } from '../engine/table-access.js';
import type { Hints } from '../hints/hints.js';
import { PlanisphereError } from '../errors.js';
import { isJoinTree } from '../join-order/join-tree.js';
import { type JoinOrderReport, orderJoins } from '../join-order/order-joins.js';
import type { SearchReport } from '../plan/plan.js';
import type { Column, ColumnId, Scalar } from '../scalar/scalar.js';
import type { Estimator, EstimatorSearch } from '../statistics/estimator.js';
import { FilterEstimate, inEvaluationOrder } from '../statistics/filter-estimate.js';
import { TableEstimate } from '../statistics/table-estimate.js';
import type { ArmExpression, OperatorExpression, ScanExpression, SharedResult } from './expression.js';
import type { Group } from './group.js';
import { OperatorGroup } from './operator-group.js';

export interface MemoContext {
  readonly catalog: Catalog;
  readonly ids: IdSource;
  readonly partitions: number;
  readonly estimator: Estimator | undefined;
  /** The most pairs that are enumerated for one tree of joins. */
  readonly budget: number;
  readonly access: ReadonlyMap<string, Access>;
  readonly hints: Hints;
}

/** Whatever reads a plan recurses once for each operator on a path from its root. */
const MAX_DEPTH = 1000;

/** Every plan that is known for a query, as groups of equivalent expressions whose inputs are groups. */
export class Memo {
  groupCount = 0;
  /** The column lists that scanned tables are hashed on. */
  readonly storedDistributions: (readonly Column[])[] = [];
  /** The columns that folders give, by which a join's filter skips whole files. */
  readonly partitionColumns = new Set<ColumnId>();
  /** The scans of tables that require a key. */
  readonly keyedScans: { readonly group: Group; readonly expression: ScanExpression }[] = [];
  readonly estimatorSearch: EstimatorSearch;
  private readonly groupOfPlan = new Map<LogicalPlan, Group>();
  private readonly sharedResults = new Map<number, SharedResult>();
  private readonly joinOrders: JoinOrderReport[] = [];
  private openRecursions = 0;
  private depth = 0;

  constructor(readonly context: MemoContext) {
    const { catalog } = context;
    this.estimatorSearch = {
      catalog,
      scanRows: (scan, conditions) => new FilterEstimate(new TableEstimate(scan, catalog), conditions).rows,
      sharedDefinition: (id) => {
        const shared = this.sharedResults.get(id);
        if (!shared || shared.readsRecursion) return undefined;
        return { plan: shared.definition.group.plan, columns: shared.definition.columns };
      },
    };
  }

  /** The group of a plan, of whose columns only those in `needed` are read. A tree of joins enters in all its orders. */
  insert(plan: LogicalPlan, needed: ColumnSet): Group {
    const known = this.groupOfPlan.get(plan);
    if (known) return known;
    if (plan.kind === 'join') return this.insertJoins(plan, needed);
    if (plan.kind === 'filter' && isJoinTree(plan)) return this.insertJoins(plan, needed);
    return this.add(plan, this.toExpression(plan, needed), needed);
  }

  /** The groups of inputs that lie up to `levels` operators beneath the one being inserted. */
  insertBeneath(plans: readonly LogicalPlan[], needed: ColumnSet, levels: number): Group[] {
    this.depth += levels;
    if (this.depth > MAX_DEPTH) {
      const message = `the query has more than ${MAX_DEPTH} joins, subqueries and other steps above one another`;
      throw new PlanisphereError('LIMIT_EXCEEDED', message);
    }
    const groups = plans.map((plan) => this.insert(plan, needed));
    this.depth -= levels;
    return groups;
  }

  /** A new group for one expression. `plan` is the same operator over its inputs' plans. */
  add(plan: LogicalPlan, expression: OperatorExpression, needed: ColumnSet): Group {
    const group = new OperatorGroup(this, plan, expression, needed);
    if (expression.kind === 'scan' && expression.access.requiredKey.length > 0)
      this.keyedScans.push({ group, expression });
    this.groupOfPlan.set(plan, group);
    return group;
  }

  report(): SearchReport {
    const stopped = this.joinOrders.find((order) => order.stopped !== 'complete')?.stopped ?? 'complete';
    const methods = this.joinOrders.map((order) => order.joinOrder);
    return {
      stopped,
      joinOrder: methods.includes('greedy') ? 'greedy' : stopped === 'complete' ? 'exhaustive' : 'linearized',
      groups: this.groupCount,
      joinPairs: this.joinOrders.reduce((sum, order) => sum + order.joinPairs, 0),
    };
  }

  private insertJoins(plan: Join | Filter, needed: ColumnSet): Group {
    const { group, report } = orderJoins(this, plan, needed);
    this.joinOrders.push(report);
    this.groupOfPlan.set(plan, group);
    return group;
  }

  private toExpression(plan: Exclude<LogicalPlan, Join>, needed: ColumnSet): OperatorExpression {
    const below = (input: LogicalPlan): Group =>
      this.insertBeneath([input], needed.union(propertiesOf(plan).reads), 1)[0];
    switch (plan.kind) {
      case 'scan':
        return this.scanExpression(plan, []);
      case 'values':
        return plan;
      case 'filter': {
        const { input, conditions } = plan;
        if (input.kind !== 'scan') return { ...plan, input: below(input) };
        const accepted = acceptedConditions(this.accessTo(input), input, conditions);
        if (accepted.length === conditions.length) return this.scanExpression(input, conditions);
        const others = conditions.filter((condition) => !accepted.includes(condition));
        return { kind: 'filter', input: below(filter(input, accepted)), conditions: others };
      }
      case 'series':
      case 'project':
      case 'window':
        return { ...plan, input: below(plan.input) };
      case 'aggregate':
      case 'limit':
        return { ...plan, input: below(plan.input), phase: 'whole' };
      case 'unionAll':
        return { ...plan, arms: plan.arms.map((arm) => this.insertArm(arm)) };
      case 'share':
        return this.shareExpression(plan, needed);
      case 'sharedScan':
        return { ...plan, shared: this.sharedResults.get(plan.id) ?? unexpected('a scan of an unknown share') };
      case 'recursiveUnion':
        return this.recursiveUnionExpression(plan);
      case 'groupingSets':
      case 'setOperation':
        return unexpected(`an operator that the rewrites remove (${plan.kind})`);
    }
  }

  private accessTo({ table }: Scan): Access {
    return this.context.access.get(table.name) ?? PLAIN_ACCESS;
  }

  private scanExpression(scan: Scan, conditions: readonly Scalar[]): OperatorExpression {
    const { distribution } = scan.table;
    const columns = distribution.kind === 'hashed' && scannedColumns(scan, distribution.columns);
    if (columns) this.storedDistributions.push(columns);
    for (const { column, position } of scan.table.files ? scan.columns : [])
      if (scan.table.files?.partitionColumns?.includes(position)) this.partitionColumns.add(column.id);
    const table = new TableEstimate(scan, this.context.catalog);
    return { kind: 'scan', scan, table, access: this.accessTo(scan), conditions: inEvaluationOrder(conditions, table) };
  }

  private insertArm({ plan, columns }: Arm): ArmExpression {
    return { group: this.insertBeneath([plan], ColumnSet.of(columns), 1)[0], columns };
  }

  private shareExpression({ id, name, definition: arm, body }: Share, needed: ColumnSet): OperatorExpression {
    const definition = this.insertArm(arm);
    const shared = { id, definition, readsRecursion: definition.group.readsRecursion };
    this.sharedResults.set(id, shared);
    return { kind: 'share', name, shared, body: this.insertBeneath([body], needed, 1)[0] };
  }

  private recursiveUnionExpression(plan: RecursiveUnion): OperatorExpression {
    const anchor = this.insertArm(plan.anchor);
    this.sharedResults.set(plan.id, { id: plan.id, definition: anchor, readsRecursion: true });
    this.openRecursions++;
    const step = this.insertArm(plan.step);
    this.openRecursions--;
    return { ...plan, anchor, step, isNested: this.openRecursions > 0 };
  }
}

function unexpected(what: string): never {
  throw new PlanisphereError('INTERNAL', `the search met ${what}`);
}
