import { isDeepStrictEqual } from 'node:util';
import type { Catalog, CatalogEntry } from '@planisphere/cascades';
import type { Snapshot } from '../tables/snapshot.js';
import { Conflict } from './conflict.js';
import { redefined, type Sides, wroteRows } from './sides.js';

function namesIn(...snapshots: Snapshot[]): string[] {
  return [...new Set(snapshots.flatMap(({ catalog }) => catalog.names('table', 'view', 'index')))];
}

function dependenciesOf(entry: CatalogEntry | undefined): readonly string[] {
  switch (entry?.kind) {
    case 'table':
      return entry.definition.foreignKeys.map(({ referencedTable }) => referencedTable);
    case 'view':
      return entry.definition.dependencies;
    case 'index':
      return [entry.definition.table];
    case undefined:
      return [];
  }
}

/** What one side redefines, the other may neither redefine nor write, and nor may it redefine what that relies on. */
function checkRedefinitions(base: Snapshot, side: Snapshot, other: Snapshot): void {
  for (const name of namesIn(base, side).filter((name) => redefined(base, side, name))) {
    const needed = [name, ...dependenciesOf(side.catalog.entry(name))];
    const clash = wroteRows(base, other, name) ? name : needed.find((name) => redefined(base, other, name));
    if (clash === undefined) continue;
    throw new Conflict(clash, `"${clash}" was changed by a concurrent transaction, and one of them changed the schema`);
  }
}

/** An entry as the transaction has it, with the distribution that either side gave it. */
function mergeEntry({ base, mine, head }: Sides, name: string): CatalogEntry | undefined {
  const entry = (redefined(base, mine, name) ? mine : head).catalog.entry(name);
  const id = base.versions.get(name)?.id;
  const isSameTable = id !== undefined && mine.versions.get(name)?.id === id && head.versions.get(name)?.id === id;
  if (entry?.kind !== 'table' || !isSameTable) return entry;
  const isMoved = !isDeepStrictEqual(base.definition(name).distribution, mine.definition(name).distribution);
  const { distribution } = (isMoved ? mine : head).definition(name);
  return { kind: 'table', definition: { ...entry.definition, distribution } };
}

/** The schema with the changes of both sides, unless they conflict. */
export function mergeSchemas(sides: Sides): Catalog {
  const { base, mine, head } = sides;
  checkRedefinitions(base, mine, head);
  checkRedefinitions(base, head, mine);
  return namesIn(base, mine)
    .filter((name) => base.catalog.entry(name) !== mine.catalog.entry(name))
    .reduce((catalog, name) => {
      const entry = mergeEntry(sides, name);
      return entry ? catalog.with(entry) : catalog.without(name);
    }, head.catalog);
}
