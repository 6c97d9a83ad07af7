import { PlanisphereError } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import { readRange } from '../files/stores.js';
import type { FileDescription, Split } from '../formats/file-format.js';
import { type Compression, streamOpener } from './byte-stream.js';
import {
  COMPRESSION_KINDS,
  FOOTER,
  JAVA_WRITER,
  JULIAN_GREGORIAN_CALENDAR,
  METADATA,
  POSTSCRIPT,
  STRIPE,
} from './field-numbers.js';
import { Message } from './message.js';
import { type OrcColumn, rootColumn, topColumns } from './schema.js';
import { countsAllRows, splitColumnOf } from './statistics.js';
import type { StripePlace } from './stripe.js';

const MAGIC = 'ORC';
const USUAL_TAIL_BYTES = 2 ** 16;
const DEFAULT_BLOCK_BYTES = 2 ** 18;
/** A chunk's header has 23 bits for its length. */
const MAX_BLOCK_BYTES = 2 ** 23;
/** The fields that wrap each row of a transactional Hive table. */
const ACID_FIELDS = 'operation,originaltransaction,bucket,rowid,currenttransaction,row';

export interface OrcLayout {
  readonly root: OrcColumn;
  readonly compression: Compression;
  readonly isHybridCalendar: boolean;
}

interface Tail {
  readonly postscript: Message;
  readonly footer: Message;
  readonly metadata: Message;
  readonly compression: Compression;
  /** Where the stripes end. */
  readonly start: number;
}

async function readPostscript(file: StoredFile, last: Uint8Array): Promise<Message> {
  const bytes = last.subarray(-1 - last[last.length - 1], -1);
  // Hive 0.11 put the magic word only at the start.
  const startsWell = async (): Promise<boolean> =>
    file.size > MAGIC.length && Buffer.from(await readRange(file, 0, MAGIC.length)).toString() === MAGIC;
  if (Buffer.from(bytes).includes(MAGIC) || (await startsWell())) return new Message(bytes);
  throw new PlanisphereError('BAD_FILE', `${file.name} is not an ORC file: it does not start with "${MAGIC}"`);
}

function compressionOf(postscript: Message): Compression {
  const kind = COMPRESSION_KINDS.at(postscript.number(POSTSCRIPT.compression) ?? 0) ?? 'unknown';
  const blockSize = postscript.number(POSTSCRIPT.compressionBlockSize) || DEFAULT_BLOCK_BYTES;
  if (kind !== 'none' && blockSize > MAX_BLOCK_BYTES) throw new Error(`its blocks have ${blockSize} bytes`);
  return { kind, blockSize };
}

async function readTail(file: StoredFile): Promise<Tail> {
  const lastStart = Math.max(0, file.size - USUAL_TAIL_BYTES);
  const last = await readRange(file, lastStart, file.size - lastStart);
  const postscript = await readPostscript(file, last);
  const [footerBytes, metadataBytes] = [POSTSCRIPT.footerLength, POSTSCRIPT.metadataLength].map(
    (tag) => postscript.number(tag) ?? 0,
  );
  const end = file.size - 1 - last[last.length - 1];
  const start = end - footerBytes - metadataBytes;
  if (footerBytes === 0 || start < 0) throw new Error('its last bytes do not point at a footer');
  const [major = 0] = postscript.numbers(POSTSCRIPT.version);
  if (major > 0) throw new PlanisphereError('UNSUPPORTED', 'only versions 0.11 and 0.12 of ORC are supported');
  const compression = compressionOf(postscript);
  const open = await streamOpener(compression);
  const bytes =
    start >= lastStart ? last.subarray(start - lastStart, end - lastStart) : await readRange(file, start, end - start);
  const [metadata, footer] = [bytes.subarray(0, metadataBytes), bytes.subarray(metadataBytes)].map(
    (stored) => new Message(open(stored).takeAll()),
  );
  return { postscript, footer, metadata, compression, start };
}

function splitsOf({ postscript, footer, metadata, start }: Tail, columns: readonly OrcColumn[]): Split<StripePlace>[] {
  const writerVersion = postscript.number(POSTSCRIPT.writerVersion) ?? 0;
  const [stripes, statistics] = [footer.messages(FOOTER.stripes), metadata.messages(METADATA.stripeStats)];
  const splits = stripes.map((stripe, index): Split<StripePlace> => {
    const field = (name: keyof typeof STRIPE): number => stripe.number(STRIPE[name]) ?? 0;
    const [offset, rowCount] = [field('offset'), field('numberOfRows')];
    const footer = { offset: offset + field('indexLength') + field('dataLength'), length: field('footerLength') };
    if (footer.offset + footer.length > start) throw new Error(`stripe ${index + 1} lies outside the file`);
    const stated = statistics.length === stripes.length ? statistics[index].messages(METADATA.colStats) : [];
    const known = countsAllRows(stated[0], rowCount) ? stated : [];
    return {
      rowCount,
      bytes: footer.offset + footer.length - offset,
      columns: columns.map((column) => splitColumnOf(known[column.id], column, rowCount, writerVersion)),
      place: { number: index + 1, offset, footer },
    };
  });
  const rows = splits.reduce((sum, { rowCount }) => sum + rowCount, 0);
  if (rows !== (footer.number(FOOTER.numberOfRows) ?? 0)) throw new Error('its stripes do not add up to its rows');
  return splits.filter(({ rowCount }) => rowCount > 0);
}

/** Reading these as plain rows would give masked values, or rows that were deleted. */
function refuseUnsupported(footer: Message, columns: readonly OrcColumn[]): void {
  if (footer.message(FOOTER.encryption))
    throw new PlanisphereError('UNSUPPORTED', 'encrypted columns are not supported');
  if (columns.map(({ name }) => name.toLowerCase()).join() !== ACID_FIELDS) return;
  throw new PlanisphereError('UNSUPPORTED', 'the files of a transactional Hive table are not supported');
}

export async function describeOrc(file: StoredFile): Promise<FileDescription<OrcLayout, StripePlace>> {
  const tail = await readTail(file);
  const { footer, compression } = tail;
  const root = rootColumn(footer.messages(FOOTER.types));
  const columns = topColumns(root);
  refuseUnsupported(footer, columns);
  const calendar = footer.number(FOOTER.calendar);
  const isHybridCalendar = calendar
    ? calendar === JULIAN_GREGORIAN_CALENDAR
    : (footer.number(FOOTER.writer) ?? JAVA_WRITER) === JAVA_WRITER;
  return {
    columns: columns.map(({ name, type }) => ({ name, type })),
    splits: splitsOf(tail, columns),
    layout: { root, compression, isHybridCalendar },
  };
}
