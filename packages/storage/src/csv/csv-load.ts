import { type BoundCopy, PlanisphereError } from '@planisphere/cascades';
import type { Cell } from '@planisphere/runtime';
import { flushPartitions } from '../cell-files/flush.js';
import { KeyViolation } from '../constraints/violations.js';
import { findFiles } from '../external/find-files.js';
import { dataFiles } from '../external/table-options.js';
import type { StoredFile } from '../files/file-store.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { joinPartitions, type Placement } from '../tables/placement.js';
import type { Partitions } from '../tables/stored-cell.js';
import { type Chunk, planChunks, settleChunks, textBytesOf } from '../text/chunks.js';
import type { Fault } from '../text/fault.js';
import { locateFault, locatingFaults } from '../text/locate-fault.js';
import { HEAD_BYTES } from '../text/scan-chunk.js';
import { openTextFile, readWindow } from '../text/text-file.js';
import { nextLine } from '../text/text-window.js';
import { declaredLayout, sampleSpellings } from './declared-layout.js';
import { type CsvOptions, csvOptionsOf } from './dialect.js';
import { type ChunkTask, type CsvSource, findKeyInChunk, loadChunk, type LoadedChunk } from './load-chunk.js';

const MAX_CHUNK_FIELDS = 2 ** 22;

interface PlannedFile {
  readonly source: CsvSource;
  readonly chunks: readonly Chunk[];
  readonly textBytes: number;
  /** A bad value before this offset may be a header's name. */
  readonly doubtfulUntil: number;
}

function optionsOf({ options }: BoundCopy): CsvOptions {
  const format = options.find(({ name }) => name === 'format');
  if (format && String(format.value).toLowerCase() !== 'csv') {
    throw new PlanisphereError('UNSUPPORTED', `COPY with FORMAT ${format.value} is not supported`, {
      span: format.span,
    });
  }
  return csvOptionsOf(options.filter((option) => option !== format));
}

function describeFault({ file, positions, placement }: CsvSource, fault: Fault): Promise<PlanisphereError> {
  return locateFault(
    file,
    fault,
    positions.map((position) => placement.table.columns[position].name),
  );
}

/** One `COPY ... FROM`: it cuts the files into chunks for the workers, and puts their cells in order. */
export class CsvLoad {
  private readonly options: CsvOptions;
  /** The chunks that have been read, with their true bounds. */
  private readonly loaded: ChunkTask[] = [];
  private textBytes = 0;

  constructor(
    private readonly statement: BoundCopy,
    private readonly placement: Placement,
    private readonly jobs: JobRunner,
  ) {
    this.options = optionsOf(statement);
  }

  async read(): Promise<Partitions<Cell>> {
    const { path } = this.statement;
    const found = await findFiles(path);
    if (found.files.length === 0) {
      const fault = found.kind === 'glob' ? 'no file matches it' : 'no such file, or folder with files';
      throw new PlanisphereError('BAD_FILE', `cannot read ${path}: ${fault}`);
    }
    const files: PlannedFile[] = [];
    for (const stored of dataFiles(found, 'csv')) files.push(await this.plan(stored));
    this.textBytes = files.reduce((sum, { textBytes }) => sum + textBytes, 0);
    const tasks = files.flatMap(({ source, chunks }) => chunks.map((chunk) => ({ source, chunk })));
    const guessed = await this.load(tasks.map((task, turn) => ({ ...task, turn })));
    const parts: LoadedChunk[][] = [];
    for (const file of files) parts.push(await this.settle(file, guessed.splice(0, file.chunks.length)));
    return joinPartitions(parts.flat().map(({ cells }) => cells));
  }

  /** Adds the file and line to a violation of a key, which is found only once all rows are read. */
  async locate(error: unknown): Promise<unknown> {
    if (!(error instanceof KeyViolation)) return error;
    const { key, code, message } = error;
    const tasks = this.loaded.map((task) => ({ ...task, key }));
    const found = await this.jobs.run(findKeyInChunk, tasks, this.textBytes);
    const places = found.flatMap((offsets, index) =>
      offsets.map((offset) => ({ source: tasks[index].source, offset })),
    );
    const place = (error.repeated ? places.at(1) : undefined) ?? places.at(0);
    if (!place) return new PlanisphereError(code, `${this.statement.path}: ${message}`);
    return describeFault(place.source, { code, message, offset: place.offset });
  }

  private async plan(stored: StoredFile): Promise<PlannedFile> {
    const { statement, options, placement } = this;
    const { table, columns } = statement;
    const file = await openTextFile(stored, options.encoding);
    const head = await readWindow(file, 0, HEAD_BYTES);
    const declared = columns.map((position) => table.columns[position]);
    const layout = await locatingFaults(file, [], () => declaredLayout(head, stored.name, declared, options));
    // A list of columns in an order of its own overrides the header's.
    const isOrdered = columns.some((position, field) => position !== field);
    const positions = isOrdered ? columns : layout.order;
    const types = positions.map((position) => table.columns[position].type);
    const fields = sampleSpellings(head, layout, types, options).map((spelling, field) => ({
      field,
      type: types[field],
      spelling,
    }));
    const chunkRows = Math.min(placement.cellRows * placement.partitions, MAX_CHUNK_FIELDS / fields.length);
    return {
      source: { file, syntax: layout.syntax, fields, positions, placement },
      chunks: planChunks(file, head, layout.dataStart, chunkRows),
      textBytes: textBytesOf(file, head),
      doubtfulUntil: layout.mayHaveHeader ? nextLine(head, layout.dataStart) : 0,
    };
  }

  private load(tasks: readonly ChunkTask[]): Promise<LoadedChunk[]> {
    return this.jobs.each(tasks, async (task, jobs) => {
      const [loaded] = await jobs.run(loadChunk, [task], this.textBytes);
      return { ...loaded, cells: await flushPartitions(loaded.cells, this.placement, jobs) };
    });
  }

  private async settle({ source, chunks, doubtfulUntil }: PlannedFile, guessed: LoadedChunk[]): Promise<LoadedChunk[]> {
    const redo = async (chunk: Chunk, turn: number): Promise<LoadedChunk> =>
      (await this.load([{ source, chunk, turn }]))[0];
    const settled = await settleChunks(chunks, guessed, redo);
    for (const [turn, { start, next, fault }] of settled.entries()) {
      if (fault) {
        const mayBeHeader = fault.code === 'INVALID_VALUE' && fault.offset < doubtfulUntil;
        const advice = mayBeHeader ? '; if this line is a header, add HEADER true' : '';
        throw await describeFault(source, { ...fault, message: fault.message + advice });
      }
      this.loaded.push({ source, chunk: { start, end: next, certain: true }, turn });
    }
    return settled;
  }
}
