import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { WorkflowHandle } from '@temporalio/client';
import { WORKFLOW_TYPE } from './names.js';
import { WAKE_SIGNAL, type WorkflowInput } from './protocol.js';
import type { Temporal } from './temporal.js';

const RETRY_MS = 250;
/** A workflow that has been silent for this long is looked up. */
const SILENCE_MS = 2000;

/** Temporal came back without its database. */
export class WorkflowGone extends PlanisphereError {
  constructor(address: string) {
    super('UNAVAILABLE', `Temporal at ${address} has lost the query's workflow`);
  }
}

export interface WorkflowAddress {
  readonly workflowId: string;
  readonly taskQueue: string;
}

/** The front end's calls to one workflow. Each is repeated until it gets through or the link is closed. */
export class WorkflowLink {
  private readonly closing = new AbortController();
  readonly closed: Promise<unknown> = once(this.closing.signal, 'abort');
  private isStarted = false;
  private wakeIs: 'not wanted' | 'wanted' | 'sent' = 'not wanted';
  private heardAt = performance.now();
  private lastError: unknown;

  /** `onEnded` is told if the workflow ends by anything but the front end's advice. */
  constructor(
    private readonly temporal: Temporal,
    private readonly address: WorkflowAddress,
    private readonly onEnded: (error: PlanisphereError) => void,
  ) {}

  /** Why the workflow has not started, if Temporal has refused it or not answered. */
  get startError(): PlanisphereError | undefined {
    return this.isStarted || !this.lastError ? undefined : this.temporal.unreachable(this.lastError);
  }

  async run(input: WorkflowInput): Promise<void> {
    while (!this.closing.signal.aborted) {
      await (this.isStarted ? this.attend() : this.start(input)).catch((error: unknown) => this.fail(error));
      await setTimeout(RETRY_MS, undefined, this.closing).catch(() => {});
    }
  }

  /** The workflow has consulted the front end, and so needs no wake for what came before. */
  heard(): void {
    this.isStarted = true;
    this.wakeIs = 'not wanted';
    this.heardAt = performance.now();
  }

  wake(): void {
    if (this.wakeIs !== 'not wanted' || this.closing.signal.aborted) return;
    this.wakeIs = 'wanted';
    if (this.isStarted) this.signal().catch((error: unknown) => this.fail(error));
  }

  close(): void {
    this.closing.abort();
  }

  private async start(input: WorkflowInput): Promise<void> {
    await this.temporal.call(({ workflow }) =>
      workflow.start(WORKFLOW_TYPE, {
        ...this.address,
        args: [input],
        // The answer carries the first task, which saves a trip.
        requestEagerStart: true,
        // An earlier call may have got through without its answer.
        workflowIdConflictPolicy: 'USE_EXISTING',
        workflowTaskTimeout: '5 seconds',
      }),
    );
    this.isStarted = true;
  }

  private async attend(): Promise<void> {
    if (this.wakeIs === 'wanted') return this.signal();
    if (performance.now() - this.heardAt >= SILENCE_MS) await this.lookUp();
  }

  private async signal(): Promise<void> {
    this.wakeIs = 'sent';
    try {
      await this.withHandle((handle) => handle.signal(WAKE_SIGNAL));
    } catch (error) {
      if (this.wakeIs === 'sent') this.wakeIs = 'wanted';
      if (!(error instanceof this.temporal.sdk.client.WorkflowNotFoundError)) throw error;
      // A workflow that has ended is not found either.
      await this.lookUp();
    }
  }

  private async lookUp(): Promise<void> {
    const { name } = (await this.withHandle((handle) => handle.describe())).status;
    this.heardAt = performance.now();
    if (name === 'RUNNING' || name === 'CONTINUED_AS_NEW') return;
    const message = `the query's workflow, ${this.address.workflowId}, was ended in Temporal as ${name}`;
    this.end(new PlanisphereError(name === 'CANCELLED' || name === 'TERMINATED' ? 'CANCELLED' : 'INTERNAL', message));
  }

  private end(error: PlanisphereError): void {
    this.close();
    this.onEnded(error);
  }

  private withHandle<Result>(call: (handle: WorkflowHandle) => Promise<Result>): Promise<Result> {
    return this.temporal.call(({ workflow }) => call(workflow.getHandle(this.address.workflowId)));
  }

  private fail(error: unknown): void {
    this.lastError = error;
    const { sdk, address } = this.temporal;
    if (error instanceof sdk.client.WorkflowNotFoundError) this.end(new WorkflowGone(address));
  }
}
