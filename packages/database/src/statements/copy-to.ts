import { type Copy, type Query, queryOf, selectAllFrom } from '@planisphere/sql-parser';
import { exportRows } from '@planisphere/storage';
import { Result } from '../results/result.js';
import { requireFileAccess } from './statement-files.js';
import { columnsOfPlan, type StatementContext, StatementRun } from './statement-run.js';

function queryOfCopy({ subject }: Copy): Query {
  if (subject.kind === 'query') return subject;
  const all = selectAllFrom(subject.table, subject.span);
  const items = subject.columns.map((name) => ({
    expression: { kind: 'column', qualifiers: [], name, span: name.span } as const,
    alias: undefined,
  }));
  return queryOf(items.length > 0 ? { ...all, items } : all);
}

/** It only reads tables, so it runs beside writers. */
export function copyTo(copy: Copy, context: StatementContext, parsingMs: number): Promise<Result> {
  requireFileAccess(context.fileAccess);
  return new StatementRun(queryOfCopy(copy), context, parsingMs).stream(async (plan, batches, planningMs) => {
    const request = { path: copy.path, options: copy.options, columns: columnsOfPlan(plan) };
    return new Result('COPY', await exportRows(request, batches, context), { plan, planningMs });
  });
}
