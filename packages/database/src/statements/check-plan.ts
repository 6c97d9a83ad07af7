import {
  type Catalog,
  type Plan,
  PlanisphereError,
  type PlanNode,
  planNodes,
  ROW_ID,
  sameType,
  type TableDefinition,
} from '@planisphere/cascades';

type ScanNode = Extract<PlanNode, { readonly operator: 'Scan' }>;

function liesAsPlanned({ distribution, reads }: ScanNode, { distribution: actual }: TableDefinition): boolean {
  if (distribution.kind !== 'hashed') return (distribution.kind === 'replicated') === (actual.kind === 'replicated');
  const positions = distribution.columns.map(({ id }) => reads.find(({ column }) => column.id === id)?.position);
  return (
    actual.kind === 'hashed' &&
    positions.length === actual.columns.length &&
    positions.every((position, i) => position === undefined || position === actual.columns[i])
  );
}

/** What about its table no longer holds, if anything. */
function staleness(scan: ScanNode, catalog: Catalog, partitions: number): string | undefined {
  const table = catalog.table(scan.table);
  if (table?.name !== scan.table) return 'does not exist';
  const hasColumns = scan.reads.every(
    ({ column, position }) =>
      position === ROW_ID || (position < table.columns.length && sameType(column.type, table.columns[position].type)),
  );
  if (!hasColumns) return 'has other columns';
  if (partitions > 1 && !liesAsPlanned(scan, table)) return 'is distributed in another way';
  if (JSON.stringify(scan.partitioning) !== JSON.stringify(table.partitioning)) return 'has other partitions';
  const { rows, columns } = catalog.statistics(table.name) ?? {};
  const unsorted = scan.sortedOn
    ?.map((position) => table.columns[position]?.name)
    .find((name) => !columns?.[name]?.sorted);
  return unsorted === undefined || rows === 0 ? undefined : `is not stored in the order of "${unsorted}"`;
}

/** The optimizer can plan for engines with indexes and operators of their own. */
export function checkRunnable({ root }: Plan): void {
  const foreign = planNodes(root).find((node) => node.operator === 'Custom' || 'indexConditions' in node);
  if (!foreign) return;
  const name = foreign.operator === 'Custom' ? foreign.name : foreign.operator;
  throw new PlanisphereError(
    'UNSUPPORTED',
    `the database can explain a plan with the operator ${name}, but not run it`,
  );
}

/** A plan may have been made long ago or elsewhere. Throws unless the tables are still as it expects them. */
export function checkPlan(plan: Plan, catalog: Catalog, partitions: number): void {
  if (!plan?.root || !plan.outputs) {
    throw new PlanisphereError('INVALID_ARGUMENT', 'expected a plan, as explain and optimize give');
  }
  if (plan.partitions !== partitions) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `the plan is for ${plan.partitions} partitions, but the database has ${partitions}`,
    );
  }
  const nodes = new Set([plan.root]);
  for (const node of nodes) {
    for (const child of node.children) nodes.add(child);
    if (node.operator !== 'Scan') continue;
    const fault = staleness(node, catalog, partitions);
    if (fault)
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `the plan does not fit the database: table "${node.table}" ${fault}`,
      );
  }
}
