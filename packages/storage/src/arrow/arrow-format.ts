import { type RowBatch, viewOf } from '@planisphere/runtime';
import type { Data, DataType, Dictionary, Schema } from 'apache-arrow';
import { CompressionType } from 'apache-arrow/fb/compression-type';
import type { BufferRegion, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { Vector } from 'apache-arrow/vector';
import { VectorLoader } from 'apache-arrow/visitor/vectorloader';
import type { ByteRange } from '../files/file-store.js';
import { CODECS, type Decompressor } from '../formats/codecs.js';
import { decoding } from '../formats/corruption.js';
import type { FileFormat, ReadRequest } from '../formats/file-format.js';
import { describeIpc, type IpcLayout, type IpcPlace } from './describe-ipc.js';
import { fromArrowData } from './from-arrow.js';
import { decodeBatchHeader, decodeSchema } from './ipc-metadata.js';

const BATCH_ROWS = 65_536;
/** A compressed buffer starts with its full length, or with -1 if it was left as it is. */
const LENGTH_BYTES = 8;
const MAX_BUFFER_BYTES = 2 ** 31;
const NO_BYTES = new Uint8Array();

/** Builds vectors on the buffers at hand, and notes those that it would need. So a first pass tells what to read. */
class PartialLoader extends VectorLoader {
  readonly regions: BufferRegion[] = [];
  readonly dictionaryIds: number[] = [];

  constructor(
    batch: RecordBatch,
    { metadataVersion }: Schema,
    private readonly loaded = new Map<BufferRegion, Uint8Array>(),
    dictionaries = new Map<number, Vector>(),
  ) {
    super(NO_BYTES, batch.nodes, batch.buffers, dictionaries, metadataVersion, batch.variadicBufferCounts);
  }

  protected override readData(_type: DataType, region = this.nextBufferRange()): Uint8Array {
    if (!region) throw new Error('it has too few buffers');
    if (region.length > 0) this.regions.push(region);
    return this.loaded.get(region) ?? NO_BYTES;
  }

  protected override readDictionary<Type extends Dictionary>(type: Type): Vector<Type['dictionary']> {
    this.dictionaryIds.push(type.id);
    return super.readDictionary(type);
  }
}

function expandBuffer(stored: Uint8Array, expand: Decompressor): Uint8Array {
  const [length, block] = [Number(viewOf(stored).getBigInt64(0, true)), stored.subarray(LENGTH_BYTES)];
  if (length === -1) return block;
  // The JavaScript library writes the compressed length there.
  if (length === block.length) return expand(block, MAX_BUFFER_BYTES);
  const bytes = length === 0 ? NO_BYTES : expand(block, Math.min(length, MAX_BUFFER_BYTES));
  if (bytes.length !== length) throw new Error('a compressed buffer has the wrong length');
  return bytes;
}

/** Reads the buffers and dictionaries of some columns, and no others. */
class SplitReader {
  private readonly dictionaries = new Map<number, Vector>();
  private readonly started = new Set<number>();

  constructor(
    private readonly request: ReadRequest<IpcLayout, IpcPlace>,
    private readonly schema: Schema,
  ) {}

  async columns(metadata: ByteRange, types: readonly DataType[], positions: readonly number[]): Promise<Data[]> {
    const { batch } = decodeBatchHeader((await this.request.read([metadata]))[0]);
    if (batch.variadicBufferCounts.some((count) => count > batch.buffers.length))
      throw new Error('it has too few buffers');
    const survey = new PartialLoader(batch, this.schema);
    const needs = types.map((type) => {
      survey.visit(type);
      return { regions: survey.regions.splice(0), dictionaryIds: survey.dictionaryIds.splice(0) };
    });
    for (const id of positions.flatMap((position) => needs[position].dictionaryIds)) await this.loadDictionary(id);
    const buffers = await this.buffers(
      batch,
      metadata.offset + metadata.length,
      positions.flatMap((position) => needs[position].regions),
    );
    const all = new PartialLoader(batch, this.schema, buffers, this.dictionaries).visitMany([...types]);
    if (all.some(({ length }) => length !== batch.length)) throw new Error('its columns differ in length');
    return positions.map((position) => all[position]);
  }

  private async buffers(
    { compression }: RecordBatch,
    body: number,
    regions: readonly BufferRegion[],
  ): Promise<Map<BufferRegion, Uint8Array>> {
    const stored = await this.request.read(regions.map(({ offset, length }) => ({ offset: body + offset, length })));
    const expand = compression && (await (compression.type === CompressionType.ZSTD ? CODECS.zstd : CODECS.lz4Frame)());
    return new Map(
      regions.map((region, index) => {
        const bytes = expand ? expandBuffer(stored[index], expand) : stored[index];
        return [region, bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes)];
      }),
    );
  }

  private async loadDictionary(id: number): Promise<void> {
    const type = this.schema.dictionaries.get(id);
    if (!type || this.started.has(id)) return;
    this.started.add(id);
    const parts: Data[] = [];
    for (const part of this.request.place.dictionaries) {
      if (part.id === id) parts.push(...(await this.columns(part.metadata, [type], [0])));
    }
    if (parts.length > 0) this.dictionaries.set(id, new Vector(parts));
  }
}

async function* readSplit(request: ReadRequest<IpcLayout, IpcPlace>): AsyncIterable<RowBatch> {
  const { file, layout, place } = request;
  const schema = decodeSchema(layout.schema);
  const reader = new SplitReader(request, schema);
  const [types, positions] = [schema.fields.map(({ type }) => type), request.columns.map(({ position }) => position)];
  for (const metadata of place.batches) {
    const where = `batch at byte ${metadata.offset}`;
    const vectors = await decoding(file, where, () => reader.columns(metadata, types, positions));
    for (let start = 0; start < vectors[0].length; start += BATCH_ROWS) {
      const rowCount = Math.min(BATCH_ROWS, vectors[0].length - start);
      const columns = vectors.map((data, index) =>
        decoding(file, `${where}, column "${schema.fields[positions[index]].name}"`, () =>
          fromArrowData(rowCount === data.length ? data : data.slice(start, rowCount)),
        ),
      );
      yield { rowCount, columns: await Promise.all(columns) };
    }
  }
}

/** Arrow IPC files and streams. Feather version 2 is the same as the first. */
export const arrowFormat: FileFormat<IpcLayout, IpcPlace> = {
  optionNames: [],
  parsesText: false,
  describe: ({ file }) => decoding(file, 'metadata', () => describeIpc(file)),
  read: readSplit,
};
