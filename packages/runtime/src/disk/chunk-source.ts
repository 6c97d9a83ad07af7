import type { SourceColumn } from '@planisphere/cascades';
import { concatBatches, rowCountOf } from '../cells/batches.js';
import { MAX_CELL_ROWS } from '../cells/cell.js';
import { encodeCell } from '../cells/encode-cell.js';
import { JOB_MODULE } from '../execution/jobs.js';
import type { Query } from '../execution/query.js';
import { endOf, type Slice } from '../operators/sort/sort.js';
import { type Source, sourceOfRelations } from '../sources/source.js';
import { streamSource } from '../sources/stream-source.js';
import { tableColumn } from '../sources/table-source.js';
import { type Chunk, type ChunkTask, readChunk } from './chunk-file.js';

const [SPLIT_ROWS, SPLIT_BYTES] = [32_768, 2 ** 21];
/** Reading so many bytes takes about as long as one row takes in a pipeline. */
const BYTES_A_ROW = 4;

/** Neighbours in groups, each of which ends at the chunk that fills it. */
export function groupChunks(chunks: readonly Chunk[], fullness: (chunk: Chunk) => number): Chunk[][] {
  const groups: Chunk[][] = [];
  let filled = 1;
  for (const chunk of chunks) {
    if (filled >= 1) {
      groups.push([]);
      filled = 0;
    }
    groups[groups.length - 1].push(chunk);
    filled += fullness(chunk);
  }
  return groups;
}

export function sliceChunks(chunks: readonly Chunk[], slice: Slice): Chunk[] {
  let before = 0;
  return chunks.flatMap((chunk) => {
    const [start, end] = [Math.max(0, slice.offset - before), Math.min(chunk.rowCount, endOf(slice) - before)];
    before += chunk.rowCount;
    return start < end ? { ...chunk, skipped: start, rowCount: end - start } : [];
  });
}

/** Every text of a column, if all chunks hold it as codes. */
function entriesOf(chunks: readonly Chunk[], position: number): readonly string[] | undefined {
  const lists = [...new Set(chunks.map(({ entries }) => entries[position]))];
  return lists.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
}

/** So few rows are done with before a worker could have read them. Their text must last as long as the task. */
function sourceInMemory(query: Query, chunks: readonly Chunk[], reads: readonly SourceColumn[]): Source {
  const positions = reads.map(({ position }) => position);
  const batch = concatBatches(chunks.map((chunk) => readChunk(chunk, positions)));
  const cell = encodeCell(
    batch,
    reads.map(({ column }) => column.type),
    query.newArena(),
  );
  const columns = new Map(
    reads.map(({ column }, at) => [column.id, tableColumn([{ cell, firstRowId: 0 }], at, column.type)]),
  );
  return { pieces: [{ segment: 0, start: 0, end: cell.rowCount }], columns, memory: [] };
}

/** The chunks' rows in order. Unless they are few, a worker holds one chunk at a time. */
export function sourceOfChunks(query: Query, chunks: readonly Chunk[], reads: readonly SourceColumn[]): Source {
  if (chunks.length === 0)
    return sourceOfRelations(
      [],
      reads.map(({ column }) => column),
    );
  const bytes = chunks.reduce((sum, { length }) => sum + length, 0);
  const isFew = query.isSmall(bytes / BYTES_A_ROW) && rowCountOf(chunks) <= Math.min(MAX_CELL_ROWS, query.safeRows);
  if (isFew) return sourceInMemory(query, chunks, reads);
  const positions = reads.map(({ position }) => position);
  const groups = groupChunks(chunks, ({ rowCount, length }) =>
    Math.max(rowCount / Math.min(SPLIT_ROWS, query.safeRows), length / SPLIT_BYTES),
  );
  const tasks = groups.map((group): ChunkTask => ({
    chunks: group.map(({ bounds: _bounds, entries: _entries, head: _head, ...place }) => place),
    positions,
  }));
  const bounded = chunks.map(({ rowCount, bounds }) => ({ rowCount, columns: bounds }));
  const entries = positions.map((position) => entriesOf(chunks, position));
  const source = streamSource(
    bounded,
    reads,
    { reader: { module: JOB_MODULE, export: 'readChunks' }, tasks, entries },
    () => {},
  );
  return { ...source, pieces: groups.map((group, segment) => ({ segment, start: 0, end: rowCountOf(group) })) };
}
