import { type Database, type Plan, PlanisphereError } from '@planisphere/database';

/** Why a query gave no answer. */
export type Failure = 'timeout' | 'out of memory';

/** What the work gives, unless it runs out of time or memory. */
export async function withinLimits<Value>(
  timeoutMs: number,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | Failure> {
  try {
    return await work(AbortSignal.timeout(timeoutMs));
  } catch (error) {
    if (error instanceof PlanisphereError && error.code === 'CANCELLED') return 'timeout';
    if (error instanceof PlanisphereError && error.code === 'OUT_OF_MEMORY') return 'out of memory';
    throw error;
  }
}

/** The milliseconds that work takes: by the clock, or by the processor if other programs kept it waiting. */
async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  await work();
  const elapsedMs = performance.now() - start;
  const { user, system } = process.cpuUsage(usage);
  // Some systems count processor time in ticks, which can miss short work altogether.
  return Math.min(elapsedMs, (user + system) / 1000 || elapsedMs);
}

export interface Timing {
  readonly runs: number;
  readonly timeoutMs: number;
}

/** The least of a plan's times in milliseconds, which leaves out the compilation of its pipelines. */
export async function timePlan(db: Database, plan: Plan, { runs, timeoutMs }: Timing): Promise<number | Failure> {
  let leastMs = Infinity;
  for (let run = 0; run < runs; run++) {
    const outcome = await withinLimits(timeoutMs, (signal) => timeOf(() => db.run(plan, { signal })));
    if (typeof outcome === 'string') return run === 0 ? outcome : leastMs;
    leastMs = Math.min(leastMs, outcome);
  }
  return leastMs;
}

/** For ranking: a plan that did not finish is slower than all that did. */
export function rankedMs(time: number | Failure): number {
  return typeof time === 'number' ? time : Infinity;
}
