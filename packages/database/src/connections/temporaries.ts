import { bindStatement, IdSource } from '@planisphere/cascades';
import { parse, quoteName } from '@planisphere/sql-parser';
import type { DurableStore, Store } from '@planisphere/storage';

/** Drops the temporary tables and views of a durable database, but for those of others who have it open. */
export function dropTemporaries(store: Store, durable: DurableStore): Promise<void> {
  return store.write(async (draft) => {
    for (const { kind, definition } of draft.snapshot.catalog.entries()) {
      if (kind === 'index' || definition.session === undefined || durable.isOpenElsewhere(definition.session)) continue;
      const drop = parse(`DROP ${kind} IF EXISTS ${quoteName(definition.name)} CASCADE`);
      const change = bindStatement(drop, { catalog: draft.snapshot.catalog, ids: new IdSource() });
      if (change.kind === 'schemaChange') await draft.changeSchema(change);
    }
  });
}
