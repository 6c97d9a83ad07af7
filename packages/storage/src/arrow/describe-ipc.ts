import { PlanisphereError } from '@planisphere/cascades';
import { bufferOf } from '@planisphere/runtime';
import type { ByteRange, StoredFile } from '../files/file-store.js';
import { readRange } from '../files/stores.js';
import { decoding } from '../formats/corruption.js';
import type { FileDescription, Split } from '../formats/file-format.js';
import { typeOfArrow } from './from-arrow.js';
import {
  type BatchHeader,
  blockOffsets,
  decodeBatchHeader,
  decodePrefix,
  decodeSchema,
  type SchemaSource,
} from './ipc-metadata.js';

const MAGIC = 'ARROW1';
/** The footer's length, and the magic word. */
const TRAILER_BYTES = 4 + MAGIC.length;
const READ_AHEAD_BYTES = 2 ** 16;
/** Smaller batches are read together. */
const MIN_SPLIT_ROWS = 65_536;
const MAX_JOINED_BYTES = 2 ** 25;

export interface IpcLayout {
  readonly schema: SchemaSource;
}

/** The metadata of messages, each followed by its body. */
export interface IpcPlace {
  readonly dictionaries: readonly { readonly id: number; readonly metadata: ByteRange }[];
  readonly batches: readonly ByteRange[];
}

interface FoundBatch extends BatchHeader {
  readonly metadata: ByteRange;
}

/** Reads the metadata of messages, and looks ahead so that small ones do not each cost a read. */
class MessageFinder {
  private start = 0;
  private window: Uint8Array = new Uint8Array();

  constructor(private readonly file: StoredFile) {}

  async read(offset: number, length: number): Promise<Uint8Array> {
    if (offset < this.start || !(offset + length <= this.start + this.window.length)) {
      this.window = await readRange(
        this.file,
        offset,
        Math.max(length, Math.min(READ_AHEAD_BYTES, this.file.size - offset)),
      );
      this.start = offset;
    }
    return this.window.subarray(offset - this.start, offset - this.start + length);
  }

  /** Its length is 0 at the mark that ends a stream. */
  async metadataAt(offset: number): Promise<ByteRange> {
    const { prefixBytes, metadataBytes } = decodePrefix(await this.read(offset, Math.min(8, this.file.size - offset)));
    return { offset: offset + prefixBytes, length: metadataBytes };
  }

  batchAt(offset: number): Promise<FoundBatch | undefined> {
    return decoding(this.file, `message at byte ${offset}`, async () => {
      const metadata = await this.metadataAt(offset);
      if (metadata.length === 0) return undefined;
      const header = decodeBatchHeader(await this.read(metadata.offset, metadata.length));
      if (metadata.offset + metadata.length + header.bodyBytes > this.file.size)
        throw new Error('the file ends within it');
      return { ...header, metadata };
    });
  }
}

interface Contents {
  readonly schema: SchemaSource;
  readonly found: readonly FoundBatch[];
}

async function fileContents({ size }: StoredFile, finder: MessageFinder): Promise<Contents> {
  const trailer = bufferOf(await finder.read(size - TRAILER_BYTES, TRAILER_BYTES));
  if (trailer.toString('latin1', 4) !== MAGIC) throw new Error(`it does not end with "${MAGIC}"`);
  const footerBytes = trailer.readUInt32LE(0);
  const bytes = new Uint8Array(await finder.read(size - TRAILER_BYTES - footerBytes, footerBytes));
  const found: FoundBatch[] = [];
  for (const offset of blockOffsets(bytes)) {
    const batch = await finder.batchAt(offset);
    if (!batch) throw new Error(`there is no batch at byte ${offset}`);
    found.push(batch);
  }
  return { schema: { isFooter: true, bytes }, found };
}

async function streamContents(file: StoredFile, finder: MessageFinder): Promise<Contents> {
  const first = await finder.metadataAt(0);
  if (first.length === 0 || first.length > file.size) {
    throw new PlanisphereError(
      'BAD_FILE',
      `${file.name} is not an Arrow IPC file or stream, or is cut short in its schema`,
    );
  }
  const bytes = new Uint8Array(await finder.read(first.offset, first.length));
  const found: FoundBatch[] = [];
  let offset = first.offset + first.length;
  // The mark is optional in the format, but without it a stream that was cut between batches would pass for whole.
  for (;;) {
    if (offset === file.size) throw new Error('it lacks the mark that ends a stream');
    const batch = await finder.batchAt(offset);
    if (!batch) break;
    found.push(batch);
    offset = batch.metadata.offset + batch.metadata.length + batch.bodyBytes;
  }
  if ((await finder.metadataAt(offset)).offset < file.size) throw new Error(`bytes follow its end at byte ${offset}`);
  return { schema: { isFooter: false, bytes }, found };
}

function splitsOf(found: readonly FoundBatch[]): Split<IpcPlace>[] {
  const splits: { rowCount: number; bytes: number; columns: []; place: IpcPlace & { batches: ByteRange[] } }[] = [];
  let dictionaries: IpcPlace['dictionaries'] = [];
  for (const { batch, bodyBytes, dictionary, metadata } of found) {
    if (dictionary) {
      const kept = dictionaries.filter(({ id }) => dictionary.isDelta || id !== dictionary.id);
      dictionaries = [...kept, { id: dictionary.id, metadata }];
    }
    if (dictionary || batch.length === 0) continue;
    const last = splits.at(-1);
    const isJoined =
      last?.place.dictionaries === dictionaries && last.rowCount < MIN_SPLIT_ROWS && last.bytes < MAX_JOINED_BYTES;
    if (!isJoined) splits.push({ rowCount: 0, bytes: 0, columns: [], place: { dictionaries, batches: [] } });
    const split = splits[splits.length - 1];
    split.rowCount += batch.length;
    split.bytes += metadata.length + bodyBytes;
    split.place.batches.push(metadata);
  }
  return splits;
}

export async function describeIpc(file: StoredFile): Promise<FileDescription<IpcLayout, IpcPlace>> {
  const finder = new MessageFinder(file);
  const isFile = bufferOf(await finder.read(0, Math.min(file.size, MAGIC.length))).toString('latin1') === MAGIC;
  const { schema, found } = await (isFile ? fileContents : streamContents)(file, finder);
  const columns = decodeSchema(schema).fields.map(({ name, type }) => ({ name: name ?? '', type: typeOfArrow(type) }));
  return { columns, splits: splitsOf(found), layout: { schema } };
}
