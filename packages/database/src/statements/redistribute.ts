import { type BoundStatement, bindStatement, IdSource } from '@planisphere/cascades';
import type { CancelRedistribution, Redistribute, Repartition } from '@planisphere/sql-parser';
import type { Snapshot } from '@planisphere/storage';
import { Result } from '../results/result.js';
import { commandOf } from './commands.js';
import type { StatementContext } from './statement-context.js';

/** Starts or cancels a redistribution. It commits by itself, so the connection's other writes go on meanwhile. */
export async function redistribute(
  syntax: Redistribute | Repartition | CancelRedistribution,
  { store: { redistributions }, session, signal }: StatementContext,
): Promise<Result> {
  const bind = ({ catalog }: Snapshot): BoundStatement => bindStatement(syntax, { catalog, ids: new IdSource() });
  await session.requireNoTransaction('a redistribution commits in batches, and', signal);
  const statement = bind(session.snapshot);
  if (statement.kind === 'cancelRedistribution')
    return new Result(commandOf(syntax), await redistributions.cancel(statement.table?.name, signal));
  // The schema may change while it waits for an earlier one.
  const copiedRows = await redistributions.run((snapshot) => {
    const target = bind(snapshot);
    return target.kind === 'redistribute' || target.kind === 'repartition' ? target : undefined;
  }, signal);
  return new Result(commandOf(syntax), copiedRows);
}
