import { PlanisphereError } from '@planisphere/cascades';
import { z } from 'zod';
import { storeOf } from '../files/stores.js';
import { type DocumentReference, readDocument } from './documents.js';
import { folderOf, lastRenewal, RENEWAL_MS } from './front-end-folder.js';

const MISSED_RENEWALS = 6;

/** The manifest of each table that a query reads, by the table's name. */
export type Manifests = ReadonlyMap<string, DocumentReference>;

/** What a front end publishes for one query. */
export interface QueryDocument {
  readonly plan: unknown;
  readonly manifests: Manifests;
}

const QUERY_DOCUMENT: z.ZodType<QueryDocument> = z.object({
  plan: z.unknown(),
  manifests: z.map(z.string(), z.object({ location: z.string(), digest: z.string() })),
});

export async function readQueryDocument(reference: DocumentReference): Promise<QueryDocument> {
  const { data } = QUERY_DOCUMENT.safeParse(await readDocument(reference));
  if (data) return data;
  throw new PlanisphereError('INVALID_ARGUMENT', `${reference.location} does not describe a query`);
}

/** Tells a worker that a query is over, though its front end never said so. It trusts no clock but its own. */
export class QueryWatch {
  private renewal: number | undefined;
  private renewedAt = performance.now();

  constructor(
    private readonly location: string,
    private readonly expiryMs = MISSED_RENEWALS * RENEWAL_MS,
  ) {}

  /** A store that cannot be read counts as a lease that is not renewed. */
  async isOver(): Promise<boolean> {
    const renewal = await this.readRenewal().catch(() => this.renewal ?? 0);
    if (renewal === undefined) return true;
    if (renewal !== this.renewal) [this.renewal, this.renewedAt] = [renewal, performance.now()];
    return performance.now() - this.renewedAt > this.expiryMs;
  }

  private async readRenewal(): Promise<number | undefined> {
    const { location } = this;
    return (await (await storeOf(location)).stat(location)) && lastRenewal(folderOf(location));
  }
}
