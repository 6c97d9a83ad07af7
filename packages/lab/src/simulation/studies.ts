import { MAX_PARTITIONS } from '@planisphere/cascades';
import { PlanisphereError } from '@planisphere/database';
import {
  countRecoveries,
  DEFAULT_ORDERING,
  loadSimulator,
  type Policy,
  type SimulatedQuery,
  type Simulation,
  type Spent,
  sumOf,
  totalOf,
} from '@planisphere/distributed';
import { QUERY_NUMBERS } from '@planisphere/tpch';
import { figure } from '../html/page.js';
import { randomShare } from '../measurement/digest.js';
import type { NamedLog } from '../timeline/spans.js';
import { MAX_WORKERS, type SimulationOptions, type SimulationSettings, simulationSettings } from './settings.js';
import { type TpchPlanner, tpchPlanner } from './tpch-graphs.js';

/** The figures of one simulated run. */
export interface SimulatedRun {
  readonly policy: Policy;
  readonly workers: number;
  readonly partitions: number;
  readonly tasks: number;
  /** Of the queries that succeeded, ascending. */
  readonly latenciesMs: readonly number[];
  readonly failedQueries: number;
  readonly makespanMs: number;
  readonly longestWaitMs: number;
  /** The time that all workers spent reading and computing. */
  readonly busyMs: number;
  readonly deaths: number;
  readonly retries: number;
  readonly reruns: number;
  /** Along the critical paths of all its queries. */
  readonly spent: Spent;
}

/** Runs of one workload that differ in their policy, or in their workers. */
export interface Study {
  readonly of: 'policies' | 'scaling';
  readonly settings: SimulationSettings;
  readonly runs: readonly SimulatedRun[];
  /** Those of the last run. */
  readonly logs: readonly NamedLog[];
}

/** Gets what is about to be simulated, and the share of the study that is done. */
export type StudyProgress = (stage: string, share: number) => void;

/** The logs of a run of this many take about 1 GB. */
const MAX_TASKS = 1_000_000;
const CLUSTER_SIZES = [1, 3, 10, 30, 100, 300];

/** Simulates the same queries and failures under each policy. */
export async function comparePolicies(options: SimulationOptions = {}, onProgress?: StudyProgress): Promise<Study> {
  const settings = simulationSettings(options);
  const variants = settings.policies.map((policy) => ({ policy, workers: settings.workers }));
  return { of: 'policies', settings, ...(await runVariants(settings, variants, onProgress)) };
}

/** Simulates the same queries on more and more workers, by default one query at a time. */
export async function simulateScaling(options: SimulationOptions = {}, onProgress?: StudyProgress): Promise<Study> {
  const settings = simulationSettings(options, {
    scaleFactor: 1000,
    workers: MAX_WORKERS,
    clients: 1,
    count: 2 * (options.queries ?? QUERY_NUMBERS).length,
    policies: [DEFAULT_ORDERING.policy],
  });
  const sizes = [...CLUSTER_SIZES.filter((size) => size < settings.workers), settings.workers];
  const variants = sizes.map((workers) => ({ policy: settings.policies[0], workers }));
  return { of: 'scaling', settings, ...(await runVariants(settings, variants, onProgress)) };
}

async function runVariants(
  settings: SimulationSettings,
  variants: readonly { policy: Policy; workers: number }[],
  onProgress: StudyProgress | undefined,
): Promise<Pick<Study, 'runs' | 'logs'>> {
  onProgress?.('planning', 0);
  const [{ simulate }, plan] = await Promise.all([loadSimulator(), tpchPlanner(settings.scaleFactor)]);
  const workloads = variants.map((variant) => {
    const { partitions = Math.min(MAX_PARTITIONS, (variant.workers + settings.joins) * settings.slots) } = settings;
    const queries = drawQueries(settings, plan, partitions);
    return { ...variant, partitions, queries, tasks: countTasks(queries) };
  });
  let logs: NamedLog[] = [];
  const runs = workloads.map(({ queries, ...workload }, index) => {
    onProgress?.(`${workload.policy} on ${workload.workers}`, index / workloads.length);
    logs = [];
    const simulation = simulate({ ...settings, ...workload, queries });
    logs = simulation.queries.map(({ name, log }, position) => ({ name: `${position + 1}: ${name}`, log }));
    return { ...workload, ...figuresOf(simulation) };
  });
  return { runs, logs };
}

/** Goes through all the queries again and again, each time in another order. */
function drawQueries(
  { queries, count, seed }: SimulationSettings,
  plan: TpchPlanner,
  partitions: number,
): SimulatedQuery[] {
  const planned = queries.map((number) => plan(number, partitions));
  const rounds = Array.from({ length: Math.ceil(count / planned.length) }, (_, round) => {
    const turns = planned.map((query) => ({ query, turn: randomShare(seed, round, query.name) }));
    return turns.sort((left, right) => left.turn - right.turn).map(({ query }) => query);
  });
  return rounds.flat().slice(0, count);
}

function countTasks(queries: readonly SimulatedQuery[]): number {
  const tasks = queries.flatMap(({ graph }) => graph.templates).reduce((sum, template) => sum + template.tasks, 0);
  if (tasks <= MAX_TASKS) return tasks;
  const message = `These queries have ${figure(tasks)} tasks, and at most ${figure(MAX_TASKS)} can be simulated. Use fewer queries or partitions`;
  throw new PlanisphereError('LIMIT_EXCEEDED', message);
}

function figuresOf({
  queries,
  makespanMs,
  deaths,
}: Simulation): Omit<SimulatedRun, 'policy' | 'workers' | 'partitions' | 'tasks'> {
  const latenciesMs = queries.filter(({ succeeded }) => succeeded).map(({ spent }) => totalOf(spent));
  const recoveries = queries.map(({ log }) => countRecoveries(log));
  return {
    latenciesMs: latenciesMs.sort((left, right) => left - right),
    failedQueries: queries.length - latenciesMs.length,
    makespanMs,
    longestWaitMs: Math.max(...queries.map(({ longestWaitMs }) => longestWaitMs)),
    busyMs: queries.reduce((sum, { busyMs }) => sum + busyMs, 0),
    deaths,
    retries: recoveries.reduce((sum, { retries }) => sum + retries, 0),
    reruns: recoveries.reduce((sum, { reruns }) => sum + reruns, 0),
    spent: queries.map(({ spent }) => spent).reduce(sumOf),
  };
}
