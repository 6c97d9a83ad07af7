import {
  type AggregateCall,
  type Catalog,
  isFloatType,
  isVolatile,
  type Plan,
  type PlanNode,
  scalarsRead,
} from '@planisphere/cascades';
import { cutPlan, type Fragment, staysInPartition } from '@planisphere/runtime';
import { demandOf } from './demand.js';
import type { TaskGraph, Template } from './task-graph.js';

/** A plan as tasks. Each template of the graph runs the fragment at its position. */
export interface TaskPlan {
  readonly plan: Plan;
  readonly graph: TaskGraph;
  readonly fragments: readonly Fragment[];
}

interface TaskOptions {
  /** Leaves a result that is in no order with the tasks that make it, since gathering it would only store it all first. */
  readonly streamed?: boolean;
  /** Tells how many rows the scans read. Without it, only those that they keep are counted. */
  readonly catalog?: Catalog;
}

const ORDER_BLIND = new Set(['count', 'sum', 'avg', 'min', 'max', 'bool_and', 'bool_or']);

function isOrderBlind({ name, column }: AggregateCall): boolean {
  return ORDER_BLIND.has(name) && !isFloatType(column.type);
}

/** Whether chance, or the order in which threads finish, may change a node's rows. */
function varies(node: PlanNode): boolean {
  if (['Limit', 'TopN', 'Window', 'HashWindow'].includes(node.operator)) return true;
  if ('aggregates' in node && !node.aggregates.every(isOrderBlind)) return true;
  return (node.operator === 'Values' ? node.rows.flat() : scalarsRead(node)).some(isVolatile);
}

function templateOf(fragment: Fragment, fragments: readonly Fragment[], catalog: Catalog | undefined): Template {
  const { tasks, nodes, producers, feeds } = fragment;
  return {
    tasks,
    inputs: [...new Set(producers.values())].map((template) => ({
      template,
      from: staysInPartition(fragments[template]) ? 'same' : 'all',
    })),
    demand: demandOf(fragment, fragments, catalog),
    tables: [...new Set(nodes.flatMap((node) => (node.operator === 'Scan' ? node.table : [])))],
    varies: feeds !== undefined && nodes.some(varies),
  };
}

/** Gives the same tasks in every process. The result is the output of the last template, which has one task. */
export function planTasks(plan: Plan, { streamed, catalog }: TaskOptions = {}): TaskPlan {
  const { root, outputs, partitions } = plan;
  const skipsGather = streamed && root.operator === 'Gather' && root.orderBy.length === 0;
  const fragments = cutPlan(
    skipsGather ? root.children[0] : root,
    outputs.map(({ column }) => column),
    partitions,
  );
  return {
    plan,
    fragments,
    graph: { templates: fragments.map((fragment) => templateOf(fragment, fragments, catalog)) },
  };
}
