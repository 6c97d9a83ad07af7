import { isDeepStrictEqual } from 'node:util';
import type { BoundRedistribution } from '@planisphere/cascades';
import type { Snapshot } from '../tables/snapshot.js';
import { emptyVersion, liesAlike } from '../tables/table-version.js';
import type { ShadowTable } from './shadow-table.js';

/** The name of the one table that a target concerns, unless it concerns all. */
export function tableOf(target: BoundRedistribution): string | undefined {
  return target.kind === 'redistribute' ? target.table.name : undefined;
}

/** The snapshot that declares the target. Its rows have yet to be made to lie so. */
export function declare(target: BoundRedistribution, snapshot: Snapshot): Snapshot {
  if (target.kind === 'repartition') return snapshot.with([], snapshot.catalog, target.partitions);
  const definition = { ...snapshot.definition(target.table.name), distribution: target.distribution };
  return snapshot.with([], snapshot.catalog.with({ kind: 'table', definition }));
}

/** An empty shadow table for each table whose rows must move. */
export function shadowsFor(target: BoundRedistribution, owner: string, snapshot: Snapshot): ShadowTable[] {
  const declared = declare(target, snapshot);
  const progress = { copiedCells: [], copiedRows: 0, deletedRows: 0, updatedAt: Date.now() };
  return declared.catalog.tables().flatMap((table) => {
    const { name, distribution, files } = table;
    if (files || liesAlike([snapshot.definition(name), snapshot.partitions], [table, declared.partitions])) return [];
    const shadow = { table: name, distribution, owner, ...progress };
    return { ...emptyVersion(table, declared.partitions), id: snapshot.version(name).id, shadow };
  });
}

/** The shadow that has the same table and layout as `wanted`. */
export function alike(wanted: ShadowTable, shadows: readonly ShadowTable[]): ShadowTable | undefined {
  return shadows.find(
    ({ id, partitions, shadow }) =>
      id === wanted.id &&
      partitions.length === wanted.partitions.length &&
      isDeepStrictEqual(shadow.distribution, wanted.shadow.distribution),
  );
}
