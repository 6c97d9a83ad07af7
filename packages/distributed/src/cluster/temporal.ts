import { debuglog } from 'node:util';
import { PlanisphereError } from '@planisphere/cascades';
import type { Client } from '@temporalio/client';
import type * as WorkerSdk from '@temporalio/worker';
import { DEFAULT_TEMPORAL, type PoolOptions } from './options.js';

const PACKAGES = ['activity', 'client', 'worker', 'workflow'].map((name) => `@temporalio/${name}`);
const debug = debuglog('planisphere');
const CALL_MS = 5000;
const [GRPC_NOT_FOUND, ACTIVITY_QUEUE] = [5, 2];

interface Sdk {
  readonly activity: typeof import('@temporalio/activity');
  readonly client: typeof import('@temporalio/client');
  readonly worker: typeof WorkerSdk;
}

export async function loadSdk(): Promise<Sdk> {
  const [activity, client, worker] = await Promise.all([
    import('@temporalio/activity'),
    import('@temporalio/client'),
    import('@temporalio/worker'),
  ]).catch((cause: unknown) => {
    const message = `cluster mode needs Temporal's SDK: npm install ${PACKAGES.join(' ')}`;
    throw new PlanisphereError('UNSUPPORTED', message, { cause });
  });
  return { activity, client, worker };
}

/** By default the SDK takes over the process's signals, and logs each retry. It runs until its last connection closes. */
function startSdk({ worker }: Sdk): void {
  try {
    worker.Runtime.install({
      shutdownSignals: [],
      logger: new worker.DefaultLogger('INFO', ({ level, message, meta }) => debug('%s %s %o', level, message, meta)),
      telemetryOptions: { logging: { forward: {} } },
    });
  } catch (error) {
    // It is running already, perhaps as a program that uses Temporal itself has set it up.
    if (!(error instanceof worker.IllegalStateError)) throw error;
  }
}

function tlsOf({ temporalTls: tls }: PoolOptions): WorkerSdk.TLSConfig | boolean | null {
  if (typeof tls !== 'object') return tls ?? null;
  const { ca, cert, key } = tls;
  if (!cert !== !key) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      'a client of Temporal needs both a certificate and a key, or neither',
    );
  }
  return {
    ...(ca && { serverRootCACertificate: Buffer.from(ca) }),
    ...(cert && key && { clientCertPair: { crt: Buffer.from(cert), key: Buffer.from(key) } }),
  };
}

/** The SDK's messages are nested dumps of Rust values, with the cause in the last text that they quote. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return reasonOf(error.cause);
  return [...error.message.matchAll(/(?:message|error): "([^"]+)"/g)].at(-1)?.[1] ?? error.message;
}

/** The SDK retries a call for longer than anyone wants to wait for an error. */
function inTime<Result>(call: Promise<Result>, milliseconds = CALL_MS): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${milliseconds / 1000} s`)), milliseconds);
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function unreachable(address: string, cause: unknown): PlanisphereError {
  const advice = 'check the address, or start a server with "planisphere cluster up"';
  return new PlanisphereError(
    'UNAVAILABLE',
    `Temporal at ${address} cannot be reached (${reasonOf(cause)}); ${advice}`,
    {
      cause,
    },
  );
}

/** A connection to one namespace of a Temporal server. It outlives a restart of the server. */
export class Temporal {
  private readonly pollers = new Map<WorkerSdk.Worker, Promise<void>>();
  private readonly refusal = new AbortController();
  /** Fires, with the error as its reason, if the server turns a poller away for good, as when its key is revoked. */
  readonly refused = this.refusal.signal;

  private constructor(
    readonly sdk: Sdk,
    readonly address: string,
    private readonly connection: WorkerSdk.NativeConnection,
    private readonly client: Client,
  ) {}

  static async connect(options: PoolOptions): Promise<Temporal> {
    const { temporal: address = DEFAULT_TEMPORAL, namespace = 'default' } = options;
    if (!/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i.test(address)) {
      const message = `Temporal's address must be like ${DEFAULT_TEMPORAL}, but is ${JSON.stringify(address)}`;
      throw new PlanisphereError('INVALID_ARGUMENT', message);
    }
    const sdk = await loadSdk();
    const apiKey = options.apiKey ?? process.env.TEMPORAL_API_KEY;
    const tls = tlsOf(options);
    startSdk(sdk);
    const connecting = sdk.worker.NativeConnection.connect({
      address,
      ...(tls !== null && { tls }),
      ...(apiKey && { apiKey }),
    });
    const connection = await inTime(connecting).catch((cause: unknown) => {
      connecting.then((late) => late.close()).catch(() => {});
      throw unreachable(address, cause);
    });
    const temporal = new Temporal(sdk, address, connection, new sdk.client.Client({ connection, namespace }));
    try {
      await temporal.call(({ workflowService }) => workflowService.describeNamespace({ namespace }));
      return temporal;
    } catch (cause) {
      await temporal.close();
      if ((cause as { code?: unknown }).code !== GRPC_NOT_FOUND) throw temporal.unreachable(cause);
      throw new PlanisphereError('INVALID_ARGUMENT', `Temporal at ${address} has no namespace "${namespace}"`);
    }
  }

  call<Result>(request: (client: Client) => Promise<Result>, milliseconds = CALL_MS): Promise<Result> {
    const answer = this.client.withDeadline(Date.now() + milliseconds, () => request(this.client));
    return inTime(answer, milliseconds);
  }

  unreachable(cause: unknown): PlanisphereError {
    return unreachable(this.address, cause);
  }

  /** The identities of those who have asked a queue for activities in the last five minutes, dead or alive. */
  pollersOf(name: string): Promise<string[]> {
    return this.call(async ({ workflowService, options: { namespace } }) => {
      // A queue is spread over partitions, and each knows only its own pollers.
      const listed = await workflowService.listTaskQueuePartitions({ namespace, taskQueue: { name } });
      const partitions = await Promise.all(
        listed.activityTaskQueuePartitions.map(({ key }) =>
          workflowService.describeTaskQueue({ namespace, taskQueue: { name: key }, taskQueueType: ACTIVITY_QUEUE }),
        ),
      );
      return partitions.flatMap(({ pollers }) => pollers.flatMap(({ identity }) => identity ?? []));
    });
  }

  /** Takes a task queue's work until the connection is closed. */
  async poll(options: WorkerSdk.WorkerOptions): Promise<void> {
    const { connection, client } = this;
    const poller = await this.sdk.worker.Worker.create({ ...options, connection, namespace: client.options.namespace });
    const ended = poller.run().catch((cause: unknown) => this.refusal.abort(this.unreachable(cause)));
    this.pollers.set(poller, ended);
  }

  /** Finishes the work that it has taken. It does not wait long for a server that has stalled. */
  async close(): Promise<void> {
    for (const poller of this.pollers.keys()) if (poller.getState() === 'RUNNING') poller.shutdown();
    await inTime(Promise.all(this.pollers.values()).then(() => this.connection.close())).catch(() => {});
  }
}
