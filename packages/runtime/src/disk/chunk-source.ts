import type { SourceColumn } from '@planisphere/cascades';
import { rowCountOf } from '../cells/batches.js';
import { JOB_MODULE } from '../execution/jobs.js';
import type { Query } from '../execution/query.js';
import { endOf, type Slice } from '../operators/sort/sort.js';
import type { Source } from '../sources/source.js';
import { streamSource } from '../sources/stream-source.js';
import type { Chunk, ChunkTask } from './chunk-file.js';

const [SPLIT_ROWS, SPLIT_BYTES] = [32_768, 2 ** 21];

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

/** The chunks' rows in order. A worker holds one chunk at a time. */
export function sourceOfChunks(query: Query, chunks: readonly Chunk[], reads: readonly SourceColumn[]): Source {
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
