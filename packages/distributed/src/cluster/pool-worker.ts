import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { TaskOutcome } from '../worker/messages.js';
import { TaskHost, type TaskHostOptions } from '../worker/task-host.js';
import { endAbandonedWorkflows } from './abandoned-workflows.js';
import { FrontEnds, SILENCE_MS } from './front-ends.js';
import { findSecret } from './home.js';
import { poolQueue, workerName, workerQueue } from './names.js';
import { checkedPoolName, type PoolOptions } from './options.js';
import { type TaskOrder, unpackOrder, type WorkerActivities } from './protocol.js';
import { type Status, STATUS_REQUEST } from './status.js';
import { Temporal } from './temporal.js';

const MIN_MEMORY = 2 ** 20;
const HEARTBEAT_MS = 1000;
const [LOOK_AGAIN_MS, MAX_LOOKS] = [50, 200];
/** A task may quote a value of any length in its error, and Temporal limits what an activity returns. */
const MAX_MESSAGE_LENGTH = 10_000;

export interface WorkerOptions extends PoolOptions, Omit<TaskHostOptions, 'secret' | 'control'> {
  /** The tasks that it runs at once. By default one for each thread, and at least two, since tasks also wait. */
  readonly slots?: number | undefined;
  /** Gets a line for each thing that an operator would want to know. */
  readonly log?: ((line: string) => void) | undefined;
}

/** A member of a pool. It holds nothing but caches and task outputs, so it may be stopped or killed at any time. */
export class PoolWorker {
  readonly name: string;
  private readonly frontEnds = new FrontEnds(() => this.sweepIn(0));
  private sweep: NodeJS.Timeout | undefined;
  private isClosed = false;

  private constructor(
    private readonly options: WorkerOptions,
    readonly pool: string,
    private readonly temporal: Temporal,
    private readonly host: TaskHost,
  ) {
    this.name = workerName(host.address, randomBytes(4).toString('hex'));
  }

  static async start(options: WorkerOptions): Promise<PoolWorker> {
    const pool = checkedPoolName(options.pool);
    if (options.memoryLimit < MIN_MEMORY)
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `a worker needs a memory limit of at least 1 MB, and not ${options.memoryLimit} bytes`,
      );
    let worker: PoolWorker | undefined;
    const secret = await findSecret(options.secret);
    const host = await TaskHost.start({ ...options, secret, control: (message) => worker?.status(message) });
    try {
      worker = new PoolWorker(options, pool, await Temporal.connect(options), host);
      await worker.register();
      return worker;
    } catch (error) {
      await (worker ?? host).close();
      throw error;
    }
  }

  get address(): string {
    return this.host.address;
  }

  /** Fires, with the error as its reason, if Temporal turns it away for good. */
  get refused(): AbortSignal {
    return this.temporal.refused;
  }

  /** Takes no more tasks, and resolves when no query needs its tasks or their outputs, or when the signal fires. */
  async drain(signal: AbortSignal): Promise<void> {
    await this.frontEnds.drain(signal).catch(() => {});
  }

  /** Whatever it still runs or holds is made again elsewhere. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.sweep);
    // Front ends must see the worker go before they see its tasks stop, which would count as faults.
    await this.host.close();
    this.frontEnds.close();
    await this.temporal.close();
  }

  private get slots(): number {
    return this.options.slots ?? Math.max(2, this.options.threads);
  }

  private async register(): Promise<void> {
    const { name: identity, temporal } = this;
    const activities: WorkerActivities = { runTask: (order) => this.runTask(order) };
    const common = { identity, activities, maxHeartbeatThrottleInterval: HEARTBEAT_MS };
    await temporal.poll({ ...common, taskQueue: workerQueue(identity) });
    await temporal.poll({ ...common, taskQueue: poolQueue(this.pool), maxConcurrentActivityTaskPolls: 1 });
    await this.untilListed();
    this.sweepIn(SILENCE_MS);
  }

  /** It is ready when a front end that looks would find it. */
  private async untilListed(): Promise<void> {
    const { temporal, pool, name } = this;
    try {
      for (let looks = 1; !(await temporal.pollersOf(poolQueue(pool))).includes(name); looks++) {
        if (looks === MAX_LOOKS) throw new Error('it does not list this worker');
        await delay(LOOK_AGAIN_MS);
      }
    } catch (cause) {
      throw temporal.unreachable(cause);
    }
  }

  private async status(message: unknown): Promise<Status> {
    const state = await this.frontEnds.answer(STATUS_REQUEST.parse(message));
    return { name: this.name, state, slots: this.slots, memory: this.options.memoryLimit };
  }

  private async runTask(order: TaskOrder): Promise<TaskOutcome> {
    const context = this.temporal.sdk.activity.Context.current();
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      const outcome = await this.host.run(unpackOrder(order), context.cancellationSignal);
      if (outcome.kind === 'failed') this.options.log?.(`a task failed: ${outcome.message}`);
      return 'message' in outcome ? { ...outcome, message: outcome.message.slice(0, MAX_MESSAGE_LENGTH) } : outcome;
    } finally {
      clearInterval(heartbeat);
    }
  }

  private sweepIn(milliseconds: number): void {
    clearTimeout(this.sweep);
    if (!this.isClosed) this.sweep = setTimeout(() => void this.endAbandoned(), milliseconds);
  }

  private async endAbandoned(): Promise<void> {
    try {
      const ended = await endAbandonedWorkflows(this.temporal, this.pool, (frontEnd) => this.frontEnds.has(frontEnd));
      if (ended === 0) return;
      this.options.log?.(`workflows of dead front ends that were ended: ${ended}`);
    } catch {
      // Temporal is away, and the next sweep may find it back.
    }
    this.sweepIn(SILENCE_MS);
  }
}
