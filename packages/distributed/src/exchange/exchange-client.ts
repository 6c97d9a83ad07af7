import { checkSignal } from '@planisphere/runtime';
import { z } from 'zod';
import type { Attempt, OutputReference } from '../worker/messages.js';
import { LostOutput } from './lost-output.js';
import { type PartFile, writePart } from './part-files.js';
import { Peer, type PeerOptions } from './peer.js';
import { type Consumer, type ExchangeRequest, PART, type Part, readMessage } from './protocol.js';

const PARTS = z.array(PART.nullable());

/**
 * Talks to the workers of a cluster, over one connection to each. A call fails with `LostOutput` if the worker is
 * dead or stalled, with `NOT_ALLOWED` for a wrong secret or certificate, and with `UNSUPPORTED` for another version.
 */
export class ExchangeClient {
  private readonly peers = new Map<string, Peer>();

  constructor(private readonly options: PeerOptions) {}

  /** The consumer's part of each output, or null where the worker does not have it. */
  async describe(
    address: string,
    consumer: Consumer,
    wanted: readonly Attempt[],
    signal?: AbortSignal,
  ): Promise<(Part | null)[]> {
    const outputs = wanted.map(({ task, attempt }) => ({ task, attempt }));
    const { data: parts } = PARTS.safeParse(
      await this.ask(address, { kind: 'describe', ...consumer, outputs }, signal),
    );
    if (parts?.length !== wanted.length) throw new LostOutput(address, 'its answer is damaged');
    return parts;
  }

  /** Copies a part to its new file, and checks that it is as described. */
  async download(
    { address, ...output }: OutputReference,
    consumer: Consumer,
    part: PartFile,
    signal?: AbortSignal,
  ): Promise<void> {
    const fault = await (part.content === undefined
      ? this.peer(address).request({ kind: 'read', ...consumer, output }, (body) => writePart(part, body), signal)
      : writePart(part, [Buffer.from(part.content, 'base64')]));
    checkSignal(signal);
    if (fault) throw new LostOutput(address, fault);
  }

  /** Has a worker stop a query's tasks and remove its outputs. */
  async drop(address: string, query: string): Promise<void> {
    await this.ask(address, { kind: 'drop', query });
  }

  /** Gives a message to the worker's `control` handler, and gives back its answer. */
  call(address: string, message: unknown, signal?: AbortSignal): Promise<unknown> {
    return this.ask(address, { kind: 'control', message }, signal);
  }

  close(): void {
    for (const peer of this.peers.values()) peer.close();
    this.peers.clear();
  }

  private async ask(address: string, request: ExchangeRequest, signal?: AbortSignal): Promise<unknown> {
    const answer = await this.peer(address).request(request, readMessage, signal);
    try {
      return JSON.parse(answer);
    } catch {
      checkSignal(signal);
      throw new LostOutput(address, 'its answer is damaged');
    }
  }

  private peer(address: string): Peer {
    const known = this.peers.get(address);
    if (known) return known;
    // Workers come and go, each with an address of its own.
    for (const [other, { isIdle }] of this.peers) if (isIdle) this.peers.delete(other);
    const peer = new Peer(address, this.options);
    this.peers.set(address, peer);
    return peer;
  }
}
