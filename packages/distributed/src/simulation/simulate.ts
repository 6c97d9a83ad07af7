import type { ScheduledQuery } from '../scheduling/workload-graph.js';
import type { TransitionLog } from '../state/transition-log.js';
import type { Spent } from './critical-path.js';
import type { Scenario } from './scenario.js';
import { SimulatedCluster } from './simulated-cluster.js';
import { SimulatedRun } from './simulated-run.js';

export interface SimulatedOutcome {
  readonly name: string;
  readonly succeeded: boolean;
  /** Along its critical path, so that these add up to its latency. */
  readonly spent: Spent;
  /** The longest that one of its ready tasks waited for a worker. */
  readonly longestWaitMs: number;
  /** The time that workers spent reading and computing for it. */
  readonly busyMs: number;
  readonly log: TransitionLog;
}

export interface Simulation {
  /** In the order that they were sent. */
  readonly queries: readonly SimulatedOutcome[];
  readonly makespanMs: number;
  readonly deaths: number;
}

/** Runs the real state machine and scheduler on a virtual clock. The same scenario gives the same result. */
export function simulate(scenario: Scenario): Simulation {
  const cluster = new SimulatedCluster(scenario);
  const { clock, scheduler } = cluster;
  const runs = new Map<ScheduledQuery, SimulatedRun>();
  let ended = 0;

  function sendNext(): void {
    const query = scenario.queries.at(runs.size);
    if (!query) return;
    const run = new SimulatedRun(query, cluster, () => {
      ended++;
      sendNext();
    });
    runs.set(run.scheduled, run);
  }

  for (let client = 0; client < scenario.clients; client++) sendNext();
  do {
    for (const { request, worker } of scheduler.schedule(clock.now)) {
      runs.get(request.stage.query)?.place(request, worker.spec.id);
    }
  } while (ended < runs.size && clock.advance());
  return { queries: Array.from(runs.values(), outcomeOf), makespanMs: clock.now, deaths: cluster.deaths };
}

function outcomeOf({ query, machine, path, longestWaitMs, busyMs }: SimulatedRun): SimulatedOutcome {
  const succeeded = machine.outcome?.kind === 'succeeded';
  return { name: query.name, succeeded, spent: path.spent, longestWaitMs, busyMs, log: machine.log };
}
