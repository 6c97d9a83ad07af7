import { nameKey } from '@planisphere/cascades';
import type { RowBatch } from '@planisphere/runtime';
import type { ReadRequest } from '../formats/file-format.js';
import type { Chunk } from './chunks.js';
import { decodeBatch } from './decode-chunk.js';
import { FaultError } from './fault.js';
import { locateFault } from './locate-fault.js';
import { scanChunk, type TextSource } from './scan-chunk.js';
import type { Spelling } from './spelling.js';

/** All that is needed to read a described file. */
export interface TextLayout extends TextSource {
  readonly names: readonly string[];
  readonly spellings: readonly Spelling[];
}

/** A name for each field: an empty one is numbered by its position, and one that repeats in any case gets a suffix. */
export function distinctNames(written: readonly string[]): string[] {
  const reserved = new Set(written.map(nameKey));
  const taken = new Set<string>();
  return written.map((name, field) => {
    const stem = name === '' ? `column${field + 1}` : name;
    const isFree = (other: string): boolean =>
      !taken.has(nameKey(other)) && (other === name || !reserved.has(nameKey(other)));
    let chosen = stem;
    for (let copy = 2; !isFree(chosen); copy++) chosen = `${stem}_${copy}`;
    taken.add(nameKey(chosen));
    return chosen;
  });
}

export async function* readSplit({
  layout,
  place,
  columns,
  read,
}: ReadRequest<TextLayout, Chunk>): AsyncGenerator<RowBatch> {
  const wanted = columns.map(({ position, type }) => ({ field: position, type, spelling: layout.spellings[position] }));
  const scan = scanChunk(layout, place, async (offset, length) => (await read([{ offset, length }]))[0]);
  try {
    for await (const batch of scan) if (batch.rowCount > 0) yield decodeBatch(batch, wanted);
  } catch (error) {
    throw error instanceof FaultError ? await locateFault(layout.file, error.fault, layout.names) : error;
  }
}
