import { oneRow } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Arm, LogicalPlan, Share, SharedScan } from '../../algebra/logical-plan.js';
import { freeColumnsOfAll } from '../../algebra/logical-properties.js';
import { mapInputs, scalarsOf } from '../../algebra/plan-structure.js';
import type { Column } from '../../scalar/scalar.js';
import type { Normalizer } from '../normalizer.js';

/** Drops the columns that nothing reads, from the root down, and applies the rules that depend on what is read. */
export function pruneColumns(plan: LogicalPlan, needed: ColumnSet, normalizer: Normalizer): LogicalPlan {
  return new Pruner(normalizer).prune(plan, needed);
}

class Pruner {
  /** For each enclosing share, the positions that its readers need so far, with their new positions. */
  private readonly sharedPositions = new Map<number, Map<number, number>>();
  private readonly readShares = new Set<number>();

  constructor(private readonly normalizer: Normalizer) {}

  /** `needed` may hold columns that are not the plan's. */
  prune(original: LogicalPlan, needed: ColumnSet): LogicalPlan {
    const plan = dropOwnColumns(original, needed);
    if (plan.kind === 'share') return this.pruneShare(plan, needed);
    if (plan.kind === 'sharedScan') return this.moveSharedPositions(plan);
    if (plan.kind === 'project' && plan.assignments.length === 0) return this.prune(plan.input, needed);
    if (plan.kind === 'window' && plan.functions.length === 0) return this.prune(plan.input, needed);
    if (plan.kind === 'aggregate' && plan.keys.length + plan.aggregates.length === 0) return oneRow();

    for (const rule of this.normalizer.rules.forPruning(plan.kind)) {
      const replacement = rule.apply(plan, needed, this.normalizer);
      if (!replacement) continue;
      this.normalizer.fired(rule);
      return this.prune(replacement, needed);
    }
    if (plan.kind === 'scan' || plan.kind === 'values') return plan;
    if (plan.kind === 'unionAll') return { ...plan, arms: plan.arms.map((arm) => this.pruneArm(arm)) };
    const reads = freeColumnsOfAll(scalarsOf(plan));
    const neededBelow = plan.kind === 'aggregate' ? reads : needed.union(reads);
    return mapInputs(plan, (input) => this.prune(input, neededBelow));
  }

  private pruneArm({ plan, columns }: Arm): Arm {
    return { plan: this.prune(plan, ColumnSet.of(columns)), columns };
  }

  private pruneShare(plan: Share, needed: ColumnSet): LogicalPlan {
    const positions = new Map<number, number>();
    this.sharedPositions.set(plan.id, positions);
    const body = this.prune(plan.body, needed);
    if (!this.readShares.has(plan.id)) return body;
    const columns = [...positions.keys()].map((position) => plan.definition.columns[position]);
    return { ...plan, definition: this.pruneArm({ plan: plan.definition.plan, columns }), body };
  }

  private moveSharedPositions({ key, ...scan }: SharedScan): SharedScan {
    this.readShares.add(scan.id);
    const positions = this.sharedPositions.get(scan.id);
    // A recursive union keeps all its columns.
    if (!positions) return scan;
    const columns = scan.columns.map(({ column, position }) => {
      const moved = positions.get(position) ?? positions.size;
      positions.set(position, moved);
      return { column, position: moved };
    });
    const movedKey = key?.flatMap((position) => positions.get(position) ?? []);
    return movedKey && movedKey.length === key?.length ? { ...scan, columns, key: movedKey } : { ...scan, columns };
  }
}

function dropOwnColumns(plan: LogicalPlan, needed: ColumnSet): LogicalPlan {
  const isNeeded = ({ column }: { readonly column: Column }): boolean => needed.has(column.id);
  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return { ...plan, columns: plan.columns.filter(isNeeded) };
    case 'project':
      return { ...plan, assignments: plan.assignments.filter(isNeeded) };
    case 'window':
      return { ...plan, functions: plan.functions.filter(isNeeded) };
    case 'aggregate':
      return { ...plan, aggregates: plan.aggregates.filter(isNeeded) };
    case 'values':
    case 'unionAll': {
      const keep = <Item>(items: readonly Item[]): Item[] =>
        items.filter((_, position) => needed.has(plan.columns[position].id));
      const columns = keep(plan.columns);
      if (columns.length === plan.columns.length) return plan;
      if (plan.kind === 'values') return { ...plan, columns, rows: plan.rows.map(keep) };
      return { ...plan, columns, arms: plan.arms.map((arm) => ({ ...arm, columns: keep(arm.columns) })) };
    }
    default:
      return plan;
  }
}
