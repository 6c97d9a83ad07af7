import type { Catalog, Column, PlanNode } from '@planisphere/cascades';
import type { Fragment } from '@planisphere/runtime';
import type { Demand } from './task-graph.js';

/** A text is held as its place and length, and may be copied. */
const [NUMBER_BYTES, TEXT_BYTES] = [8, 32];
/** For each row of a hash table or a sort, beside its values. */
const INDEX_BYTES = 16;
/** Threads collect rows for themselves before the rows are put together. */
const COPIES = 2;

function widthOf(columns: readonly Column[]): number {
  return columns.reduce(
    (sum, { type }) => sum + (type.kind === 'text' || type.kind === 'bytea' ? TEXT_BYTES : NUMBER_BYTES),
    0,
  );
}

/** What a node's rows are expected to take. */
export function bytesOf({ estimatedRows, columns }: PlanNode, overhead = 0): number {
  return estimatedRows * (widthOf(columns) + overhead);
}

/** What a node keeps in memory, over all partitions. */
function heldBy(node: PlanNode, tasks: number): number {
  switch (node.operator) {
    case 'HashJoin':
    case 'MergeJoin':
    case 'RangeJoin':
    case 'NestedLoopJoin': {
      const [, build] = node.children;
      return bytesOf(build, INDEX_BYTES) * (build.distribution.kind === 'replicated' ? tasks : 1);
    }
    case 'HashAggregate':
    case 'StreamAggregate':
    case 'RecursiveUnion':
    case 'UnionAll':
      return bytesOf(node, INDEX_BYTES);
    case 'Sort':
    case 'Window':
    case 'HashWindow':
    case 'Share':
      return bytesOf(node.children[0], INDEX_BYTES);
    case 'Gather':
      return node.orderBy.length > 0 ? bytesOf(node, INDEX_BYTES) : 0;
    default:
      return 0;
  }
}

/** What each of a fragment's tasks is expected to need. A plan's costs are already those of its busiest partition. */
export function demandOf(
  { root, nodes, tasks, producers }: Fragment,
  fragments: readonly Fragment[],
  catalog?: Catalog,
): Demand {
  let [held, io, cost] = [bytesOf(root), 0, root.cost];
  for (const node of nodes) {
    const isCut = node.operator === 'Share' && fragments.some(({ feeds }) => feeds === node);
    if (!isCut) held += heldBy(node, tasks);
    if (isCut || (producers.has(node) && node.children.length > 0)) cost -= node.children[0].cost;
    if (node.operator === 'Scan') {
      io +=
        (catalog?.statistics(node.table)?.rows ?? node.estimatedRows) * widthOf(node.reads.map(({ column }) => column));
    } else if (producers.has(node)) io += bytesOf(node) * (node.operator === 'Broadcast' ? tasks : 1);
  }
  const share = (total: number): number => Math.min(Number.MAX_SAFE_INTEGER, Math.ceil(Math.max(0, total) / tasks));
  return { memory: share(COPIES * held), io: share(io), cost: Math.ceil(Math.max(0, cost)) };
}
