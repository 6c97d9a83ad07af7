import type { Fault } from './fault.js';
import { isSeekable, type TextFile } from './text-file.js';
import { nextLine, type TextWindow } from './text-window.js';

const MEASURED_LINES = 2000;
const MAX_CHUNK_BYTES = 16 * 2 ** 20;
/** Tiny cells do not make more tasks than this. */
const USUAL_MAX_CHUNKS = 4096;
/** Aiming a little low keeps most chunks from spilling into a second cell. */
const CELL_FILL = 0.96;

/** The records that start from `start` up to `end`, in bytes. */
export interface Chunk {
  readonly start: number;
  readonly end: number;
  /** Whether a record is known to start at `start`. */
  readonly certain: boolean;
}

/** It counts, fault and all, only if `start` is where the chunk before it ended. */
export interface ChunkOutcome {
  readonly start: number;
  readonly next: number;
  readonly fault?: Fault | undefined;
}

function averageLineBytes(head: TextWindow, start: number): number {
  let [at, lines] = [start, 0];
  for (; at < head.length && lines < MEASURED_LINES; lines++) at = nextLine(head, at);
  return Math.max(1, (at - start) / Math.max(1, lines));
}

/** Cuts a file into equal chunks of nearly `rows` rows, judging by its first lines. */
export function planChunks(file: TextFile, head: TextWindow, dataStart: number, rows: number): Chunk[] {
  if (!isSeekable(file)) return [{ start: dataStart, end: Infinity, certain: true }];
  const dataBytes = file.stored.size - dataStart;
  const wantedBytes = CELL_FILL * rows * averageLineBytes(head, dataStart);
  const chunkBytes = Math.ceil(Math.min(MAX_CHUNK_BYTES, Math.max(wantedBytes, dataBytes / USUAL_MAX_CHUNKS)));
  const length = Math.ceil(dataBytes / chunkBytes);
  const boundary = (index: number): number => dataStart + Math.round(dataBytes * (index / length));
  return Array.from({ length }, (_, index) => ({
    start: boundary(index),
    end: boundary(index + 1),
    certain: index === 0,
  }));
}

/** About how many bytes of text a file has, for choosing a thread. */
export function textBytesOf(file: TextFile, head: TextWindow): number {
  if (head.endsFile) return head.length;
  return isSeekable(file) ? file.stored.size : Infinity;
}

/** Redoes each chunk that guessed its first record wrongly. It stops after the first with a true fault. */
export async function settleChunks<Outcome extends ChunkOutcome>(
  chunks: readonly Chunk[],
  guessed: readonly Outcome[],
  redo: (chunk: Chunk, index: number) => Promise<Outcome>,
): Promise<Outcome[]> {
  const settled: Outcome[] = [];
  for (const [index, { start, end, certain }] of chunks.entries()) {
    const chunk = { start: certain ? start : settled[index - 1].next, end, certain: true };
    const isDoubtful = !certain && (guessed[index].start !== chunk.start || guessed[index].fault);
    settled.push(isDoubtful ? await redo(chunk, index) : guessed[index]);
    if (settled[index].fault) break;
  }
  return settled;
}
