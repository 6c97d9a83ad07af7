import { type ColumnShape, type FiledArray, hasBit } from '@planisphere/runtime';
import { CompressionType } from 'apache-arrow/fb/compression-type';
import { MetadataVersion } from 'apache-arrow/enum';
import { FileBlock, Footer } from 'apache-arrow/ipc/metadata/file';
import {
  BodyCompression,
  BufferRegion,
  DictionaryBatch,
  FieldNode,
  Message,
  RecordBatch,
} from 'apache-arrow/ipc/metadata/message';
import { Field, Schema } from 'apache-arrow/schema';
import { type DataType, Dictionary, FixedSizeBinary, Float64, Int8, Int16, Int32, Utf8 } from 'apache-arrow/type';
import { END_MARK, fileEnd, PADDED_MAGIC } from '../arrow/ipc-file.js';

const ALIGNMENT = 8;
const TRIPLE_BYTES = 24;
const LZ4 = new BodyCompression(CompressionType.LZ4_FRAME);

/** An array as it is in memory, and as it is stored: the same bytes, or an LZ4 frame of them. */
export interface PackedArray {
  readonly plain: Uint8Array;
  readonly stored: Uint8Array;
}

export interface PackedColumn {
  readonly name: string;
  readonly shape: ColumnShape;
  /** In the order of `arraysOf`. */
  readonly arrays: readonly PackedArray[];
}

const NO_VALIDITY: PackedArray = { plain: new Uint8Array(), stored: new Uint8Array() };

function arrowTypeOf(shape: ColumnShape, position: number): DataType {
  switch (shape.kind) {
    case 'numbers':
      return new { 1: Int8, 2: Int16, 4: Int32, 8: Float64 }[shape.width]();
    case 'triples':
      return new FixedSizeBinary(TRIPLE_BYTES);
    case 'text':
      return new Utf8();
    case 'dictionary':
      return new Dictionary(new Utf8(), shape.width === 1 ? new Int8() : new Int16(), position);
  }
}

function nodeOf({ arrays: [{ plain: validity }] }: PackedColumn, rowCount: number): FieldNode {
  let nulls = 0;
  if (validity.length > 0) for (let row = 0; row < rowCount; row++) if (!hasBit(validity, row)) nulls++;
  return new FieldNode(rowCount, nulls);
}

function padded(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

/** A buffer that is not empty starts with its full length, or with -1 if it is not compressed. */
function bufferParts({ plain, stored }: PackedArray): Uint8Array[] {
  if (plain.length === 0) return [];
  return [new Uint8Array(BigInt64Array.of(stored === plain ? -1n : BigInt(plain.length)).buffer), stored];
}

/** The bytes of an Arrow IPC file with one record batch, and the place of each array among them. */
export class ArrowFrame {
  readonly parts: Uint8Array[] = [];
  private readonly offsets = new Map<PackedArray, number>();
  private position = 0;

  constructor(rowCount: number, columns: readonly PackedColumn[]) {
    const schema = new Schema(columns.map(({ name, shape }, at) => new Field(name, arrowTypeOf(shape, at), true)));
    this.append(PADDED_MAGIC);
    this.appendMetadata(Message.from(schema));
    const dictionaries = columns.flatMap(({ shape, arrays }, id) => {
      if (shape.kind !== 'dictionary') return [];
      const entries = [NO_VALIDITY, ...arrays.slice(2)];
      return this.appendBatch(shape.size, [new FieldNode(shape.size, 0)], entries, id);
    });
    const batch = this.appendBatch(
      rowCount,
      columns.map((column) => nodeOf(column, rowCount)),
      columns.flatMap(({ shape, arrays }) => (shape.kind === 'dictionary' ? arrays.slice(0, 2) : arrays)),
    );
    this.parts.push(END_MARK, ...fileEnd(Footer.encode(new Footer(schema, MetadataVersion.V5, [batch], dictionaries))));
  }

  placeOf(array: PackedArray): FiledArray {
    return [this.offsets.get(array) ?? 0, array.stored.length, array.plain.length];
  }

  private append(bytes: Uint8Array): void {
    this.parts.push(bytes, new Uint8Array(padded(bytes.length) - bytes.length));
    this.position += padded(bytes.length);
  }

  private appendMetadata(message: Message): void {
    const metadata = Message.encode(message);
    this.append(new Uint8Array(Int32Array.of(-1, padded(metadata.length)).buffer));
    this.append(metadata);
  }

  private appendBatch(
    length: number,
    nodes: FieldNode[],
    arrays: readonly PackedArray[],
    dictionary?: number,
  ): FileBlock {
    const buffers = arrays.map(bufferParts);
    let bodyBytes = 0;
    const regions = buffers.map((parts) => {
      const region = new BufferRegion(
        bodyBytes,
        parts.reduce((sum, part) => sum + part.length, 0),
      );
      bodyBytes += padded(region.length);
      return region;
    });
    const batch = new RecordBatch(length, nodes, regions, LZ4);
    const start = this.position;
    this.appendMetadata(
      Message.from(dictionary === undefined ? batch : new DictionaryBatch(batch, dictionary), bodyBytes),
    );
    const block = new FileBlock(this.position - start, bodyBytes, start);
    buffers.forEach((parts, index) => {
      for (const part of parts) {
        this.offsets.set(arrays[index], this.position);
        this.append(part);
      }
    });
    return block;
  }
}
