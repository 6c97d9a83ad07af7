import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type Http2Session,
  type IncomingHttpHeaders,
} from 'node:http2';
import { PlanisphereError } from '@planisphere/cascades';
import { checkSignal, Slots } from '@planisphere/runtime';
import { LostOutput } from './lost-output.js';
import {
  DIGEST_HEADER,
  type ExchangeRequest,
  MAX_SESSION_MEMORY,
  MAX_STREAMS,
  PROTOCOL_VERSION,
  SIGNATURE_HEADER,
  signedFields,
  STREAM_WINDOW_BYTES,
  VERSION_HEADER,
  versionMismatch,
} from './protocol.js';
import { digestOf, type Signer } from './secret.js';
import { requireLoopback } from './transport.js';

const DEFAULT_PATIENCE_MS = 3000;
const TICKS_OF_PATIENCE = 10;
const IDLE_MS = 60_000;
const CERTIFICATE_FAULT = /CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/;

export interface PeerOptions {
  readonly signer: Signer;
  readonly ca?: string | undefined;
  /** A peer that owes an answer and is silent for this long counts as dead. */
  readonly patienceMs?: number | undefined;
}

/** Takes the body of a response, at its own pace. */
type Receiver<Result> = (body: AsyncIterable<Buffer>) => Promise<Result>;

function isOpen(session: Http2Session | undefined): boolean {
  return session !== undefined && !session.closed && !session.destroyed;
}

function responseOf(stream: ClientHttp2Stream): Promise<IncomingHttpHeaders> {
  return new Promise((resolve, reject) => {
    stream.once('response', resolve).on('error', reject);
    stream.once('close', () => reject(new Error('the connection was closed')));
  });
}

/** The one connection to another worker. It is opened when a request needs it, and again after a loss. */
export class Peer {
  private session: ClientHttp2Session | undefined;
  private readonly slots = new Slots(MAX_STREAMS);
  /** Why its connection was last broken off from this side. The requests made before then all fail with it. */
  private breakage: LostOutput | undefined;

  constructor(
    private readonly address: string,
    private readonly options: PeerOptions,
  ) {
    const { protocol, hostname } = new URL(address);
    if (protocol !== 'https:') requireLoopback(hostname);
  }

  get isIdle(): boolean {
    return !isOpen(this.session) && this.slots.isIdle;
  }

  /** Fails with `LostOutput` for whatever a rerun of the producer can mend. */
  request<Result>(request: ExchangeRequest, receive: Receiver<Result>, signal?: AbortSignal): Promise<Result> {
    const { breakage } = this;
    return this.slots.run(async () => {
      if (this.breakage !== breakage) throw this.breakage;
      const body = JSON.stringify(request);
      const digest = digestOf(body);
      const { stream, headers } = await this.send(body, digest, signal);
      try {
        this.checkResponse(headers, digest);
        return await receive(this.bodyOf(stream, signal));
      } finally {
        // A server ends a connection on which too many streams are reset.
        if (!stream.readableEnded) stream.close(constants.NGHTTP2_CANCEL);
      }
    }, signal);
  }

  close(): void {
    this.breakOff(this.session, 'this process has stopped asking');
  }

  private connection(): ClientHttp2Session {
    if (this.session && isOpen(this.session)) return this.session;
    const session = connect(this.address, {
      ca: this.options.ca,
      rejectUnauthorized: true,
      maxSessionMemory: MAX_SESSION_MEMORY,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES },
    });
    // Its streams fail with the same error.
    session.on('error', () => {});
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(MAX_STREAMS * STREAM_WINDOW_BYTES));
    session.setTimeout(IDLE_MS, () => session.close());
    session.unref();
    return (this.session = session);
  }

  private async send(
    body: string,
    digest: string,
    signal: AbortSignal | undefined,
  ): Promise<{ stream: ClientHttp2Stream; headers: IncomingHttpHeaders }> {
    const { breakage } = this;
    const reused = isOpen(this.session) ? this.session : undefined;
    const headers = {
      ':method': 'POST',
      [VERSION_HEADER]: PROTOCOL_VERSION,
      [DIGEST_HEADER]: digest,
      [SIGNATURE_HEADER]: this.options.signer.sign(signedFields('request', this.address, digest)),
    };
    try {
      const stream = this.connection().request(headers, { signal }).end(body);
      return { stream, headers: await this.patiently(stream, responseOf(stream)) };
    } catch (error) {
      checkSignal(signal);
      // A connection may have broken while nobody used it.
      if (reused && !isOpen(reused) && this.breakage === breakage) return this.send(body, digest, signal);
      throw this.failureOf(error);
    }
  }

  private async *bodyOf(stream: ClientHttp2Stream, signal: AbortSignal | undefined): AsyncIterable<Buffer> {
    const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
    try {
      for (let next; !(next = await this.patiently(stream, chunks.next())).done;) yield next.value;
    } catch (error) {
      checkSignal(signal);
      throw this.failureOf(error);
    }
  }

  /** Counts turns of a timer, so that a pause of this process is not held against the peer. */
  private async patiently<Result>({ session }: ClientHttp2Stream, answer: Promise<Result>): Promise<Result> {
    const { patienceMs = DEFAULT_PATIENCE_MS } = this.options;
    let ticks = 0;
    const timer = setInterval(() => {
      if (++ticks === TICKS_OF_PATIENCE) this.breakOff(session, `it was silent for ${patienceMs / 1000} s`);
    }, patienceMs / TICKS_OF_PATIENCE);
    try {
      return await answer;
    } finally {
      clearInterval(timer);
    }
  }

  private breakOff(session: Http2Session | undefined, fault: string): void {
    this.breakage = new LostOutput(this.address, fault);
    session?.destroy(this.breakage);
  }

  private checkResponse(headers: IncomingHttpHeaders, digest: string): void {
    const { ':status': status, [VERSION_HEADER]: version, [SIGNATURE_HEADER]: proof } = headers;
    const { address, options } = this;
    if (version === undefined) throw new LostOutput(address, 'another program listens there now');
    if (version !== String(PROTOCOL_VERSION)) throw versionMismatch(`the worker at ${address}`, version);
    if (Number(status) === constants.HTTP_STATUS_UNAUTHORIZED)
      throw new PlanisphereError('NOT_ALLOWED', `the worker at ${address} has another cluster secret`);
    if (Number(status) !== constants.HTTP_STATUS_OK) throw new LostOutput(address, `it answered ${Number(status)}`);
    if (!options.signer.accepts(signedFields('answer', address, digest), proof))
      throw new LostOutput(address, "its answer is not signed with the cluster's secret");
  }

  private failureOf(error: unknown): PlanisphereError {
    // A stream that was waiting for its connection has the connection's error as its cause.
    const fault = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (fault instanceof LostOutput) return fault;
    if (!CERTIFICATE_FAULT.test(fault.code ?? '')) return new LostOutput(this.address, fault.message);
    const message = `the certificate of the worker at ${this.address} is not trusted: ${fault.message}`;
    return new PlanisphereError('NOT_ALLOWED', message);
  }
}
