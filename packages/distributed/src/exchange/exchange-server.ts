import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import {
  constants,
  createSecureServer,
  createServer,
  type Http2SecureServer,
  type Http2Server,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { hostname } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { Attempt } from '../worker/messages.js';
import { type PartFile, readPart } from './part-files.js';
import {
  type Consumer,
  DIGEST_HEADER,
  type ExchangeRequest,
  MAX_SESSION_MEMORY,
  MAX_STREAMS,
  type Part,
  PROTOCOL_VERSION,
  readMessage,
  REQUEST,
  SIGNATURE_HEADER,
  signedFields,
  STREAM_WINDOW_BYTES,
  VERSION_HEADER,
} from './protocol.js';
import { digestOf, type Signer } from './secret.js';
import { addressOf, requireLoopback, type TlsOptions } from './transport.js';

const { HTTP_STATUS_OK, HTTP_STATUS_BAD_REQUEST, HTTP_STATUS_UNAUTHORIZED, HTTP_STATUS_NOT_FOUND } = constants;
const EVERY_INTERFACE = ['0.0.0.0', '::'];
/** Frees the files and the socket of a consumer that has vanished. */
const MAX_SILENCE_MS = 120_000;
/** A drop that takes longer goes on unwatched, or the worker would seem to have stalled. */
const MAX_DROP_MS = 1000;
const MAX_ENCLOSED_BYTES = 2 ** 16;

export interface ListenOptions {
  /** 127.0.0.1 by default. Any but a loopback address needs `tls`. */
  readonly host?: string | undefined;
  /** Any free one by default. */
  readonly port?: number | undefined;
  /** The host name by which peers reach it, if that is not `host`. */
  readonly advertise?: string | undefined;
  readonly tls?: TlsOptions | undefined;
}

/** All that a server can reach. */
export interface Served {
  /** Undefined if it is not held, or no longer whole. */
  part(consumer: Consumer, output: Attempt): PartFile | undefined;
  drop(query: string): Promise<void>;
  /** Answers the control plane's own messages, with JSON. */
  control(message: unknown): unknown;
}

function newServer(tls: TlsOptions | undefined): Http2Server | Http2SecureServer {
  // A stream that a client has given up still counts until its reset arrives.
  const options = { maxSessionMemory: MAX_SESSION_MEMORY, settings: { maxConcurrentStreams: 2 * MAX_STREAMS } };
  if (!tls) return createServer(options);
  const { cert, key } = tls;
  if (!cert || !key) throw new Error('TLS needs both a certificate and a key');
  return createSecureServer({ ...options, cert, key });
}

function refuse(stream: ServerHttp2Stream, status: number): void {
  stream.respond({ ':status': status, [VERSION_HEADER]: PROTOCOL_VERSION }, { endStream: true });
}

function jsonOf(answer: unknown): string {
  return JSON.stringify(answer ?? null);
}

/** A request for each small part would cost more than its rows, so they come along while the answer fits a window. */
function listingOf(parts: readonly (PartFile | undefined)[]): (Part | undefined)[] {
  let room = STREAM_WINDOW_BYTES / 2;
  return parts.map((part) => {
    if (!part) return undefined;
    const { path, bytes, checksum } = part;
    if (bytes === 0 || bytes > Math.min(room, MAX_ENCLOSED_BYTES)) return { bytes, checksum };
    room -= bytes;
    return { bytes, checksum, content: readFileSync(path, 'base64') };
  });
}

/** Serves one worker's task outputs over HTTP/2 to those who have the cluster's secret. */
export class ExchangeServer {
  private readonly sockets = new Set<Socket>();

  private constructor(
    private readonly server: Http2Server | Http2SecureServer,
    readonly address: string,
    private readonly signer: Signer,
    private readonly served: Served,
  ) {
    server.setTimeout(MAX_SILENCE_MS);
    server.on('connection', (socket: Socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    server.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
      // The consumer sees the broken stream, and it is the one to report it.
      stream.on('error', () => {});
      this.serve(stream, headers).catch(() => stream.close(constants.NGHTTP2_INTERNAL_ERROR));
    });
  }

  static async listen(signer: Signer, served: Served, options: ListenOptions): Promise<ExchangeServer> {
    const { host = '127.0.0.1', port = 0, tls } = options;
    const advertised = options.advertise ?? (EVERY_INTERFACE.includes(host) ? hostname() : host);
    if (!tls) [host, advertised].forEach(requireLoopback);
    try {
      const server = newServer(tls);
      await once(server.listen(port, host), 'listening');
      const address = addressOf(advertised, (server.address() as AddressInfo).port, tls !== undefined);
      return new ExchangeServer(server, address, signer, served);
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new PlanisphereError('INVALID_ARGUMENT', `a worker cannot listen on ${host}: ${reason}`, { cause });
    }
  }

  /** Breaks off the streams that are open. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  private async serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const { [VERSION_HEADER]: version, [DIGEST_HEADER]: digest, [SIGNATURE_HEADER]: signature } = headers;
    if (version !== String(PROTOCOL_VERSION)) return refuse(stream, HTTP_STATUS_BAD_REQUEST);
    if (!this.signer.accepts(signedFields('request', this.address, digest), signature))
      return refuse(stream, HTTP_STATUS_UNAUTHORIZED);
    const body = await readMessage(stream.iterator({ destroyOnReturn: false }));
    if (digestOf(body) !== digest) return refuse(stream, HTTP_STATUS_UNAUTHORIZED);
    const { data: request } = REQUEST.safeParse(JSON.parse(body));
    if (!request) return refuse(stream, HTTP_STATUS_BAD_REQUEST);
    const answer = await this.answerTo(request);
    if (!answer) return refuse(stream, HTTP_STATUS_NOT_FOUND);
    const proof = this.signer.sign(signedFields('answer', this.address, digest));
    stream.respond({ ':status': HTTP_STATUS_OK, [VERSION_HEADER]: PROTOCOL_VERSION, [SIGNATURE_HEADER]: proof });
    if (typeof answer === 'string') stream.end(answer);
    else await pipeline(answer, stream);
  }

  private async answerTo(request: ExchangeRequest): Promise<string | AsyncIterable<Buffer> | undefined> {
    const { served } = this;
    switch (request.kind) {
      case 'describe':
        return jsonOf(listingOf(request.outputs.map((output) => served.part(request, output))));
      case 'read': {
        const part = served.part(request, request.output);
        return part && readPart(part);
      }
      case 'drop':
        return jsonOf(await Promise.race([served.drop(request.query), setTimeout(MAX_DROP_MS, null, { ref: false })]));
      case 'control':
        return jsonOf(await served.control(request.message));
    }
  }
}
