import type { Column } from '@planisphere/cascades';
import { asText } from '../codegen/operand.js';
import type { Query } from '../execution/query.js';
import { type CollectOptions, collectInTurns } from '../pipeline/collect.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { type Relation, type StoredColumn, withoutDictionary } from '../sources/relation.js';
import type { SplitBounds } from '../sources/split-table.js';
import type { Dictionary } from '../values/dictionary.js';
import type { Appendix } from './append-chunks.js';
import type { Chunk } from './chunk-file.js';

/** Each chunk carries its dictionaries, so larger ones are written as text. */
const [MAX_ENTRIES, MAX_DICTIONARY_BYTES] = [256, 8192];
const [MAX_CHUNK_ROWS, MAX_CHUNK_BYTES] = [65_536, 4 * 2 ** 20];
/** A merge holds a chunk of every partition, in this share of memory. */
const MERGED_SHARE = 1 / 32;
/** Wide turns make large chunks. */
const MORSELS_A_THREAD = 8;
/** Writing this many values takes about as long as one row takes in a pipeline. */
const VALUES_A_ROW = 4;

export interface WriteOptions extends Pick<CollectOptions, 'partitionBy'> {
  /** Whether the rows come in an order that a merge will need. */
  readonly sorted?: boolean;
  /** No turn starts once this many rows are written. */
  readonly enoughRows?: number;
  /** Is shown each turn's rows, and the bytes that were written for them. It may throw. */
  readonly onTurn: (rows: Relation, bytes: number) => void;
}

function isSmall({ size, utf8 }: Dictionary): boolean {
  return size <= MAX_ENTRIES && utf8.bytes.length <= MAX_DICTIONARY_BYTES;
}

function writable(query: Query, pipeline: Pipeline, column: Column): Column {
  const { form } = pipeline.vectorsOf(column).layout;
  if (form.kind !== 'code' || isSmall(form.dictionary)) return column;
  const text = query.ids.column(column.name, column.type);
  pipeline.columns.addVectors(
    text.id,
    pipeline.compute('spellOut', ({ kernel, read }) => asText(kernel, read(column))),
  );
  return text;
}

function boundsOf({ layout: { form, nullable } }: StoredColumn): SplitBounds {
  return { ...(form.kind === 'integer' && { min: form.min, max: form.max }), ...(!nullable && { nullCount: 0 }) };
}

/** One list for each thread. */
function appendicesOf(
  { rowCount, boundaries = [0, rowCount] }: Relation,
  paths: readonly string[],
  threads: number,
): Appendix[][] {
  const filled = paths
    .map((path, part) => ({ path, start: boundaries[part], end: boundaries[part + 1] }))
    .filter(({ start, end }) => start < end);
  const length = Math.min(threads, filled.length);
  return Array.from({ length }, (_, thread) => filled.filter((_, index) => index % length === thread));
}

/** Runs a pipeline in turns into new files, one for each partition that rows are routed to. Gives each file's chunks. */
export async function writeChunks(
  query: Query,
  pipeline: Pipeline,
  columns: readonly Column[],
  paths: readonly string[],
  { partitionBy, sorted = false, enoughRows = Infinity, onTurn }: WriteOptions,
): Promise<Chunk[][]> {
  const files = new Map(paths.map((path): [string, Chunk[]] => [path, []]));
  const written = columns.map((column) => writable(query, pipeline, column));
  const chunkBytes = Math.min(MAX_CHUNK_BYTES, (MERGED_SHARE * query.roomBytes) / (sorted ? query.partitions : 1));
  const chunkRows = Math.min(MAX_CHUNK_ROWS, query.safeRows);
  for await (const rows of collectInTurns(query, pipeline, written, {
    partitionBy,
    morselsAThread: MORSELS_A_THREAD,
  })) {
    const bounds = rows.columns.map(boundsOf);
    const entries = rows.columns.map(({ layout: { form } }) =>
      form.kind === 'code' ? form.dictionary.entries : undefined,
    );
    const task = {
      rowCount: rows.rowCount,
      columns: rows.columns.map(withoutDictionary),
      entries,
      chunkRows,
      chunkBytes,
      withHeads: sorted,
    };
    const tasks = appendicesOf(rows, paths, query.threads).map((appendices) => ({ ...task, appendices }));
    const appended = (await query.run('appendChunks', tasks, (rows.rowCount * columns.length) / VALUES_A_ROW)).flat();
    for (const chunk of appended) {
      const chunks = files.get(chunk.path);
      const last = chunks?.at(-1);
      chunks?.push({ ...chunk, offset: last ? last.offset + last.length : 0, bounds, entries });
    }
    onTurn(
      rows,
      appended.reduce((sum, { length }) => sum + length, 0),
    );
    if ((enoughRows -= rows.rowCount) <= 0) break;
  }
  return [...files.values()];
}
