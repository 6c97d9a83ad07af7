import { PlanisphereError } from '@planisphere/cascades';
import { z } from 'zod';
import { ATTEMPT, PROTOCOL_VERSION, QUERY_ID, versionMismatch } from '../exchange/protocol.js';
import type { Signer } from '../exchange/secret.js';
import type { QueryReference, TaskMessage } from './messages.js';
import { checkShape } from './plan-schema.js';

const VERSIONED = z.object({ query: z.object({ version: z.int() }) });

const TASK_MESSAGE: z.ZodType<TaskMessage> = ATTEMPT.extend({
  query: z.object({ version: z.int(), id: QUERY_ID, location: z.string(), digest: z.string(), signature: z.string() }),
  inputs: z.array(ATTEMPT.extend({ address: z.url({ protocol: /^https?$/ }) })),
});

function signedFields({ version, id, location, digest }: Omit<QueryReference, 'signature'>): unknown[] {
  return ['query', version, id, location, digest];
}

export function signReference(
  query: Pick<QueryReference, 'id' | 'location' | 'digest'>,
  signer: Signer,
): QueryReference {
  const reference = { version: PROTOCOL_VERSION, ...query };
  return { ...reference, signature: signer.sign(signedFields(reference)) };
}

/** Whoever can reach Temporal can send a worker a message, so only the signature makes it a front end's. */
export function checkMessage(received: unknown, signer: Signer): TaskMessage {
  const { version } = checkShape(VERSIONED, received, "a task's message").query;
  if (version !== PROTOCOL_VERSION) throw versionMismatch('the front end', version);
  const message = checkShape(TASK_MESSAGE, received, "a task's message");
  if (signer.accepts(signedFields(message.query), message.query.signature)) return message;
  throw new PlanisphereError('NOT_ALLOWED', 'the front end and the worker have different cluster secrets');
}
