import type { Placement } from '../tables/placement.js';
import { type FileWindow, nextLine } from './file-window.js';
import type { FileLayout } from './header.js';
import type { Chunk } from './read-chunk.js';

const MEASURED_LINES = 2000;
const MAX_CHUNK_BYTES = 32 * 2 ** 20;
const MAX_CHUNK_FIELDS = 2 ** 22;
/** Tiny cells do not make more tasks than this. */
const USUAL_MAX_CHUNKS = 4096;
/** Aiming a little low keeps most chunks from spilling into a second cell. */
const CELL_FILL = 0.96;
const BATCH_HEADROOM = 1.25;

function averageLineBytes(head: FileWindow, start: number): number {
  let [at, lines] = [start, 0];
  for (; at < head.length && lines < MEASURED_LINES; lines++) at = nextLine(head, at);
  return Math.max(1, (at - start) / Math.max(1, lines));
}

/** Cuts a file into equal chunks that each fill about a cell in every partition, judging by its first lines. */
export function planChunks(
  head: FileWindow,
  fileBytes: number,
  { columns, dataStart }: FileLayout,
  { cellRows, partitions }: Placement,
): { chunks: Chunk[]; batchRows: number } {
  const [dataBytes, lineBytes] = [fileBytes - dataStart, averageLineBytes(head, dataStart)];
  const mostRows = MAX_CHUNK_FIELDS / columns.length;
  const wantedBytes = Math.min(CELL_FILL * cellRows * partitions, mostRows) * lineBytes;
  const chunkBytes = Math.ceil(Math.min(MAX_CHUNK_BYTES, Math.max(wantedBytes, dataBytes / USUAL_MAX_CHUNKS)));
  const length = Math.ceil(dataBytes / chunkBytes);
  const boundary = (index: number): number => dataStart + Math.round(dataBytes * (index / length));
  const chunkAt = (_: unknown, index: number): Chunk => ({
    start: boundary(index),
    end: boundary(index + 1),
    certain: index === 0,
  });
  const expectedRows = Math.min(Math.min(chunkBytes, dataBytes) / lineBytes, mostRows);
  // An odd length keeps the fields of one record out of each other's cache sets.
  return { chunks: Array.from({ length }, chunkAt), batchRows: Math.ceil(BATCH_HEADROOM * expectedRows) | 1 };
}
