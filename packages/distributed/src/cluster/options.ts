import { PlanisphereError, suggest } from '@planisphere/cascades';
import { z } from 'zod';
import type { TlsOptions } from '../exchange/transport.js';

export const DEFAULT_TEMPORAL = '127.0.0.1:7233';
export const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_TIMEOUT_MS = 86_400_000;

/** What a front end and a worker both need to find their pool. */
export interface PoolOptions {
  /** The Temporal server, as `host:port`. 127.0.0.1:7233 by default. */
  readonly temporal?: string | undefined;
  /** `default` by default. */
  readonly pool?: string | undefined;
  /** By default `PLANISPHERE_CLUSTER_SECRET`, or else the one that `planisphere cluster up` made. */
  readonly secret?: string | undefined;
  /** Temporal's namespace. `default` by default. */
  readonly namespace?: string | undefined;
  /** Whether the connection to Temporal uses TLS, or its authority and client certificate. */
  readonly temporalTls?: boolean | TlsOptions | undefined;
  /** Temporal's API key, which turns TLS on. `TEMPORAL_API_KEY` by default. */
  readonly apiKey?: string | undefined;
}

/** Where a database runs its queries. */
export interface ClusterOptions extends PoolOptions {
  /** A folder or `s3://` prefix that every worker can read, for plans and for rows that are in no file yet. */
  readonly store?: string | undefined;
  /** In PEM, the authority that signed the workers' certificates. By default, those that Node trusts. */
  readonly ca?: string | undefined;
  /** How long a query waits for Temporal or a worker to come back. 10 seconds by default. */
  readonly timeoutMs?: number | undefined;
  /** A folder that gets each query's transition log. */
  readonly logs?: string | undefined;
}

const TEXT = z.string().min(1).optional();
const CLUSTER_OPTIONS = z.strictObject({
  temporal: TEXT,
  pool: TEXT,
  secret: TEXT,
  namespace: TEXT,
  temporalTls: z
    .union(
      [z.boolean(), z.strictObject({ ca: TEXT, cert: TEXT, key: TEXT })],
      'expected true, false or { ca, cert, key } as text',
    )
    .optional(),
  apiKey: TEXT,
  store: TEXT,
  ca: TEXT,
  timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).optional(),
  logs: TEXT,
}) satisfies z.ZodType<ClusterOptions>;

/** A text is Temporal's address. No error quotes a value, which may be a secret. */
export function checkedOptions(given: ClusterOptions | string): ClusterOptions {
  const { data, error } = CLUSTER_OPTIONS.safeParse(typeof given === 'string' ? { temporal: given } : given);
  if (data) return data;
  const [issue] = error.issues;
  if (issue.code !== 'unrecognized_keys' || issue.path.length > 0) {
    throw new PlanisphereError('INVALID_ARGUMENT', `${['cluster', ...issue.path].join('.')}: ${issue.message}`);
  }
  const names = Object.keys(CLUSTER_OPTIONS.shape);
  const message = `cluster has no option "${issue.keys[0]}"; its options are ${names.join(', ')}`;
  throw new PlanisphereError('INVALID_ARGUMENT', message, { suggestion: suggest(issue.keys[0], names) });
}

export function checkedPoolName(pool = 'default'): string {
  if (pool === 'embedded')
    throw new PlanisphereError('INVALID_ARGUMENT', 'the pool "embedded" is the front end itself');
  if (/^[\w.-]{1,100}$/.test(pool)) return pool;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `a pool's name has 1 to 100 letters, digits, dots, hyphens and underscores, but this is ${JSON.stringify(pool)}`,
  );
}
