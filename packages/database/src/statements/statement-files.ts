import {
  type Catalog,
  catalogName,
  type FileTable,
  isFileTable,
  nameKey,
  type Plan,
  PlanisphereError,
  planNodes,
  referencedFiles,
  tableOfFile,
  TEXT,
} from '@planisphere/cascades';
import { type Copy, type Insert, parse, selectFrom, type Statement } from '@planisphere/sql-parser';
import { formatOfLocation, type Snapshot } from '@planisphere/storage';
import type { StatementContext } from './statement-context.js';

/** A statement, and the external tables that must be open while it is bound and run. */
export interface StatementFiles {
  readonly syntax: Statement;
  readonly tables: readonly FileTable[];
  /** Whether it reads several tables, so that its plan depends on their statistics. */
  readonly joins: boolean;
}

export function requireFileAccess(fileAccess: boolean): void {
  if (!fileAccess) throw new PlanisphereError('NOT_ALLOWED', 'this database was opened with fileAccess: false');
}

/** Gives `work` the snapshot with the tables open. */
export async function withFiles<Outcome>(
  snapshot: Snapshot,
  { tables, joins = false }: { readonly tables: readonly FileTable[]; readonly joins?: boolean },
  { store, knowledge, optimizer, signal, fileAccess }: StatementContext,
  work: (snapshot: Snapshot) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  if (tables.length === 0) return work(snapshot);
  requireFileAccess(fileAccess);
  const onChange = (table: string): void => knowledge.learner.forget(table);
  return store.withFiles(snapshot, { tables, probes: joins && optimizer.sampling === true, signal, onChange }, work);
}

/** `COPY ... FROM` any format but CSV inserts the rows of an external table that has the target's columns. */
function copyAsInsert(copy: Copy, catalog: Catalog): StatementFiles | undefined {
  const { subject, span } = copy;
  if (copy.direction === 'to' || subject.kind === 'query' || (formatOfLocation(copy) ?? 'csv') === 'csv')
    return undefined;
  const all = catalog.table(catalogName(subject.table))?.columns ?? [];
  const named = subject.columns.flatMap(({ text }) => all.filter(({ name }) => nameKey(name) === nameKey(text)));
  // The insert checks lengths and NULLs.
  const columns = (subject.columns.length > 0 ? named : all).map(({ name, type }) => ({
    name,
    type: type.kind === 'text' ? TEXT : type,
    notNull: false,
  }));
  const { table } = subject;
  const syntax: Insert = {
    kind: 'insert',
    with: undefined,
    table,
    columns: subject.columns,
    source: selectFrom({ kind: 'file', path: copy.path, options: copy.options, alias: undefined, span }, span),
    returning: [],
    span,
  };
  return { syntax, tables: [{ ...tableOfFile(copy), columns }], joins: false };
}

export function filesOfStatement(syntax: Statement, catalog: Catalog): StatementFiles {
  return (syntax.kind === 'copy' && copyAsInsert(syntax, catalog)) || { syntax, ...referencedFiles(syntax, catalog) };
}

/** A plan names a file as FROM does. */
export function filesOfPlan(plan: Plan, catalog: Catalog): FileTable[] {
  const scanned = plan?.root
    ? planNodes(plan.root).flatMap((node) => (node.operator === 'Scan' ? node.table : []))
    : [];
  return [...new Set(scanned)].flatMap((name) => {
    const table = catalog.table(name);
    if (table) return isFileTable(table) ? table : [];
    return /^(read_\w+\()?'/.test(name) ? referencedFiles(parse(`DESCRIBE ${name}`), catalog).tables : [];
  });
}
