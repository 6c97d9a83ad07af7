import { isUtf8 } from 'node:buffer';
import { isFloatType, PlanisphereError, TEXT, type Value } from '@planisphere/cascades';
import { bufferOf, valueReader, viewOf } from '@planisphere/runtime';
import type { ColumnChunk, ColumnMetaData, CompressionCodec, RowGroup } from 'hyparquet';
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { StoredFile } from '../files/file-store.js';
import { readRange } from '../files/stores.js';
import { decodingError } from '../formats/corruption.js';
import type { FileDescription, Split, SplitColumn } from '../formats/file-format.js';
import { logicalValues } from './logical-values.js';
import { type Field, fieldsOf, flatLeafOf, type Leaf, leavesOf } from './schema.js';

/** The footer's length, and the letters PAR1. */
const TRAILER_BYTES = 8;
/** Most footers are within this much of the end, so that one read is enough. */
const TAIL_BYTES = 2 ** 14;
const MAX_LISTED_DICTIONARY_BYTES = 2 ** 14;
/** These writers give no greatest value for a chunk with a NaN, or give NaN. Others pass over it. */
const MINDS_NAN = /^(DuckDB|parquet-mr)/;
/** These leave the header of the dictionary's page out of a chunk's length. */
const UNDERCOUNTS_CHUNKS = /^parquet-mr($| version 1\.[0-2]\.)/;
const MAX_DICTIONARY_HEADER_BYTES = 32;

/** Where one leaf of a row group lies. */
export interface Chunk {
  readonly offset: number;
  readonly length: number;
  /** 0 without a dictionary. */
  readonly dictionaryLength: number;
  readonly expandedBytes: number;
  readonly valueCount: number;
  readonly codec: CompressionCodec;
}

export interface RowGroupPlace {
  /** Counted from 1. */
  readonly number: number;
  /** By leaf. */
  readonly chunks: readonly Chunk[];
}

/** Thrift's Statistics, by field number. hyparquet's reading of them rounds decimals, so the bytes are read here. */
interface RawStatistics {
  /** The greatest and least value in signed order, as old writers gave them. */
  readonly field_1?: Uint8Array;
  readonly field_2?: Uint8Array;
  /** The same in the type's own order. */
  readonly field_5?: Uint8Array;
  readonly field_6?: Uint8Array;
  /** The number of NaNs. */
  readonly field_9?: bigint;
}

interface RawChunk {
  readonly field_3?: { readonly field_12?: RawStatistics };
}

async function footerBytes(file: StoredFile): Promise<Uint8Array> {
  const tailLength = Math.min(file.size, TAIL_BYTES);
  const tail = bufferOf(await readRange(file, file.size - tailLength, tailLength));
  const magic = tail.subarray(-4).toString('latin1');
  if (magic === 'PARE') throw new PlanisphereError('UNSUPPORTED', `${file.name} is encrypted, which is not supported`);
  if (magic !== 'PAR1' || tailLength < TRAILER_BYTES) {
    const message = `${file.name} is truncated, or is no Parquet file: it ends at byte ${file.size} without "PAR1"`;
    throw new PlanisphereError('BAD_FILE', message);
  }
  const length = tail.readUInt32LE(tailLength - TRAILER_BYTES) + TRAILER_BYTES;
  return length <= tailLength ? tail.subarray(-length) : readRange(file, file.size - length, length);
}

function metadataOf({ meta_data: metadata, file_path: path }: ColumnChunk, leaf: Leaf): ColumnMetaData {
  if (!metadata || path) throw new Error(`column "${leaf.name}" is encrypted, or lies in another file`);
  if (metadata.type !== leaf.physical) throw new Error(`column "${leaf.name}" has two types`);
  return metadata;
}

function chunkOf(metadata: ColumnMetaData, writer: string): Chunk {
  const data = Number(metadata.data_page_offset);
  // Some writers give 0 for no dictionary, and some for no data.
  const dictionary = Number(metadata.dictionary_page_offset) || data;
  const offset = Math.min(dictionary, data || dictionary);
  return {
    offset,
    length:
      Number(metadata.total_compressed_size) + (UNDERCOUNTS_CHUNKS.test(writer) ? MAX_DICTIONARY_HEADER_BYTES : 0),
    dictionaryLength: Math.max(0, data - offset),
    expandedBytes: Number(metadata.total_uncompressed_size),
    valueCount: Number(metadata.num_values),
    codec: metadata.codec,
  };
}

function boundOf(bytes: Uint8Array | undefined, leaf: Leaf): Value | undefined {
  if (!bytes || (leaf.width > 0 && bytes.length !== leaf.width)) return undefined;
  const stored = leaf.width > 0 ? bytes : ({ kind: 'text', offsets: Int32Array.of(0, bytes.length), bytes } as const);
  // A writer may have cut a long text in the middle of a character.
  if (leaf.type.kind === 'text' && leaf.meaning === 'plain' && !isUtf8(bytes)) return undefined;
  const value = valueReader(logicalValues(stored, leaf), leaf.type, 1)(0);
  return Number.isNaN(value) ? undefined : value;
}

