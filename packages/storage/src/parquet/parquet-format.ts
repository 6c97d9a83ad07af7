import { TEXT } from '@planisphere/cascades';
import { type ColumnData, columnFromValues, concatColumns, type RowBatch, sliceBatch } from '@planisphere/runtime';
import { spreadRows } from '../columns/spread-rows.js';
import { flagOf } from '../external/table-options.js';
import { decoding, decodingError } from '../formats/corruption.js';
import type { FileFormat, ReadRequest } from '../formats/file-format.js';
import { ChunkReader } from './chunk-reader.js';
import { type Chunk, readFooter, type RowGroupPlace } from './footer.js';
import { nestedRows } from './nested-json.js';
import { decompressorOf } from './page-codecs.js';
import { type Field, flatLeafOf, leavesOf } from './schema.js';

/** Enough for the usual row group of DuckDB, whose columns are one page each and then need no copying. */
const MAX_BATCH_ROWS = 2 ** 17;
const MIN_BATCH_ROWS = 2 ** 8;
const BATCH_BYTES = 2 ** 25;

type Request = ReadRequest<readonly Field[], RowGroupPlace>;

/** Gives the next so many rows of a column. */
type RowSource = (rowCount: number) => ColumnData;

function flatRows(chunk: ChunkReader): RowSource {
  const nextPage = (): RowBatch => {
    const { count, definitions, values } = chunk.nextPage();
    if (!definitions) return { rowCount: count, columns: [values] };
    const nulls = new Uint8Array(count);
    for (let row = 0; row < count; row++) nulls[row] = definitions[row] ^ 1;
    return { rowCount: count, columns: [spreadRows(values, nulls)] };
  };
  let [page, used]: [RowBatch, number] = [{ rowCount: 0, columns: [] }, 0];
  return (wanted) => {
    const parts = [];
    for (let left = wanted; left > 0;) {
      while (used === page.rowCount) [page, used] = [nextPage(), 0];
      const rowCount = Math.min(left, page.rowCount - used);
      parts.push({ data: sliceBatch(page, used, used + rowCount).columns[0], rowCount });
      [used, left] = [used + rowCount, left - rowCount];
    }
    return parts.length === 1 ? parts[0].data : concatColumns(parts);
  };
}

function rowSourceOf(field: Field, chunks: readonly ChunkReader[]): RowSource {
  if (flatLeafOf(field)) return flatRows(chunks[0]);
  const next = nestedRows(field, chunks);
  return (length) => columnFromValues(Array.from({ length }, next), TEXT);
}

/** For each column, a reader of each of its leaves, over so many of the chunk's bytes. */
async function openChunks(request: Request, lengthOf: (chunk: Chunk) => number): Promise<ChunkReader[][]> {
  const { file, layout, place, columns } = request;
  const leaves = columns.map(({ position }) => leavesOf(layout[position]));
  const chunks = leaves.flat().map(({ index }) => place.chunks[index]);
  const stored = await request.read(chunks.map((chunk) => ({ offset: chunk.offset, length: lengthOf(chunk) })));
  const codecs = await decoding(file, `row group ${place.number}`, () =>
    Promise.all(chunks.map(({ codec }) => decompressorOf(codec))),
  );
  let next = 0;
  return leaves.map((own) => own.map((leaf) => new ChunkReader(stored[next], chunks[next], leaf, codecs[next++])));
}

function located<Result>({ file, place }: Request, [chunk]: readonly ChunkReader[], decode: () => Result): Result {
  try {
    return decode();
  } catch (cause) {
    const where = `row group ${place.number}, column "${chunk.leaf.name}", page at byte ${chunk.position}`;
    throw decodingError(file, where, cause);
  }
}

function batchRowsOf({ place, rowCount }: Request, chunks: readonly ChunkReader[]): number {
  const bytes = chunks.reduce(
    (sum, { leaf }) => sum + Math.max(place.chunks[leaf.index].expandedBytes, 4 * rowCount),
    0,
  );
  return Math.max(MIN_BATCH_ROWS, Math.min(MAX_BATCH_ROWS, Math.floor((BATCH_BYTES * rowCount) / bytes) || 0));
}

/**
 * hyparquet reads footers, page headers and the rarer encodings. Its own readers make an object of each value, so
 * pages are put into columns here.
 */
export const parquetFormat: FileFormat<readonly Field[], RowGroupPlace> = {
  optionNames: ['binary_as_string'],
  parsesText: false,
  describe: ({ file, options }) => readFooter(file, flagOf(options, 'binary_as_string', false)),

  async *read(request) {
    const chunks = await openChunks(request, ({ length }) => length);
    const sources = request.columns.map(({ position }, index) => rowSourceOf(request.layout[position], chunks[index]));
    const batchRows = batchRowsOf(request, chunks.flat());
    for (let left = request.rowCount; left > 0; left -= batchRows) {
      const rowCount = Math.min(left, batchRows);
      yield { rowCount, columns: sources.map((next, index) => located(request, chunks[index], () => next(rowCount))) };
    }
  },

  async listTexts(request) {
    const chunks = await openChunks(request, ({ dictionaryLength }) => dictionaryLength);
    return chunks.map((own) => located(request, own, () => own[0].texts()));
  },
};
