import { crc32 } from 'node:zlib';
import { TEXT } from '@planisphere/cascades';
import { allRows, type ColumnData, takeRows, valuesOfColumn, viewOf } from '@planisphere/runtime';
import type { Encoding, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import type { Decompressor } from '../formats/codecs.js';
import type { Chunk } from './footer.js';
import { endsEarly, readLevels, readRuns } from './hybrid-runs.js';
import { logicalValues } from './logical-values.js';
import type { Leaf } from './schema.js';
import { storedValues } from './stored-values.js';

/** A larger dictionary is spelled out in each page, since making a string of each entry would cost more. */
const MAX_STRING_ENTRIES = 4096;
const MAX_PAGE_VALUES = 2 ** 26;

/** A level that is left out is the leaf's greatest for every entry. */
export interface Page {
  /** Entries, NULLs among them. */
  readonly count: number;
  readonly definitions: Int32Array | undefined;
  readonly repetitions: Int32Array | undefined;
  /** Of the entries that are not NULL. */
  readonly values: ColumnData;
  readonly valueCount: number;
}

interface Dictionary {
  readonly values: ColumnData;
  readonly size: number;
  readonly strings: readonly string[] | undefined;
}

function lookUp(runs: Uint8Array, width: number, count: number, { values, size, strings }: Dictionary): ColumnData {
  if (values.kind === 'numbers' && values.values instanceof Int32Array)
    return { kind: 'numbers', values: readRuns(runs, width, count, values.values) };
  const codes = readRuns(runs, width, count, allRows(size));
  if (strings) return { kind: 'dictionary', codes, entries: strings };
  return takeRows({ rowCount: size, columns: [values] }, codes).columns[0];
}

function countOf(levels: Int32Array, level: number): number {
  let count = 0;
  for (let i = 0; i < levels.length; i++) if (levels[i] === level) count++;
  return count;
}

/** Reads the pages of one column of one row group, in turn. */
export class ChunkReader {
  /** Where in the file the page that is being read starts. */
  position: number;
  private readonly reader: { view: DataView; offset: number };
  private dictionary: Dictionary | undefined;
  private remaining: number;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly chunk: Chunk,
    readonly leaf: Leaf,
    private readonly decompress: Decompressor,
  ) {
    this.reader = { view: viewOf(bytes), offset: 0 };
    this.position = chunk.offset;
    this.remaining = chunk.valueCount;
  }

  get isDone(): boolean {
    return this.remaining === 0;
  }

  /** The entries of the first page, which is a dictionary of text. */
  texts(): string[] {
    const { values, size } = this.readDictionary(...this.nextStored());
    return valuesOfColumn(values, TEXT, size).map(String);
  }

  nextPage(): Page {
    for (;;) {
      const [header, stored] = this.nextStored();
      if (header.type === 'DICTIONARY_PAGE') this.dictionary = this.readDictionary(header, stored);
      else if (header.type === 'DATA_PAGE') return this.readPage(header, stored);
      else if (header.type === 'DATA_PAGE_V2') return this.readPageV2(header, stored);
    }
  }

  private nextStored(): [PageHeader, Uint8Array] {
    const { reader, bytes } = this;
    this.position = this.chunk.offset + reader.offset;
    if (reader.offset >= bytes.length) throw endsEarly();
    const header = parquetHeader(reader);
    const { compressed_page_size: length, crc } = header;
    if (!(length >= 0 && length <= bytes.length - reader.offset)) throw new Error('the page runs past its column');
    const stored = bytes.subarray(reader.offset, (reader.offset += length));
    if (crc !== undefined && crc !== (crc32(stored) | 0)) throw new Error('the page does not match its checksum');
    return [header, stored];
  }

  private expand(stored: Uint8Array, size: number): Uint8Array {
    if (!(size >= 0 && size <= this.chunk.expandedBytes)) throw new Error(`the page claims ${size} bytes`);
    const page = size === 0 ? stored.subarray(0, 0) : this.decompress(stored, size);
    if (page.length !== size) throw new Error(`the page holds ${page.length} bytes, and not ${size}`);
    return page;
  }

  private readDictionary(header: PageHeader, stored: Uint8Array): Dictionary {
    const size = header.dictionary_page_header?.num_values ?? -1;
    if (!(size >= 0)) throw new Error('the dictionary has no size');
    const page = this.expand(stored, header.uncompressed_page_size);
    const values = logicalValues(storedValues(page, 'PLAIN', size, this.leaf), this.leaf);
    const isFew = values.kind === 'text' && size > 0 && size <= MAX_STRING_ENTRIES;
    return { values, size, strings: isFew ? valuesOfColumn(values, TEXT, size).map(String) : undefined };
  }

  private take(count: number | undefined): number {
    if (count === undefined || !(count >= 0 && count <= Math.min(this.remaining, MAX_PAGE_VALUES)))
      throw new Error(`the page claims ${count} values`);
    this.remaining -= count;
    return count;
  }

  private readPage({ data_page_header: header, uncompressed_page_size: size }: PageHeader, stored: Uint8Array): Page {
    const count = this.take(header?.num_values);
    let rest = this.expand(stored, size);
    const levels = (max: number, encoding: Encoding | undefined): Int32Array | undefined => {
      if (max === 0) return undefined;
      if (encoding !== 'RLE') throw new Error(`its levels have the encoding ${encoding}, which is not supported`);
      const end = 4 + viewOf(rest).getUint32(0, true);
      const runs = rest.subarray(4, end);
      rest = rest.subarray(end);
      return readLevels(runs, max, count);
    };
    const repetitions = levels(this.leaf.maxRepetition, header?.repetition_level_encoding);
    const definitions = levels(this.leaf.maxDefinition, header?.definition_level_encoding);
    return this.withValues({ count, repetitions, definitions }, rest, header?.encoding ?? 'PLAIN');
  }

  /** Its levels are not compressed. */
  private readPageV2(
    { data_page_header_v2: header, uncompressed_page_size: size }: PageHeader,
    stored: Uint8Array,
  ): Page {
    if (!header) throw new Error('the page has no header');
    const count = this.take(header.num_values);
    const middle = header.repetition_levels_byte_length;
    const end = middle + header.definition_levels_byte_length;
    const repetitions = readLevels(stored.subarray(0, middle), this.leaf.maxRepetition, count);
    const definitions = readLevels(stored.subarray(middle, end), this.leaf.maxDefinition, count);
    const rest = header.is_compressed ? this.expand(stored.subarray(end), size - end) : stored.subarray(end);
    return this.withValues({ count, repetitions, definitions }, rest, header.encoding);
  }

  private withValues(levels: Omit<Page, 'values' | 'valueCount'>, page: Uint8Array, encoding: Encoding): Page {
    const { leaf, dictionary } = this;
    const valueCount = levels.definitions ? countOf(levels.definitions, leaf.maxDefinition) : levels.count;
    const isCoded = encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY';
    if (isCoded && valueCount > 0 && (!dictionary || page.length === 0))
      throw new Error('its dictionary or its codes are missing');
    const values =
      isCoded && dictionary
        ? lookUp(page.subarray(1), page[0], valueCount, dictionary)
        : logicalValues(storedValues(page, encoding, valueCount, leaf), leaf);
    return { ...levels, values, valueCount };
  }
}
