import type { BoundExplain } from '@planisphere/cascades';
import { plainBytesOf, type RowBatch } from '@planisphere/runtime';
import type { Draft } from '@planisphere/storage';

/** A statement that runs a query. */
export type Planned = BoundExplain['statement'];
export type Insertion = Extract<Planned, { kind: 'insert' | 'createTableAs' }>;

/** Of the memory limit, for the rows that wait to be stored. */
export const WAITING_SHARE = 1 / 8;
const MAX_WAITING_BYTES = 2 ** 28;

export function isInsertion(statement: Planned): statement is Insertion {
  return statement.kind === 'insert' || statement.kind === 'createTableAs';
}

export async function writeRows(statement: Planned, batches: readonly RowBatch[], draft: Draft): Promise<number> {
  if ('change' in statement && statement.change) await draft.changeSchema(statement.change);
  switch (statement.kind) {
    case 'query':
      return 0;
    case 'createTableAs':
      return draft.insert(statement.table, batches);
    case 'insert':
      return draft.insert(statement.table, batches, statement.numbered);
    case 'update':
      return draft.update(statement.table, statement.assigned, batches);
    case 'delete':
      return draft.delete(statement.table, batches);
  }
}

async function* inGroups(batches: AsyncIterable<RowBatch>, mostBytes: number): AsyncGenerator<RowBatch[]> {
  const group: RowBatch[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    group.push(batch);
    if ((bytes += plainBytesOf(batch)) < mostBytes) continue;
    yield group.splice(0);
    bytes = 0;
  }
  yield group;
}

/** Stores rows as they are computed, so that a durable table may get more of them than fit in memory. */
export async function insertStream(
  statement: Insertion,
  batches: AsyncIterable<RowBatch>,
  draft: Draft,
  memoryLimit: number,
): Promise<number> {
  if (statement.kind === 'createTableAs') await draft.changeSchema(statement.change);
  const groups = inGroups(batches, Math.min(MAX_WAITING_BYTES, WAITING_SHARE * memoryLimit));
  return draft.insertGroups(statement.table, groups, statement.kind === 'insert' ? statement.numbered : []);
}
