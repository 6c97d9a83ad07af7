import type { ByteRange } from '../files/file-store.js';
import type { ByteStream, StreamOpener } from './byte-stream.js';
import { ENCODING, ENCODING_KIND, STREAM, STREAM_KIND, STRIPE_FOOTER } from './field-numbers.js';
import { IntegerDecoderV1, IntegerDecoderV2 } from './integer-decoders.js';
import { Message } from './message.js';
import type { RunDecoder } from './run-decoder.js';
import type { OrcColumn } from './schema.js';

type StreamName = keyof typeof STREAM_KIND;

/** Where a stripe lies. Its streams run from `offset` to its footer. */
export interface StripePlace {
  readonly number: number;
  readonly offset: number;
  readonly footer: ByteRange;
}

/** The streams of one stripe that some columns need. */
export class Stripe {
  readonly timeZone: string;
  private readonly footer: Message;
  private readonly encodings: readonly Message[];
  private readonly stored = new Map<string, Uint8Array>();

  constructor(
    private readonly place: StripePlace,
    footerBytes: Uint8Array,
    private readonly open: StreamOpener,
    readonly isHybridCalendar: boolean,
  ) {
    this.footer = new Message(open(footerBytes).takeAll());
    this.encodings = this.footer.messages(STRIPE_FOOTER.columns);
    this.timeZone = this.footer.string(STRIPE_FOOTER.writerTimezone) || 'UTC';
  }

  /** Reads the streams of the root and of the columns, without their indexes. */
  async fetch(
    columns: readonly OrcColumn[],
    read: (ranges: readonly ByteRange[]) => Promise<Uint8Array[]>,
  ): Promise<void> {
    const wanted = new Map<string, ByteRange>();
    let { offset } = this.place;
    for (const stream of this.footer.messages(STRIPE_FOOTER.streams)) {
      const [kind, column, length] = [STREAM.kind, STREAM.column, STREAM.length].map((tag) => stream.number(tag) ?? 0);
      const isWanted = column === 0 || columns.some(({ id, lastId }) => column >= id && column <= lastId);
      if (isWanted && kind <= STREAM_KIND.secondary && length > 0) wanted.set(`${column} ${kind}`, { offset, length });
      offset += length;
    }
    if (offset !== this.place.footer.offset) throw new Error('its streams do not add up to its length');
    const parts = await read([...wanted.values()]);
    [...wanted.keys()].forEach((key, index) => this.stored.set(key, parts[index]));
  }

  has({ id }: OrcColumn, name: StreamName): boolean {
    return this.stored.has(`${id} ${STREAM_KIND[name]}`);
  }

  /** Writers leave out a stream that would be empty. */
  stream({ id }: OrcColumn, name: StreamName): ByteStream {
    return this.open(this.stored.get(`${id} ${STREAM_KIND[name]}`) ?? new Uint8Array());
  }

  integers(column: OrcColumn, name: StreamName, sign: 'signed' | 'unsigned'): RunDecoder {
    const Decoder = this.encodingOf(column) >= ENCODING_KIND.directV2 ? IntegerDecoderV2 : IntegerDecoderV1;
    return new Decoder(this.stream(column, name), sign === 'signed');
  }

  /** Undefined if the column has no dictionary. */
  dictionarySize(column: OrcColumn): number | undefined {
    const hasOne = [ENCODING_KIND.dictionary, ENCODING_KIND.dictionaryV2].includes(this.encodingOf(column));
    return hasOne ? (this.encodings[column.id].number(ENCODING.dictionarySize) ?? 0) : undefined;
  }

  private encodingOf({ id }: OrcColumn): number {
    const kind = id < this.encodings.length ? (this.encodings[id].number(ENCODING.kind) ?? 0) : Infinity;
    if (kind > ENCODING_KIND.dictionaryV2) throw new Error('its encoding is missing or unknown');
    return kind;
  }
}
