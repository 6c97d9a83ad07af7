import type { ClusterOptions, PoolOptions } from '@planisphere/distributed';
import type { Command } from 'commander';
import { readText } from '../files.js';
import { wholeNumberUpTo } from '../flags.js';

/** The flags of every command that joins a pool. */
export interface PoolFlags {
  readonly pool?: string;
  readonly secretFile?: string;
  readonly tlsCa?: string;
  readonly temporalNamespace?: string;
  readonly temporalTls?: boolean;
  readonly temporalCa?: string;
  readonly temporalCert?: string;
  readonly temporalKey?: string;
  readonly temporalApiKeyFile?: string;
}

/** The flags of a command whose queries may run on a cluster. */
export interface ClusterFlags extends PoolFlags {
  readonly cluster?: string | true;
  readonly store?: string;
  readonly clusterTimeout?: number;
  readonly clusterLogs?: string;
}

const GROUP = 'Cluster options:';

export function withPoolFlags(command: Command): Command {
  return command
    .option('--pool <name>', 'the pool of workers (default: "default")')
    .option(
      '--secret-file <path>',
      'the shared secret (default: $PLANISPHERE_CLUSTER_SECRET, or ~/.planisphere/secret)',
    )
    .option('--tls-ca <path>', "the authority that signed the workers' certificates")
    .option('--temporal-namespace <name>', 'the namespace in Temporal (default: "default")')
    .option('--temporal-tls', 'connect to Temporal with TLS')
    .option('--temporal-ca <path>', "the authority that signed Temporal's certificate")
    .option('--temporal-cert <path>', 'a client certificate for Temporal')
    .option('--temporal-key <path>', "that certificate's key")
    .option('--temporal-api-key-file <path>', "Temporal's API key (default: $TEMPORAL_API_KEY)");
}

export function withClusterFlags(command: Command): Command {
  const known = command.options.length;
  command.option('--cluster [address]', "run queries on a cluster, given Temporal's address (default: 127.0.0.1:7233)");
  withPoolFlags(command)
    .option('--store <location>', 'a folder or s3:// prefix that all workers can read, for plans and rows in memory')
    .option(
      '--cluster-timeout <seconds>',
      'how long a query waits out an outage (default: 10)',
      wholeNumberUpTo(86_400),
    )
    .option('--cluster-logs <folder>', "save each query's transition log there");
  const options = command.options.slice(known);
  for (const option of options) option.helpGroup(GROUP);
  return command.hook('preAction', () => {
    const given = options.find((option) => command.getOptionValue(option.attributeName()) !== undefined);
    if (given && given !== options[0]) command.error(`error: ${given.long} needs --cluster`);
  });
}

export async function readIfNamed(path: string | undefined): Promise<string | undefined> {
  return path === undefined ? undefined : readText(path);
}

export async function poolOptionsOf(temporal: string | undefined, flags: PoolFlags): Promise<PoolOptions> {
  const { temporalCa, temporalCert, temporalKey, secretFile, temporalApiKeyFile } = flags;
  const paths = [temporalCa, temporalCert, temporalKey, secretFile, temporalApiKeyFile];
  const [ca, cert, key, secret, apiKey] = await Promise.all(paths.map(readIfNamed));
  const temporalTls = (ca ?? cert ?? key) === undefined ? flags.temporalTls : { ca, cert, key };
  return {
    temporal,
    pool: flags.pool,
    secret,
    namespace: flags.temporalNamespace,
    temporalTls,
    apiKey: apiKey?.trim(),
  };
}

export async function clusterOptionsOf(flags: ClusterFlags): Promise<ClusterOptions | undefined> {
  const { cluster, store, tlsCa, clusterTimeout, clusterLogs: logs } = flags;
  if (cluster === undefined) return undefined;
  const pool = await poolOptionsOf(cluster === true ? undefined : cluster, flags);
  return { ...pool, store, logs, ca: await readIfNamed(tlsCa), timeoutMs: clusterTimeout && clusterTimeout * 1000 };
}
