import type { Snapshot } from '../tables/snapshot.js';
import type { TableVersion } from '../tables/table-version.js';
import type { ShadowTable } from './shadow-table.js';

/** A shadow table's key among a snapshot's versions. */
function shadowName({ id }: ShadowTable): string {
  return `shadow of ${id}`;
}

function isShadow(version: TableVersion): version is ShadowTable {
  return version.shadow !== undefined;
}

export function shadowsIn({ versions }: Snapshot): ShadowTable[] {
  return [...versions.values()].filter(isShadow);
}

export function shadowsOwnedBy(owner: string | undefined, snapshot: Snapshot): ShadowTable[] {
  return shadowsIn(snapshot).filter(({ shadow }) => shadow.owner === owner);
}

/** All the shadow tables of the statement that is redistributing a table. Without a table, those of every statement. */
export function shadowsOver(table: string | undefined, snapshot: Snapshot): ShadowTable[] {
  const shadows = shadowsIn(snapshot);
  if (table === undefined) return shadows;
  return shadowsOwnedBy(shadows.find(({ shadow }) => shadow.table === table)?.shadow.owner, snapshot);
}

export function withShadows(snapshot: Snapshot, shadows: readonly ShadowTable[]): Snapshot {
  return shadows.length === 0 ? snapshot : snapshot.with(shadows.map((copy) => [shadowName(copy), copy]));
}

export function withoutShadows(snapshot: Snapshot, shadows: readonly ShadowTable[]): Snapshot {
  return shadows.length === 0 ? snapshot : snapshot.with(shadows.map((copy) => [shadowName(copy), undefined]));
}
