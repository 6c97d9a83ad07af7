import { type BoundCopy, PlanisphereError } from '@planisphere/cascades';
import type { Cell } from '@planisphere/runtime';
import { KeyViolation } from '../constraints/violations.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { joinPartitions, type Placement } from '../tables/placement.js';
import type { Partitions } from '../tables/stored-cell.js';
import { type Dialect, dialectOf } from './dialect.js';
import { type Fault, FaultError } from './fault.js';
import { findFile, lineAt, readWindow, type SourceFile } from './file-window.js';
import { readLayout } from './header.js';
import { findKeyInChunk, loadChunk, type LoadedChunk } from './load-chunk.js';
import { planChunks } from './plan-chunks.js';
import type { Chunk, CsvSource } from './read-chunk.js';

const HEAD_BYTES = 2 ** 20;

/** One `COPY ... FROM`: it cuts the file into chunks for the workers, and puts their cells in order. */
export class CsvLoad {
  private readonly file: SourceFile;
  private readonly dialect: Dialect;
  /** For each field, its column's position. */
  private columns: readonly number[];
  /** The chunks that have been read, with their true bounds. */
  private readonly chunks: { source: CsvSource; chunk: Chunk }[] = [];

  constructor(
    private readonly statement: BoundCopy,
    private readonly placement: Placement,
    private readonly jobs: JobRunner,
  ) {
    this.dialect = dialectOf(statement);
    this.columns = statement.columns;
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
    const column = field === undefined ? undefined : this.statement.table.columns[this.columns[field]];
    const line = await lineAt(this.file, offset);
    const place = [this.file.name, `line ${line}`];
    if (field !== undefined) place.push(`column ${field + 1}${column ? ` (${column.name})` : ''}`);
    const mayBeHeader = code === 'INVALID_VALUE' && this.dialect.header === undefined && line === this.dialect.skip + 1;
    const advice = mayBeHeader ? '; if this line is a header, add HEADER true' : '';
    return new PlanisphereError(code, `${place.join(', ')}: ${message}${advice}`);
  }

  private async readChunks(): Promise<Partitions<Cell>> {
    const { file, statement } = this;
    const head = readWindow(file, 0, HEAD_BYTES);
    const layout = readLayout(head, statement, this.dialect);
    const { chunks, batchRows } = planChunks(head, file.size, layout, this.placement);
    const source = { ...layout, file, table: statement.table, batchRows };
    this.columns = layout.columns;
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
