import { bindStatement, IdSource, PlanisphereError, type TableDefinition, typeName } from '@planisphere/cascades';
import { parse, quoteName } from '@planisphere/sql-parser';
import { type Draft, type FileColumn, programRows, type RowSource } from '@planisphere/storage';
import type { StatementContext } from './statement-context.js';

/** Makes the tables of `Database.register`. It replaces only those that it made. */
export class Registrations {
  /** Settles when the registrations so far have ended. Undefined when none is running. */
  pending: Promise<unknown> | undefined;
  private readonly made = new WeakSet<TableDefinition>();

  add(name: string, source: RowSource, { session, knowledge }: StatementContext): Promise<number> {
    if (typeof name !== 'string' || name === '')
      throw new PlanisphereError('INVALID_ARGUMENT', "the table's name must be a string that is not empty");
    const added = session.write(async (draft) => {
      const { columns, batches } = await programRows(source);
      const table = await this.create(draft, name, columns);
      knowledge.learner.forget(table.name);
      return draft.insert(table, batches);
    });
    const pending = (this.pending = Promise.allSettled([added]).then(() => {
      if (this.pending === pending) this.pending = undefined;
    }));
    return added;
  }

  private async create(draft: Draft, name: string, columns: readonly FileColumn[]): Promise<TableDefinition> {
    const { catalog } = draft.snapshot;
    const earlier = catalog.table(name);
    const verb = earlier && this.made.has(earlier) ? 'CREATE OR REPLACE' : 'CREATE';
    const declared = columns.map(
      (column, position) => `${quoteName(column.name || `column${position + 1}`)} ${typeName(column.type)}`,
    );
    const change = bindStatement(parse(`${verb} TABLE ${quoteName(name)} (${declared.join(', ')})`), {
      catalog,
      ids: new IdSource(),
    });
    if (change.kind !== 'schemaChange') throw new PlanisphereError('INTERNAL', 'CREATE TABLE changed no schema');
    await draft.changeSchema(change);
    this.made.add(change.created[0]);
    return change.created[0];
  }
}
