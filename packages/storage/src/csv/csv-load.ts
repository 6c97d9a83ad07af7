import { type BoundCopy, PlanisphereError } from '@planisphere/cascades';
import type { Cell } from '@planisphere/runtime';
import { KeyViolation } from '../constraints/violations.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { joinPartitions, type Placement } from '../tables/placement.js';
import type { Partitions } from '../tables/stored-cell.js';
import { type Dialect, dialectOf } from './dialect.js';
import { type Fault, FaultError } from './fault.js';
import { type FileWindow, findFile, lineAt, nextLine, readWindow, type SourceFile } from './file-window.js';
import { findDataStart } from './header.js';
import { findKeyInChunk, loadChunk, type LoadedChunk } from './load-chunk.js';
import type { Chunk, CsvSource } from './read-chunk.js';

const HEAD_BYTES = 2 ** 20;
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

/** One `COPY ... FROM`: it cuts the file into chunks for the workers, and puts their cells in order. */
export class CsvLoad {
  private readonly file: SourceFile;
  private readonly dialect: Dialect;
  /** The chunks that have been read, with their true bounds. */
  private readonly chunks: { source: CsvSource; chunk: Chunk }[] = [];

  constructor(
    private readonly statement: BoundCopy,
    private readonly placement: Placement,
    private readonly jobs: JobRunner,
  ) {
    this.dialect = dialectOf(statement);
    this.file = findFile(statement.path);
  }

  async read(): Promise<Partitions<Cell>> {
    try {
      return await this.readChunks();
    } catch (error) {
      throw error instanceof FaultError ? await this.describe(error.fault) : error;
    }
  }

  /** Adds the file and line to a violation of a key, which is found only once all rows are read. */
  async locate(error: unknown): Promise<unknown> {
    if (!(error instanceof KeyViolation)) return error;
    const { key, code, message } = error;
    const found = await this.jobs.run(
      findKeyInChunk,
      this.chunks.map((task) => ({ ...task, key })),
      this.file.size,
    );
    const offsets = found.flat();
    const offset = (error.repeated ? offsets.at(1) : undefined) ?? offsets.at(0);
    if (offset === undefined) return new PlanisphereError(code, `${this.file.name}: ${message}`);
    return this.describe({ code, message, offset });
  }

  private async describe({ code, message, offset, field }: Fault): Promise<PlanisphereError> {
    const { table, columns } = this.statement;
    const place = [this.file.name, `line ${await lineAt(this.file, offset)}`];
    if (field !== undefined)
      place.push(`column ${field + 1}${field < columns.length ? ` (${table.columns[columns[field]].name})` : ''}`);
    return new PlanisphereError(code, `${place.join(', ')}: ${message}`);
  }

  private plan(): { source: CsvSource; chunks: Chunk[] } {
    const { file, dialect, placement } = this;
    const { table, columns } = this.statement;
    const head = readWindow(file, 0, HEAD_BYTES);
    const names = columns.map((position) => table.columns[position].name);
    const dataStart = findDataStart(
      head,
      dialect,
      names,
      columns.some((position, field) => position !== field),
    );
    const [dataBytes, lineBytes] = [file.size - dataStart, averageLineBytes(head, dataStart)];
    const wantedRows = Math.min(
      CELL_FILL * placement.cellRows * placement.partitions,
      MAX_CHUNK_FIELDS / columns.length,
    );
    const chunkBytes = Math.min(MAX_CHUNK_BYTES, Math.max(wantedRows * lineBytes, dataBytes / USUAL_MAX_CHUNKS));
    const length = Math.ceil(dataBytes / Math.ceil(chunkBytes));
    const boundary = (index: number): number => dataStart + Math.round(dataBytes * (index / length));
    const expectedRows = Math.min(dataBytes / Math.max(1, length) / lineBytes, MAX_CHUNK_FIELDS / columns.length);
    // An odd length keeps the fields of one record out of each other's cache sets.
    const batchRows = (Math.ceil(BATCH_HEADROOM * expectedRows) + 16) | 1;
    return {
      source: { file, dialect, table, columns, batchRows },
      chunks: Array.from({ length }, (_, index) => ({
        start: boundary(index),
        end: boundary(index + 1),
        certain: index === 0,
      })),
    };
  }

  private async readChunks(): Promise<Partitions<Cell>> {
    const { source, chunks } = this.plan();
    const load = (some: readonly Chunk[], firstTurn: number): Promise<LoadedChunk[]> => {
      const tasks = some.map((chunk, index) => ({ source, chunk, placement: this.placement, turn: firstTurn + index }));
      return this.jobs.run(loadChunk, tasks, this.file.size);
    };
    const loaded = await load(chunks, 0);
    for (const [index, { start, end }] of chunks.entries()) {
      const chunk = { start: index === 0 ? start : loaded[index - 1].next, end, certain: true };
      const isDoubtful = index > 0 && (loaded[index].start !== chunk.start || loaded[index].fault);
      if (isDoubtful) [loaded[index]] = await load([chunk], index);
      const { fault } = loaded[index];
      if (fault) throw new FaultError(fault);
      this.chunks.push({ source, chunk });
    }
    return joinPartitions(loaded.map(({ cells }) => cells));
  }
}
