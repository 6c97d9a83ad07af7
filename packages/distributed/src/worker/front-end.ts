import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { type Plan, planNodes } from '@planisphere/cascades';
import { checkSignal, readTaskOutput, type RowBatch } from '@planisphere/runtime';
import { loadSharedStore, type Publisher, type PublisherOptions, type Snapshot } from '@planisphere/storage';
import { ExchangeClient } from '../exchange/exchange-client.js';
import { fetchParts } from '../exchange/fetch-parts.js';
import type { PeerOptions } from '../exchange/peer.js';
import { Signer } from '../exchange/secret.js';
import { sweepTemporaryFolders, TemporaryFolder } from '../execution/temporary-folder.js';
import type { OutputReference, QueryReference } from './messages.js';
import { signReference } from './signed-messages.js';

export interface FrontEndOptions extends PublisherOptions, Omit<PeerOptions, 'signer'> {
  readonly secret: string;
  /** Where a result waits to be read. The system's temporary folder by default. */
  readonly tempFolder?: string | undefined;
}

/** A query that workers can run. */
export interface PublishedQuery {
  readonly reference: QueryReference;
  /** The rows of the last task. All are fetched before the first is given, so `LostInputs` comes before any. */
  read(output: OutputReference, signal?: AbortSignal): AsyncIterable<RowBatch>;
  /** Ends the query, however it went, on the workers at these addresses. Others find out by themselves. It never fails. */
  release(addresses: Iterable<string>): Promise<void>;
}

/** A front end without its control plane: it publishes queries for the workers, and fetches their results. */
export class FrontEndData {
  private readonly releases = new Set<Promise<unknown>>();

  private constructor(
    private readonly publisher: Publisher,
    readonly client: ExchangeClient,
    private readonly signer: Signer,
    private readonly tempFolder: string,
  ) {}

  static async open(options: FrontEndOptions): Promise<FrontEndData> {
    const { secret, ca, patienceMs, store, runtime, tables, tempFolder = tmpdir() } = options;
    const signer = new Signer(secret);
    const { Publisher } = await loadSharedStore();
    await sweepTemporaryFolders(tempFolder);
    const publisher = await Publisher.open({ store, runtime, tables });
    return new FrontEndData(publisher, new ExchangeClient({ signer, ca, patienceMs }), signer, tempFolder);
  }

  /** The statement must hold the snapshot until it releases the query. */
  async publish(plan: Plan, snapshot: Snapshot, signal?: AbortSignal): Promise<PublishedQuery> {
    const id = randomUUID();
    const tables = planNodes(plan.root).flatMap((node) => (node.operator === 'Scan' ? node.table : []));
    const { document, withdraw } = await this.publisher.publish({ id, snapshot, tables, plan, signal });
    return {
      reference: signReference({ id, ...document }, this.signer),
      read: (output, signal) => this.read(id, output, signal),
      release: async (addresses) => {
        // The plan goes first, so that a task that comes late finds nothing to run.
        const drops = (): Promise<void>[] => [...new Set(addresses)].map((address) => this.client.drop(address, id));
        const release = withdraw().then(() => Promise.allSettled(drops()));
        this.releases.add(release);
        await release;
        this.releases.delete(release);
      },
    };
  }

  /** Removes all that it has published. */
  async close(): Promise<void> {
    await Promise.all(this.releases);
    this.client.close();
    await this.publisher.close();
  }

  private async *read(
    query: string,
    output: OutputReference,
    signal: AbortSignal | undefined,
  ): AsyncIterable<RowBatch> {
    const folder = await TemporaryFolder.create({ tempFolder: this.tempFolder });
    try {
      const consumer = { query, partition: 0 };
      const [path] = await fetchParts([output], { client: this.client, consumer, folder: folder.path, signal });
      for await (const batch of path ? readTaskOutput(path) : []) {
        checkSignal(signal);
        yield batch;
      }
    } catch (error) {
      throw folder.explain(error);
    } finally {
      await folder.remove();
    }
  }
}
