import type * as Sdk from '@aws-sdk/client-s3';
import { PlanisphereError } from '@planisphere/cascades';
import { CHANGED_WHILE_READ, fileError } from '../files/file-errors.js';

const CONNECTION_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 60_000;
const PRECONDITION_FAILED = 412;
/** As in a presigned address, or in one written for DuckDB. */
const CREDENTIAL_PARAMETER = /[?&](s3_|x-amz-|awsaccesskeyid=)/i;

/** One object, or one folder, and the means to reach it. */
export interface S3Place {
  readonly sdk: typeof Sdk;
  readonly client: Sdk.S3Client;
  readonly object: { readonly Bucket: string; readonly Key: string };
}

let connection: { readonly environment: string; readonly client: Sdk.S3Client } | undefined;

async function loadSdk(): Promise<typeof Sdk> {
  try {
    return await import('@aws-sdk/client-s3');
  } catch (cause) {
    throw new PlanisphereError('UNSUPPORTED', 's3:// needs the AWS SDK: npm install @aws-sdk/client-s3', { cause });
  }
}

/** The SDK reads its configuration once, so there is a new client whenever the environment has changed. */
function clientOf(sdk: typeof Sdk): Sdk.S3Client {
  const { env } = process;
  const environment = JSON.stringify(Object.entries(env).filter(([name]) => name.startsWith('AWS_')));
  if (connection?.environment === environment) return connection.client;
  const client = new sdk.S3Client({
    // A server of one's own seldom has a host name for each bucket.
    forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 ?? env.AWS_ENDPOINT_URL),
    followRegionRedirects: true,
    // Some servers send the whole object's checksum with a range of it.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECTION_TIMEOUT_MS, socketTimeout: SILENCE_TIMEOUT_MS },
  });
  connection = { environment, client };
  return client;
}

export function statusOf(error: unknown): number | undefined {
  return (error as Partial<Sdk.S3ServiceException> | undefined)?.$metadata?.httpStatusCode;
}

/** A server's own words may repeat the request's credentials, so only its code is passed on. */
function withoutSecrets(error: unknown): unknown {
  const status = statusOf(error);
  if (status === undefined || !(error instanceof Error)) return error;
  if (status === PRECONDITION_FAILED) return CHANGED_WHILE_READ;
  return `the server answered ${status}${/^(?!Unknown)[A-Z][a-z][A-Za-z]+$/.test(error.name) ? ` (${error.name})` : ''}`;
}

/** Does some work on `s3://bucket/key`, and gives its failure that name. */
export async function onS3<Result>(
  verb: 'read' | 'write',
  name: string,
  work: (place: S3Place) => Promise<Result>,
): Promise<Result> {
  const [bucket, ...key] = name.replace(/^\w+:\/\//, '').split('/');
  if (!/^[\w.-]+$/.test(bucket) || CREDENTIAL_PARAMETER.test(name)) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      'an S3 address is s3://bucket/key; credentials come from the AWS configuration',
    );
  }
  try {
    const sdk = await loadSdk();
    return await work({ sdk, client: clientOf(sdk), object: { Bucket: bucket, Key: key.join('/') } });
  } catch (error) {
    throw fileError(verb, name, withoutSecrets(error));
  }
}
