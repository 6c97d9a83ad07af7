import { PlanisphereError } from '@planisphere/cascades';
import { z } from 'zod';

/** Covers requests, task messages, and the files that a query publishes and exchanges. */
export const PROTOCOL_VERSION = 1;

export const VERSION_HEADER = 'planisphere-protocol';
export const SIGNATURE_HEADER = 'planisphere-signature';
/** The SHA-256 of a request's body, so that the signature is checked before any of the body is read. */
export const DIGEST_HEADER = 'planisphere-digest';

/** The most streams on one connection, and the most unread bytes of each. */
export const MAX_STREAMS = 16;
export const STREAM_WINDOW_BYTES = 2 ** 20;
/** In megabytes. Node resets streams once a connection holds this much, so it is well above what flow control allows. */
export const MAX_SESSION_MEMORY = 128;

/** Of a request, and of any answer but a part. */
export const MAX_MESSAGE_BYTES = 2 ** 24;

const count = z.int().nonnegative();
export const QUERY_ID = z.uuid();
export const TASK_ID = z.object({ template: count, partition: count });
export const ATTEMPT = z.object({ task: TASK_ID, attempt: count });
const CONSUMER = z.object({ query: QUERY_ID, partition: count });

/** All that a worker can be asked, as the JSON body of a POST. Nothing in it ever becomes a path. */
export const REQUEST = z.discriminatedUnion('kind', [
  CONSUMER.extend({ kind: z.literal('describe'), outputs: z.array(ATTEMPT).readonly() }),
  CONSUMER.extend({ kind: z.literal('read'), output: ATTEMPT }),
  z.object({ kind: z.literal('drop'), query: QUERY_ID }),
  z.object({ kind: z.literal('control'), message: z.unknown().optional() }),
]);

export type ExchangeRequest = z.infer<typeof REQUEST>;

/** Who reads: each output has a part for it. */
export type Consumer = z.infer<typeof CONSUMER>;

/** The size and the CRC-32 that a part had when its task ended. A small part comes with its content, in base64. */
export const PART = z.object({ bytes: count, checksum: count, content: z.string().optional() });

export type Part = z.infer<typeof PART>;

/**
 * A signature holds for one request to one worker, so whoever receives it can use it for nothing else. The worker signs
 * too, so that no stranger's bytes are taken for an output.
 */
export function signedFields(direction: 'request' | 'answer', address: string, digest: unknown): unknown[] {
  return [direction, address, digest];
}

/** Reads a stream to its end. */
export async function readMessage(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > MAX_MESSAGE_BYTES)
      throw new PlanisphereError('LIMIT_EXCEEDED', `a message is longer than ${MAX_MESSAGE_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function versionMismatch(peer: string, version: unknown): PlanisphereError {
  return new PlanisphereError(
    'UNSUPPORTED',
    `${peer} speaks version ${Number(version)} of the cluster protocol, and this process version ${PROTOCOL_VERSION}; ` +
      'run the same version of Planisphere on the front end and all workers of a pool',
  );
}
