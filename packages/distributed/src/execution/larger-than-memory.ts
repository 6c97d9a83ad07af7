import {
  type CostModel,
  costModelOf,
  type CostStep,
  type OptimizeOptions,
  type Plan,
  PlanisphereError,
  planNodes,
  spreadDistinct,
} from '@planisphere/cascades';
import { type Execution, isOutOfMemory } from '@planisphere/runtime';
import { planTasks, type TaskPlan } from '../graph/plan-tasks.js';
import type { EmbeddedQuery } from './embedded-query.js';
import { ResultTooLarge } from './result-too-large.js';
import { runInMemory } from './run-in-memory.js';
import type { TemporaryOptions } from './temporary-folder.js';

const MIN_PARTITIONS = 8;
/** Each pair of tasks across an exchange has a file. */
export const MAX_DISK_PARTITIONS = 256;
/** Each try on disk has this many times the partitions of the last, and trusts the estimates this much less. */
const [GROWTH, DOUBT, TRIES] = [4, 32, 3];
/** Nanoseconds for each byte that may not fit. It outweighs any other cost. */
const PENALTY = 1000;

const JOINS = new Set(['HashJoin', 'MergeJoin', 'RangeJoin', 'NestedLoopJoin']);
const GROUPINGS = new Set(['HashAggregate', 'StreamAggregate', 'Window', 'HashWindow']);

type Steering = Pick<OptimizeOptions, 'costModel' | 'rules'>;

/** Plans the statement anew, for tables whose rows are divided among so many partitions. */
export type Replan = (partitions: number, adjust: (given: Steering) => Steering) => Plan;

export interface DiskOptions extends TemporaryOptions {
  /** If set, the query runs on disk at once, with at least this many partitions. */
  readonly diskPartitions?: number | undefined;
  /** Without it, the plan runs on disk as it is. */
  readonly replan?: Replan | undefined;
}

export interface EmbeddedExecution extends Execution {
  /** The plan that ran in the end. */
  readonly plan: Plan;
  readonly onDisk: boolean;
}

/** Keeps the optimizer from giving one task more than so many bytes to hold, by a broadcast or a gather. */
function holdingAtMost(bytes: number, model: CostModel): CostModel {
  const excess: CostModel = (step) => {
    const { operator, inputs, output } = step;
    const isJoin = JOINS.has(operator);
    if (!isJoin && !GROUPINGS.has(operator)) return 0;
    const [{ rows, width }, share] = isJoin ? [inputs[1], step.inputShare(1)] : [output, step.outputShare];
    return PENALTY * Math.max(0, rows * share * (width + 16) - bytes);
  };
  const { fixedCost } = model;
  return Object.assign((step: CostStep) => model(step) + excess(step), {
    fixedCost: fixedCost && ((step: CostStep) => fixedCost(step) + excess(step)),
  });
}

function firstPartitions({ graph }: TaskPlan, roomBytes: number): number {
  const needed = Math.max(...graph.templates.map(({ tasks, demand }) => tasks * demand.memory));
  return Math.max(MIN_PARTITIONS, 2 ** Math.ceil(Math.log2((GROWTH * needed) / roomBytes)));
}

/** Plans of one shape divide their rows alike, and so need the same memory. */
function shapeOf({ root, partitions }: Plan): string {
  const nodes = planNodes(root).map((node) => (node.operator === 'Scan' ? node.table : node.operator));
  return `${partitions} ${nodes.join()}`;
}

function taskTooLarge(cause: PlanisphereError, { partitions }: Plan): PlanisphereError {
  const where = `That was one task of the query on disk, as ${partitions} partitions`;
  const why = 'a task holds all rows of one join key, group or window partition';
  return new PlanisphereError('OUT_OF_MEMORY', `${cause.message}. ${where}; ${why}`, { cause });
}

/** Whether a plan that failed so might succeed as smaller tasks. A recursion keeps all of its rounds in one task. */
export function mayFitAsSmallerTasks(error: unknown, { root }: Plan): boolean {
  return isOutOfMemory(error) && planNodes(root).every(({ operator }) => operator !== 'RecursiveUnion');
}

/**
 * Runs a query in memory. If it does not fit, it runs again as more and smaller tasks, whose outputs are files. Once
 * rows have been delivered it cannot.
 */
export async function runEmbedded(query: EmbeddedQuery, options: DiskOptions): Promise<EmbeddedExecution> {
  const { plan } = query.tasks;
  if (options.diskPartitions) return runLargerThanMemory(query, options);
  const { deliver } = query;
  let hasDelivered = false;
  const noting: EmbeddedQuery['deliver'] =
    deliver &&
    ((batch) => {
      hasDelivered = true;
      return deliver(batch);
    });
  try {
    const { batches, profile } = await runInMemory(noting ? { ...query, deliver: noting } : query);
    return { batches, profile, plan, onDisk: false };
  } catch (error) {
    if (!mayFitAsSmallerTasks(error, plan) || hasDelivered || options.tempLimit === 0) throw error;
    return runLargerThanMemory(query, options);
  }
}

async function runLargerThanMemory(query: EmbeddedQuery, options: DiskOptions): Promise<EmbeddedExecution> {
  const { runOnDisk } = await import('./run-on-disk.js');
  const { limit } = query.account ?? query.runtime.memory;
  return runAsSmallerTasks(query.tasks, limit, options, async (plan) => {
    const execution = await runOnDisk({ ...query, tasks: planTasks(plan, { streamed: true }) }, options);
    return { ...execution, plan, onDisk: true };
  });
}

/** Plans a query for more and more partitions, until `run` finds that each task fits in `limit` bytes. */
export async function runAsSmallerTasks<Result>(
  tasks: TaskPlan,
  limit: number,
  { replan, diskPartitions }: Pick<DiskOptions, 'replan' | 'diskPartitions'>,
  run: (plan: Plan) => Promise<Result>,
): Promise<Result> {
  const stored = tasks.plan.partitions;
  const first = diskPartitions || firstPartitions(tasks, limit);
  const tried = new Set<string>();
  let failure: PlanisphereError | undefined;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const wanted = Math.min(MAX_DISK_PARTITIONS, first * GROWTH ** attempt);
    const heldBytes = limit / (2 * GROWTH * DOUBT ** attempt);
    const adjust = ({ costModel, rules = [] }: Steering): Steering => ({
      costModel: holdingAtMost(heldBytes, costModelOf(costModel)),
      rules: [...rules, spreadDistinct],
    });
    const plan = replan?.(stored * Math.ceil(wanted / stored), adjust) ?? tasks.plan;
    if (tried.has(shapeOf(plan))) continue;
    tried.add(shapeOf(plan));
    try {
      return await run(plan);
    } catch (error) {
      if (!isOutOfMemory(error) || error instanceof ResultTooLarge) throw error;
      failure = taskTooLarge(error, plan);
    }
  }
  throw failure;
}
