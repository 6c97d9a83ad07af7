import type {
  Aggregate,
  Filter,
  JoinType,
  Limit,
  Project,
  Scan,
  Series,
  SharedScan,
  Values,
  Window,
} from '../algebra/logical-plan.js';
import type { Access } from '../engine/table-access.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import type { Estimate } from '../statistics/estimate.js';
import type { Group } from './group.js';
import type { JoinPredicate } from './join-predicate.js';

/** A logical operator whose input is a group, and so stands for every plan of that group. */
type OverGroup<Operator> = Omit<Operator, 'input'> & { readonly input: Group };

/**
 * A `whole` step is the query's own. An `eager` one is part of an aggregate that was moved beneath joins. A `local` one
 * works on each partition's rows alone, and a `final` one combines its results.
 */
export type Phase = 'whole' | 'eager' | 'local' | 'final';

/** A table with the conditions on it. */
export interface ScanExpression {
  readonly kind: 'scan';
  readonly scan: Scan;
  readonly table: Estimate;
  readonly access: Access;
  readonly conditions: readonly Scalar[];
}

export type SeriesExpression = OverGroup<Series>;
export type FilterExpression = OverGroup<Filter>;
export type ProjectExpression = OverGroup<Project>;
export type AggregateExpression = OverGroup<Aggregate> & {
  readonly phase: Phase;
  /** The group of the aggregate that this one is the last step of, and whose rows it therefore has. */
  readonly completes?: Group | undefined;
};
export type WindowExpression = OverGroup<Window>;
export type LimitExpression = OverGroup<Limit> & { readonly phase: Phase };

/** There is one for each pair that the join enumerator finds, so its predicate is only built when it is read. */
export interface JoinExpression {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: Group;
  readonly right: Group;
  readonly predicate: JoinPredicate;
  readonly keyCount: number;
  /** Whether it is an inner join on one equality and nothing else. */
  readonly isPlain: boolean;
  /** The share of one side's rows for which each key, taken alone, occurs in the other side. */
  shareWithKeysIn(other: Group): number;
  /** Two columns that the join equates and that are both stored in order. */
  readonly sortedKey: { readonly left: Column; readonly right: Column } | undefined;
}

export interface ArmExpression {
  readonly group: Group;
  readonly columns: readonly Column[];
}

export interface UnionAllExpression {
  readonly kind: 'unionAll';
  readonly arms: readonly ArmExpression[];
  readonly columns: readonly Column[];
}

/** What shared scans read: a share's definition, or a recursive union's last round, estimated as its anchor. */
export interface SharedResult {
  readonly id: number;
  readonly definition: ArmExpression;
  readonly readsRecursion: boolean;
}

export interface ShareExpression {
  readonly kind: 'share';
  readonly name: string;
  readonly shared: SharedResult;
  readonly body: Group;
}

export type SharedScanExpression = SharedScan & { readonly shared: SharedResult };

export interface RecursiveUnionExpression {
  readonly kind: 'recursiveUnion';
  readonly id: number;
  readonly distinct: boolean;
  readonly anchor: ArmExpression;
  readonly step: ArmExpression;
  readonly enoughRows?: number;
  /** Whether it lies in the step of another, which it may then read. */
  readonly isNested: boolean;
  readonly columns: readonly Column[];
}

export interface ExpressionOfKind {
  readonly scan: ScanExpression;
  readonly values: Values;
  readonly series: SeriesExpression;
  readonly filter: FilterExpression;
  readonly project: ProjectExpression;
  readonly join: JoinExpression;
  readonly aggregate: AggregateExpression;
  readonly window: WindowExpression;
  readonly limit: LimitExpression;
  readonly unionAll: UnionAllExpression;
  readonly share: ShareExpression;
  readonly sharedScan: SharedScanExpression;
  readonly recursiveUnion: RecursiveUnionExpression;
}

export type ExpressionKind = keyof ExpressionOfKind;
export type Expression = ExpressionOfKind[ExpressionKind];
export type OperatorExpression = Exclude<Expression, JoinExpression>;

/** In the order of the logical operator's inputs. */
export function inputGroups(expression: OperatorExpression): readonly Group[] {
  switch (expression.kind) {
    case 'scan':
    case 'values':
    case 'sharedScan':
      return [];
    case 'unionAll':
      return expression.arms.map((arm) => arm.group);
    case 'share':
      return [expression.shared.definition.group, expression.body];
    case 'recursiveUnion':
      return [expression.anchor.group, expression.step.group];
    default:
      return [expression.input];
  }
}
