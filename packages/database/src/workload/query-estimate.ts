import type { TaskPlan } from '@planisphere/distributed';

/** In the cost model's nanoseconds. */
const MAX_BRIEF_COST = 20e6;
/** Any pipeline's tables and scratch space. */
const BASE_BYTES = 2 ** 18;
const KEY_LENGTH = 2048;

/** What the optimizer expects of a query. */
export interface QueryEstimate {
  /** The same for each run of a statement. */
  readonly key: string;
  readonly cost: number;
  readonly memory: number;
  readonly io: number;
  readonly isBrief: boolean;
}

/** A plan that came without its text is known by its cost. */
export function estimateOf({ plan, graph }: TaskPlan, sql: string): QueryEstimate {
  const { cost } = plan.root;
  let [memory, io] = [BASE_BYTES, 0];
  for (const { tasks, demand } of graph.templates) {
    memory += tasks * demand.memory;
    io += tasks * demand.io;
  }
  const key = `${sql.length || cost} ${sql.slice(0, KEY_LENGTH)}`;
  return { key, cost, memory, io, isBrief: cost <= MAX_BRIEF_COST };
}
