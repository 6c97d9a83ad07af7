import type { Catalog, PlanNode, ScanOperator } from '@planisphere/cascades';
import { demandOf } from '../graph/demand.js';
import type { TaskPlan } from '../graph/plan-tasks.js';
import type { Reads } from './scenario.js';

/** Of a column whose statistics give no width. Cells keep numbers as narrow as they can. */
const USUAL_WIDTH = 4;

/** Tells a task's tables, which a worker may have cached, from its inputs, which cross the network. */
export function readsOf({ fragments }: TaskPlan, catalog: Catalog): Reads[] {
  return fragments.map((fragment) => {
    const tables = new Map<string, number>();
    for (const node of fragment.nodes) {
      if (node.operator !== 'Scan') continue;
      const bytes = scannedBytes(node, catalog) / (node.distribution.kind === 'replicated' ? 1 : fragment.tasks);
      tables.set(node.table, Math.max(bytes, tables.get(node.table) ?? 0));
    }
    const nodes = fragment.nodes.filter(({ operator }) => operator !== 'Scan');
    return { inputs: demandOf({ ...fragment, nodes }, fragments).io, tables: Object.fromEntries(tables) };
  });
}

function scannedBytes({ table, reads, estimatedRows }: PlanNode & ScanOperator, catalog: Catalog): number {
  const { rows = estimatedRows, columns = {} } = catalog.statistics(table) ?? {};
  return rows * reads.reduce((width, { column }) => width + (columns[column.name]?.width ?? USUAL_WIDTH), 0);
}
