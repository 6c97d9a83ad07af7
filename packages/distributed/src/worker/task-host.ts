import { tmpdir } from 'node:os';
import { Runtime, type RuntimeOptions } from '@planisphere/runtime';
import { loadSharedStore, type QueryWatch } from '@planisphere/storage';
import { ExchangeClient } from '../exchange/exchange-client.js';
import { ExchangeServer, type ListenOptions, type Served } from '../exchange/exchange-server.js';
import { Signer } from '../exchange/secret.js';
import { sweepTemporaryFolders, TemporaryFolder, type TemporaryOptions } from '../execution/temporary-folder.js';
import { bytesOf, HeldQuery } from './held-query.js';
import type { QueryReference, TaskMessage, TaskOutcome } from './messages.js';
import { outcomeOfError } from './outcomes.js';
import { checkMessage } from './signed-messages.js';
import { TaskRunner } from './task-runner.js';

const DEFAULT_WATCH_MS = 2000;

export interface TaskHostOptions extends RuntimeOptions, ListenOptions {
  readonly secret: string;
  /** Where outputs are kept. The system's temporary folder by default. */
  readonly tempFolder?: string | undefined;
  /** The most bytes of one query's outputs. */
  readonly tempLimit?: number | undefined;
  /** False refuses external tables. */
  readonly fileAccess?: boolean | undefined;
  readonly control?: Served['control'] | undefined;
  /** How long a silent peer is waited for. */
  readonly patienceMs?: number | undefined;
  /** How often it looks whether its queries are over, and how long a front end may go without renewing its lease. */
  readonly watchMs?: number | undefined;
  readonly expiryMs?: number | undefined;
}

interface HostParts {
  readonly signer: Signer;
  readonly server: ExchangeServer;
  readonly client: ExchangeClient;
  readonly runtime: Runtime;
  readonly runner: TaskRunner;
  readonly queries: Map<string, HeldQuery>;
  readonly temporary: TemporaryOptions;
  watchOf(location: string): QueryWatch;
}

/** A worker without its control plane: it runs the tasks that it is given, and serves their outputs until their query ends. */
export class TaskHost {
  private readonly timer: NodeJS.Timeout;
  private isTidying = false;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly parts: HostParts,
    watchMs: number,
  ) {
    this.timer = setInterval(() => void this.tidy(), watchMs).unref();
  }

  static async start(options: TaskHostOptions): Promise<TaskHost> {
    const { tls, patienceMs, tempFolder = tmpdir(), tempLimit, fileAccess = true, control = () => null } = options;
    const signer = new Signer(options.secret);
    const { QueryWatch, SharedTables } = await loadSharedStore();
    await sweepTemporaryFolders(tempFolder);
    // A worker that could keep no output must not join a pool.
    await (await TemporaryFolder.create({ tempFolder })).remove();
    const queries = new Map<string, HeldQuery>();
    const part: Served['part'] = ({ query, partition }, output) => queries.get(query)?.part(output, partition);
    const server = await ExchangeServer.listen(signer, { part, control, drop: (query) => host.drop(query) }, options);
    const client = new ExchangeClient({ signer, ca: tls?.ca, patienceMs });
    const runtime = new Runtime(options);
    const self = { address: server.address, part };
    const runner = new TaskRunner(runtime, new SharedTables(runtime, fileAccess), { client, self });
    const watchOf = (location: string): QueryWatch => new QueryWatch(location, options.expiryMs);
    const parts = { signer, server, client, runtime, runner, queries, temporary: { tempFolder, tempLimit }, watchOf };
    const host: TaskHost = new TaskHost(parts, options.watchMs ?? DEFAULT_WATCH_MS);
    return host;
  }

  get address(): string {
    return this.parts.server.address;
  }

  /** Never rejects. It trusts nothing about the message. */
  async run(received: TaskMessage, signal?: AbortSignal): Promise<TaskOutcome> {
    const { signer, runner, runtime } = this.parts;
    try {
      if (this.closing) throw new Error('the worker has stopped');
      const message = checkMessage(received, signer);
      const { parts, counts, peakBytes } = await this.hold(message.query).run(message, signal, (query, signal) =>
        runner.run(query, message, signal),
      );
      if (!this.closing) runtime.prepare();
      const output = { task: message.task, attempt: message.attempt, address: this.address };
      return { kind: 'succeeded', output, outputBytes: bytesOf(parts), counts, peakBytes };
    } catch (error) {
      return outcomeOfError(error);
    }
  }

  /** Stops a query's tasks, and removes its outputs. */
  async drop(id: string): Promise<void> {
    const { queries } = this.parts;
    const query = queries.get(id);
    try {
      await query?.drop();
    } finally {
      if (queries.get(id) === query) queries.delete(id);
    }
  }

  /** Cancels what is running, and removes all outputs. */
  close(): Promise<void> {
    const { server, client, runtime, queries } = this.parts;
    const stop = async (): Promise<void> => {
      clearInterval(this.timer);
      await Promise.allSettled([server.close(), ...[...queries.keys()].map((id) => this.drop(id))]);
      client.close();
      await runtime.close();
    };
    return (this.closing ??= stop());
  }

  private hold(reference: QueryReference): HeldQuery {
    const { queries, temporary, watchOf } = this.parts;
    const query = queries.get(reference.id) ?? new HeldQuery(reference, temporary, watchOf(reference.location));
    queries.set(reference.id, query);
    return query;
  }

  /** Drops the queries that ended without a word, and what dead workers of this machine have left. */
  private async tidy(): Promise<void> {
    if (this.isTidying) return;
    this.isTidying = true;
    await Promise.allSettled(
      [...this.parts.queries].map(async ([id, { watch }]) => (await watch.isOver()) && this.drop(id)),
    );
    await sweepTemporaryFolders(this.parts.temporary.tempFolder);
    this.isTidying = false;
  }
}
