import type { TaskGraph } from '../graph/task-graph.js';
import { wholeAmount } from './capacity.js';

/** Each policy ranks a query's templates. A lower rank goes first, until ageing makes up the difference. */
export const POLICIES = {
  /** In the order that tasks became ready. */
  fifo: ({ templates }) => templates.map(() => 0),
  /** The cheapest first: one rank for each doubling of cost. */
  demand: ({ templates }) => templates.map(({ demand }) => Math.log2(1 + wholeAmount(demand.cost))),
  /** The closest to its query's result first: one rank for each exchange on the way. */
  root: distancesToRoot,
} satisfies Record<string, (graph: TaskGraph) => number[]>;

export type Policy = keyof typeof POLICIES;

/** The order in which ready tasks start. */
export interface Ordering {
  readonly policy: Policy;
  /**
   * The milliseconds of waiting that are worth one rank. A task that has waited so long and does not fit also keeps
   * later ones from the room that it needs. With Infinity a task can starve.
   */
  readonly ageing: number;
}

export const DEFAULT_ORDERING: Ordering = { policy: 'root', ageing: 1000 };

function distancesToRoot({ templates }: TaskGraph): number[] {
  const distances = templates.map(() => 0);
  for (let consumer = templates.length - 1; consumer > 0; consumer--) {
    for (const { template } of templates[consumer].inputs) {
      distances[template] = Math.max(distances[template], distances[consumer] + 1);
    }
  }
  return distances;
}
