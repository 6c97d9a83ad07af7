import {
  type ColumnDefinition,
  integerRange,
  isExactType,
  PlanisphereError,
  type TableDefinition,
  typeName,
} from '@planisphere/cascades';
import type { Cell, ColumnData, JobContext, RowBatch } from '@planisphere/runtime';
import { joinPartitions, placeBatch, type Placement } from './placement.js';
import type { Partitions } from './stored-cell.js';

/** What a job exports to load a table. Each batch is stored before the next is asked for. */
export type BatchProducer<Task = never> = (
  task: Task,
  context: JobContext,
) => Iterable<RowBatch> | AsyncIterable<RowBatch>;

export interface LoadTask {
  readonly module: string;
  readonly export: string;
  readonly task: unknown;
  readonly placement: Placement;
  readonly turn: number;
}

function areIntegersWithin(values: ArrayLike<number>, rowCount: number, least: number, most: number): boolean {
  for (let row = 0; row < rowCount; row++) {
    if (!(values[row] >= least && values[row] <= most && Number.isSafeInteger(values[row]))) return false;
  }
  return true;
}

function fits(data: ColumnData, { type }: ColumnDefinition, rowCount: number): boolean {
  const isText = type.kind === 'text' || type.kind === 'bytea';
  switch (data.kind) {
    case 'text':
      return isText && data.offsets.length > rowCount && data.offsets[rowCount] <= data.bytes.length;
    case 'dictionary':
      return isText && areIntegersWithin(data.codes, rowCount, 0, data.entries.length - 1);
    case 'triples':
      return !isText && data.values.length >= 3 * rowCount;
    case 'numbers': {
      if (!isExactType(type)) return !isText && type.kind !== 'interval' && data.values.length >= rowCount;
      const [least, most] = integerRange(type);
      return areIntegersWithin(data.values, rowCount, Number(least), Number(most));
    }
  }
}

function checkShape({ columns, rowCount }: RowBatch, table: TableDefinition): void {
  if (columns.length !== table.columns.length) {
    const counts = `${columns.length} columns, but table "${table.name}" has ${table.columns.length}`;
    throw new PlanisphereError('INVALID_ARGUMENT', `a batch has ${counts}`);
  }
  const misfit = table.columns.find((column, position) => !fits(columns[position], column, rowCount));
  if (!misfit) return;
  const wanted = `${rowCount} values of type ${typeName(misfit.type)}`;
  throw new PlanisphereError('INVALID_ARGUMENT', `a batch does not hold ${wanted} for column "${misfit.name}"`);
}

/** Stores the batches of another module's `BatchProducer`. */
export async function loadFromJob(load: LoadTask, context: JobContext): Promise<Partitions<Cell>> {
  const { placement, turn } = load;
  const module: Record<string, BatchProducer<unknown> | undefined> = await import(load.module);
  const produce = module[load.export];
  if (!produce) throw new PlanisphereError('INVALID_ARGUMENT', `${load.module} does not export "${load.export}"`);
  const parts: Partitions<Cell>[] = [];
  for await (const batch of produce(load.task, context)) {
    context.checkCancelled();
    checkShape(batch, placement.table);
    parts.push(placeBatch({ batch, placement, turn: turn + parts.length }, context));
  }
  return joinPartitions(parts);
}
