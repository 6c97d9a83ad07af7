import type { Schema as ArrowSchema } from 'apache-arrow';
import { Footer } from 'apache-arrow/fb/footer';
import { DictionaryBatch as StoredDictionary } from 'apache-arrow/fb/dictionary-batch';
import { Endianness } from 'apache-arrow/fb/endianness';
import { Message } from 'apache-arrow/fb/message';
import { MessageHeader } from 'apache-arrow/fb/message-header';
import type { MetadataVersion } from 'apache-arrow/fb/metadata-version';
import { RecordBatch as StoredBatch } from 'apache-arrow/fb/record-batch';
import { Schema as StoredSchema } from 'apache-arrow/fb/schema';
import { RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { Schema } from 'apache-arrow/schema';
import { PlanisphereError } from '@planisphere/cascades';
import { viewOf } from '@planisphere/runtime';
import { ByteBuffer } from 'flatbuffers';

/** FlatBuffers trusts every offset and count, so one bad byte could make it build billions of objects. */
class CheckedBuffer extends ByteBuffer {
  override readInt32(offset: number): number {
    if (!(offset >= 0 && offset + 4 <= this.capacity())) throw new Error('its metadata points outside itself');
    return super.readInt32(offset);
  }

  override __vector_len(offset: number): number {
    const length = super.__vector_len(offset);
    if (length < 0 || length > this.capacity()) throw new Error('its metadata has an impossible count');
    return length;
  }
}

/** The bytes that hold a schema: a file's footer, or a stream's first message. */
export interface SchemaSource {
  readonly isFooter: boolean;
  readonly bytes: Uint8Array;
}

export interface BatchHeader {
  readonly batch: RecordBatch;
  readonly bodyBytes: number;
  readonly dictionary?: { readonly id: number; readonly isDelta: boolean };
}

function messageOf(bytes: Uint8Array): Message {
  return Message.getRootAsMessage(new CheckedBuffer(bytes));
}

function storedSchema({ isFooter, bytes }: SchemaSource): { schema: StoredSchema | null; version: MetadataVersion } {
  if (isFooter) {
    const footer = Footer.getRootAsFooter(new CheckedBuffer(bytes));
    return { schema: footer.schema(), version: footer.version() };
  }
  const message = messageOf(bytes);
  const schema = message.headerType() === MessageHeader.Schema ? message.header(new StoredSchema()) : null;
  return { schema, version: message.version() };
}

export function decodeSchema(source: SchemaSource): ArrowSchema {
  const { schema, version } = storedSchema(source);
  if (!schema) throw new Error('it has no schema');
  if (schema.endianness() !== Endianness.Little)
    throw new PlanisphereError('UNSUPPORTED', 'big-endian data is not supported');
  return Schema.decode(schema, new Map(), version);
}

/** Where a file's messages start, with the dictionaries first. */
export function blockOffsets(footerBytes: Uint8Array): number[] {
  const footer = Footer.getRootAsFooter(new CheckedBuffer(footerBytes));
  return [
    ...Array.from({ length: footer.dictionariesLength() }, (_, index) => footer.dictionaries(index)),
    ...Array.from({ length: footer.recordBatchesLength() }, (_, index) => footer.recordBatches(index)),
  ].map((block) => Number(block?.offset()));
}

export function decodeBatchHeader(bytes: Uint8Array): BatchHeader {
  const message = messageOf(bytes);
  const kind = message.headerType();
  const entries: StoredDictionary | null =
    kind === MessageHeader.DictionaryBatch ? message.header(new StoredDictionary()) : null;
  const stored: StoredBatch | null | undefined =
    kind === MessageHeader.RecordBatch ? message.header(new StoredBatch()) : entries?.data();
  if (!stored) throw new Error('a message is not a batch');
  const [batch, bodyBytes] = [RecordBatch.decode(stored, message.version()), Number(message.bodyLength())];
  if (
    bodyBytes < 0 ||
    batch.buffers.some(({ offset, length }) => offset < 0 || length < 0 || offset + length > bodyBytes)
  ) {
    throw new Error('a buffer lies outside its batch');
  }
  if (batch.length < 0 || batch.length !== (batch.nodes[0]?.length ?? batch.length))
    throw new Error('its row counts disagree');
  return entries
    ? { batch, bodyBytes, dictionary: { id: Number(entries.id()), isDelta: entries.isDelta() } }
    : { batch, bodyBytes };
}

/** A message starts with the length of its metadata, which since Arrow 0.15 follows a word of all ones. */
export function decodePrefix(bytes: Uint8Array): { prefixBytes: number; metadataBytes: number } {
  const view = viewOf(bytes);
  const prefixBytes = bytes.length >= 4 && view.getInt32(0, true) !== -1 ? 4 : 8;
  if (bytes.length < prefixBytes) throw new Error('it ends within a message');
  return { prefixBytes, metadataBytes: view.getUint32(prefixBytes - 4, true) };
}
