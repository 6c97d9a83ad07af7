import { join } from 'node:path';
import type { Attempt, OutputReference } from '../worker/messages.js';
import type { ExchangeClient } from './exchange-client.js';
import { LostOutput } from './lost-output.js';
import type { PartFile } from './part-files.js';
import type { Consumer } from './protocol.js';

/** Outputs that cannot be had. Their tasks must run again. */
export class LostInputs extends Error {
  constructor(
    readonly inputs: readonly OutputReference[],
    message: string,
  ) {
    super(message);
  }
}

export interface Fetch {
  readonly client: ExchangeClient;
  readonly consumer: Consumer;
  /** Where the copies go. */
  readonly folder: string;
  readonly signal: AbortSignal | undefined;
  /** The worker that fetches. Its own outputs are read where they lie. */
  readonly self?: { readonly address: string; part(consumer: Consumer, output: Attempt): PartFile | undefined };
}

/** Waits for all, so that nothing is still writing to the folder when a failure is reported. */
async function allEnded(work: readonly Promise<void>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(work)) if (outcome.status === 'rejected') throw outcome.reason;
}

/**
 * Gives a local file for the consumer's part of each output, or undefined for a part without rows. Each worker is first
 * asked what it has, so that empty and small parts cost no request, and all losses are found before anything is copied.
 */
export async function fetchParts(
  outputs: readonly OutputReference[],
  { client, consumer, folder, signal, self }: Fetch,
): Promise<(string | undefined)[]> {
  const parts = new Map<OutputReference, PartFile>();
  const lost = new Map<OutputReference, LostOutput>();
  const losing = (affected: readonly OutputReference[]) => (error: unknown) => {
    if (!(error instanceof LostOutput)) throw error;
    for (const output of affected) lost.set(output, error);
  };
  const checkNoneLost = (): void => {
    for (const { message } of lost.values()) throw new LostInputs([...lost.keys()], message);
  };
  const describe = async (address: string, held: readonly OutputReference[]): Promise<void> => {
    const described =
      address === self?.address
        ? held.map((output) => self.part(consumer, output))
        : await client.describe(address, consumer, held, signal);
    held.forEach((output, index) => {
      const part = described[index];
      if (part) parts.set(output, { path: join(folder, `input-${parts.size}`), ...part });
      else lost.set(output, new LostOutput(address, 'it no longer holds it'));
    });
  };
  const addresses = [...new Set(outputs.map(({ address }) => address))];
  await allEnded(
    addresses.map((address) => {
      const held = outputs.filter((output) => output.address === address);
      return describe(address, held).catch(losing(held));
    }),
  );
  checkNoneLost();
  await allEnded(
    [...parts].flatMap(([output, part]) =>
      part.bytes > 0 && output.address !== self?.address
        ? client.download(output, consumer, part, signal).catch(losing([output]))
        : [],
    ),
  );
  checkNoneLost();
  return outputs.map((output) => parts.get(output)).map((part) => (part?.bytes ? part.path : undefined));
}