function boundsOf(raw: RawStatistics, leaf: Leaf, writer: string): Pick<SplitColumn, 'min' | 'max'> {
  if (leaf.physical === 'INT96' || leaf.type.kind === 'interval') return {};
  const isSigned = !leaf.physical.endsWith('BYTE_ARRAY') && leaf.meaning !== 'unsigned';
  const min = boundOf(raw.field_6 ?? (isSigned ? raw.field_2 : undefined), leaf);
  const max = boundOf(raw.field_5 ?? (isSigned ? raw.field_1 : undefined), leaf);
  if (!isFloatType(leaf.type)) return { min, max };
  if (min === undefined || max === undefined) return {};
  // NaN is the greatest value in SQL.
  return raw.field_9 === 0n || (raw.field_6 && raw.field_9 === undefined && MINDS_NAN.test(writer))
    ? { min, max }
    : { min };
}

function isAllCoded({ encoding_stats: pages, encodings }: ColumnMetaData): boolean {
  const used =
    pages?.filter((page) => page.page_type !== 'DICTIONARY_PAGE').map(({ encoding }) => encoding) ?? encodings;
  return used.every((encoding) => /DICTIONARY$|^RLE$|^BIT_PACKED$/.test(encoding));
}

class FooterReader {
  private readonly leaves: readonly Leaf[];

  constructor(
    private readonly fields: readonly Field[],
    private readonly writer: string,
  ) {
    this.leaves = fields.flatMap(leavesOf);
  }

  split(group: RowGroup, raw: readonly RawChunk[], number: number): Split<RowGroupPlace> {
    const rowCount = Number(group.num_rows);
    if (group.columns.length !== this.leaves.length) throw new Error(`row group ${number} lacks some columns`);
    const metadata = this.leaves.map((leaf) => metadataOf(group.columns[leaf.index], leaf));
    const chunks = metadata.map((chunk) => chunkOf(chunk, this.writer));
    const fits = ({ index, maxRepetition }: Leaf): boolean =>
      maxRepetition > 0 ? chunks[index].valueCount >= rowCount : chunks[index].valueCount === rowCount;
    if (!(rowCount >= 0 && rowCount < 2 ** 31 && this.leaves.every(fits)))
      throw new Error(`the columns of row group ${number} do not have its ${rowCount} rows`);
    const bytesOf = (leaves: readonly Leaf[]): number =>
      leaves.reduce((sum, { index }) => sum + chunks[index].length, 0);
    const columns = this.fields.map((field): SplitColumn => {
      const leaf = flatLeafOf(field);
      if (!leaf) return { bytes: bytesOf(leavesOf(field)) };
      return this.column(leaf, metadata[leaf.index], chunks[leaf.index], raw[leaf.index].field_3?.field_12 ?? {});
    });
    return { rowCount, bytes: bytesOf(this.leaves), columns, place: { number, chunks } };
  }

  private column(
    leaf: Leaf,
    metadata: ColumnMetaData,
    { length, dictionaryLength }: Chunk,
    raw: RawStatistics,
  ): SplitColumn {
    const { null_count: nulls, distinct_count: distinct } = metadata.statistics ?? {};
    const isSmallDictionary = dictionaryLength > 0 && dictionaryLength <= MAX_LISTED_DICTIONARY_BYTES;
    return {
      ...boundsOf(raw, leaf, this.writer),
      nullCount: leaf.maxDefinition === 0 ? 0 : nulls === undefined ? undefined : Number(nulls),
      distinctCount: distinct === undefined ? undefined : Number(distinct),
      bytes: length,
      listsTexts: leaf.type.kind === 'text' && isSmallDictionary && isAllCoded(metadata),
    };
  }
}

export async function readFooter(
  file: StoredFile,
  binaryAsText: boolean,
): Promise<FileDescription<readonly Field[], RowGroupPlace>> {
  const bytes = await footerBytes(file);
  try {
    const metadata = parquetMetadata(bytes, { geoparquet: false });
    const rawGroups: { field_1: RawChunk[] }[] = deserializeTCompactProtocol({
      view: viewOf(bytes),
      offset: 0,
    }).field_4;
    const root = parquetSchema(metadata);
    const fields = fieldsOf(root, binaryAsText);
    const reader = new FooterReader(fields, metadata.created_by ?? '');
    return {
      columns: fields.map((field, position) => ({
        name: root.children[position].element.name,
        type: flatLeafOf(field)?.type ?? TEXT,
      })),
      splits: metadata.row_groups.map((group, index) => reader.split(group, rawGroups[index].field_1, index + 1)),
      layout: fields,
    };
  } catch (cause) {
    throw decodingError(file, `the footer at byte ${file.size - bytes.length}`, cause);
  }
}
