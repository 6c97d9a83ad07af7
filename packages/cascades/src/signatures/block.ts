import type { Join, LogicalPlan, Scan } from '../algebra/logical-plan.js';
import { inputsOf } from '../algebra/plan-structure.js';
import { isVolatile } from '../functions/calls.js';
import type { Column, ColumnId, Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import type { EstimatorStep } from '../statistics/estimator.js';
import { hashText } from './hash.js';

/** A stored table with the conditions on it alone. */
export interface TableRelation {
  readonly kind: 'table';
  readonly scan: Scan;
  readonly conditions: readonly Scalar[];
}

/** The right side of a left, semi, anti or mark join, which can be attached before or after the inner joins. */
export interface AttachedRelation {
  readonly kind: 'attached';
  readonly join: Join;
}

/** Any other operator. Nothing moves across it. */
export interface OpaqueRelation {
  readonly kind: 'opaque';
  readonly plan: LogicalPlan;
}

export type Relation = TableRelation | AttachedRelation | OpaqueRelation;

/** A step as relations and conditions, free of the order in which they are joined. */
export interface Block {
  readonly relations: readonly Relation[];
  /** Those of inner joins, and of filters above them. */
  readonly conditions: readonly Scalar[];
  /** The columns that projections compute. */
  readonly computed: readonly { readonly column: Column; readonly value: Scalar }[];
  /** A digest of the tables beneath that takes one addition. Steps with different ones are different. */
  readonly outline: number;
}

const NONE: readonly never[] = [];

/** Flattens the plans of one optimization, each once. */
export class Blocks {
  private readonly known = new Map<LogicalPlan, Block>();

  constructor(readonly search: EstimatorStep['search']) {}

  of(plan: LogicalPlan): Block {
    let block = this.known.get(plan);
    if (!block) this.known.set(plan, (block = this.flatten(plan)));
    return block;
  }

  /** The plans that an operator reads, the definition of a shared result among them. */
  inputsOf(plan: LogicalPlan): readonly LogicalPlan[] {
    if (plan.kind !== 'sharedScan') return inputsOf(plan);
    const definition = this.search.sharedDefinition(plan.id);
    return definition ? [definition.plan] : NONE;
  }

  /** Every table beneath, each once. */
  tablesOf(plan: LogicalPlan): TableRelation[] {
    const tables = new Set<TableRelation>();
    const plans = new Set([plan]);
    for (const next of plans) {
      for (const relation of this.of(next).relations) {
        if (relation.kind === 'table') tables.add(relation);
        else if (relation.kind === 'attached') plans.add(relation.join.right);
        else for (const input of this.inputsOf(relation.plan)) plans.add(input);
      }
    }
    return [...tables];
  }

  private flatten(plan: LogicalPlan): Block {
    switch (plan.kind) {
      case 'scan':
        return alone({ kind: 'table', scan: plan, conditions: NONE }, hashText(plan.table.name) | 0);
      case 'filter': {
        const input = this.of(plan.input);
        return plan.input.kind === 'scan'
          ? alone({ kind: 'table', scan: plan.input, conditions: plan.conditions }, input.outline)
          : { ...input, conditions: input.conditions.concat(plan.conditions) };
      }
      case 'project': {
        const input = this.of(plan.input);
        return { ...input, computed: input.computed.concat(plan.assignments) };
      }
      case 'share':
        return this.of(plan.body);
      case 'join':
        return plan.type === 'full' ? this.opaque(plan) : this.joined(plan);
      default:
        return this.opaque(plan);
    }
  }

  private joined(join: Join): Block {
    const left = this.of(join.left);
    const right = this.of(join.right);
    const outline = (left.outline + right.outline) | 0;
    if (join.type !== 'inner') {
      return { ...left, relations: [...left.relations, { kind: 'attached', join }], outline };
    }
    return {
      relations: left.relations.concat(right.relations),
      conditions: left.conditions.concat(right.conditions, join.conditions),
      computed: right.computed.length === 0 ? left.computed : left.computed.concat(right.computed),
      outline,
    };
  }

  private opaque(plan: LogicalPlan): Block {
    const outline = this.inputsOf(plan).reduce((sum, input) => (sum + this.of(input).outline) | 0, 1);
    return alone({ kind: 'opaque', plan }, outline);
  }
}

function alone(relation: Relation, outline: number): Block {
  return { relations: [relation], conditions: NONE, computed: NONE, outline };
}

/** Conditions, with the equalities of columns merged, so that `a = b AND b = c` and `a = c AND c = b` are alike. */
export interface Links {
  readonly classes: readonly (readonly Column[])[];
  readonly others: readonly Scalar[];
}

export function linksOf(conditions: readonly Scalar[]): Links {
  const classOf = new Map<ColumnId, Column[]>();
  const others: Scalar[] = [];
  for (const condition of conditions) {
    const [left, right] = equatedColumns(condition) ?? [];
    if (!left || !right) {
      others.push(condition);
      continue;
    }
    const members = classOf.get(left.id) ?? [left];
    if (members !== classOf.get(right.id)) members.push(...(classOf.get(right.id) ?? [right]));
    for (const { id } of members) classOf.set(id, members);
  }
  return { classes: [...new Set(classOf.values())], others };
}

function equatedColumns(condition: Scalar): readonly Column[] | undefined {
  if (condition.kind !== 'comparison' || condition.operator !== '=' || isVolatile(condition)) return undefined;
  const columns = condition.left.kind === 'column' && condition.right.kind === 'column' ? columnsOf(condition) : NONE;
  return columns.length === 2 ? columns : undefined;
}
