import type { Column, PlanNode } from '@planisphere/cascades';
import { nodesReadingRound } from '../operators/recursion.js';

export type ExchangeNode = Extract<PlanNode, { operator: 'Hash' | 'Broadcast' | 'Gather' }>;
export type ShareNode = Extract<PlanNode, { operator: 'Share' }>;

/** A part of a plan in which no row changes partition. Its tasks see each other's rows only in their outputs. */
export interface Fragment {
  readonly root: PlanNode;
  /** What it stores of each row. */
  readonly columns: readonly Column[];
  /** One for each partition, or only one if its rows are single or replicated. */
  readonly tasks: number;
  /** Where its output goes. The last fragment gives the result. */
  readonly feeds?: ExchangeNode | ShareNode;
  /** Its own nodes, parents first. The exchanges that it reads are among them. */
  readonly nodes: readonly PlanNode[];
  /** The fragment that each of its exchanges and shared scans reads, by its position. */
  readonly producers: ReadonlyMap<PlanNode, number>;
}

/** Cuts a plan at its exchanges and shares. Producers come before their consumers. */
export function cutPlan(root: PlanNode, columns: readonly Column[], partitions: number): Fragment[] {
  const fragments: Fragment[] = [];
  const shares = new Map<number, number>();
  const inRounds = new Set<PlanNode>();

  function cut(root: PlanNode, columns: readonly Column[], feeds?: Fragment['feeds']): number {
    const nodes: PlanNode[] = [];
    const producers = new Map<PlanNode, number>();
    const visit = (node: PlanNode): void => {
      nodes.push(node);
      const [first, second] = node.children;
      if (isExchange(node)) return void producers.set(node, cut(first, sentColumns(node), node));
      // A share that is computed anew in each round of a recursion stays in the recursion's task.
      if (node.operator === 'Share' && partitions > 1 && !inRounds.has(first)) {
        shares.set(node.id, cut(first, node.shared, node));
        return visit(second);
      }
      if (node.operator === 'RecursiveUnion') for (const part of nodesReadingRound(second, node.id)) inRounds.add(part);
      const share = node.operator === 'SharedScan' ? shares.get(node.id) : undefined;
      if (share !== undefined) producers.set(node, share);
      node.children.forEach(visit);
    };
    visit(root);
    const isSpread = root.distribution.kind === 'hashed' || root.distribution.kind === 'arbitrary';
    return fragments.push({ root, columns, tasks: isSpread ? partitions : 1, feeds, nodes, producers }) - 1;
  }

  cut(root, columns);
  return fragments;
}

function isExchange(node: PlanNode): node is ExchangeNode {
  return node.operator === 'Hash' || node.operator === 'Broadcast' || node.operator === 'Gather';
}

/** A merging gather needs its sort keys too. */
export function sentColumns(exchange: ExchangeNode): readonly Column[] {
  return exchange.operator === 'Gather' && exchange.orderBy.length > 0
    ? exchange.children[0].columns
    : exchange.columns;
}

/** Whether a consumer reads only the output of the task with its own partition. */
export function staysInPartition({ feeds, tasks }: Fragment): boolean {
  return feeds?.operator === 'Share' && tasks > 1;
}
