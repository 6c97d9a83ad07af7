import { type Copy, type Query, selectFrom } from '@planisphere/sql-parser';
import { loadExport } from '@planisphere/storage';
import { Result } from '../results/result.js';
import { requireFileAccess } from './statement-files.js';
import type { StatementContext } from './statement-context.js';
import { columnsOfPlan, StatementRun } from './statement-run.js';

function queryOfCopy({ subject }: Copy): Query {
  if (subject.kind === 'query') return subject;
  const { table, columns, span } = subject;
  return selectFrom({ kind: 'table', table, alias: undefined, span }, span, columns);
}

/** It only reads tables, so it runs beside writers. */
export function copyTo(copy: Copy, context: StatementContext, parsingMs: number): Promise<Result> {
  requireFileAccess(context.fileAccess);
  return new StatementRun(queryOfCopy(copy), context, parsingMs).stream(async (plan, batches, planningMs) => {
    const { exportRows } = await loadExport();
    const request = { path: copy.path, options: copy.options, columns: columnsOfPlan(plan) };
    return new Result('COPY', await exportRows(request, batches, context), { plan, planningMs });
  });
}
