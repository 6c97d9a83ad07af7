import { Catalog, type CatalogEntry } from '@planisphere/cascades';
import type { Analysis } from '../statistics/analysis.js';
import type { Snapshot } from '../tables/snapshot.js';
import { liveRowCount } from '../tables/stored-cell.js';
import type { TableVersion } from '../tables/table-version.js';
import { analysisChanges, readAnalysis } from './analysis-records.js';
import { bucketChanges, readBucket, type Reading } from './block-map.js';
import { KEYS, tableKeyOf } from './keys.js';
import type { Change } from './records.js';

/** Its stamp is the number of the newest commit. */
export interface HeadRecord {
  readonly partitions: number;
  /** The one that last changed the tables. */
  readonly session?: string;
}

type TableRecord = Omit<TableVersion, 'partitions' | 'identities' | 'analysis'> & {
  /** Its key in `Snapshot.versions`. */
  readonly name: string;
  readonly buckets: number;
  readonly identities: readonly [position: number, last: number][];
};

interface NamedVersion {
  readonly name: string;
  readonly version: TableVersion;
}

/** The analysis that the catalog has for a committed version. A small table may have been analyzed since. */
const storedAnalyses = new WeakMap<TableVersion, Analysis | undefined>();

/** Without those that `other` has too. */
function tablesByKey({ versions }: Snapshot, other?: Snapshot): Map<string, NamedVersion> {
  const tables = new Map<string, NamedVersion>();
  for (const [name, version] of versions)
    if (other?.versions.get(name) !== version) tables.set(tableKeyOf(version), { name, version });
  return tables;
}

function recordOfTable({
  name,
  version: { partitions, identities, analysis: _, ...counts },
}: NamedVersion): TableRecord {
  return { ...counts, name, buckets: partitions.length, identities: [...identities] };
}

function tableChanges(
  table: string,
  before: TableVersion | undefined,
  after: NamedVersion | undefined,
  snapshot: Snapshot,
): Change[] {
  const [old, lists] = [before?.partitions ?? [], after?.version.partitions ?? []];
  const cells = (old.length > lists.length ? old : lists).flatMap((_, bucket) =>
    old[bucket] === lists[bucket]
      ? []
      : bucketChanges({ table, bucket }, old[bucket] ?? [], lists[bucket] ?? [], () =>
          snapshot.definition(after?.name ?? ''),
        ),
  );
  const analysis = after?.version.analysis;
  const isAnalysisStored = analysis === (before && storedAnalyses.get(before));
  if (after) storedAnalyses.set(after.version, analysis);
  return [
    [KEYS.table(table), after && { value: recordOfTable(after) }],
    ...cells,
    ...(isAnalysisStored ? [] : analysisChanges(table, analysis)),
  ];
}

/** What turns the records of one snapshot into those of another. What they share is not looked into. */
export function snapshotChanges(before: Snapshot, after: Snapshot): Change[] {
  const [old, tables] = [tablesByKey(before, after), tablesByKey(after, before)];
  const changes = [...new Set([...old.keys(), ...tables.keys()])].flatMap((key) =>
    tableChanges(key, old.get(key)?.version, tables.get(key), after),
  );
  const [oldEntries, entries] = [before.catalog.entries(), after.catalog.entries()];
  if (entries.length !== oldEntries.length || entries.some((entry, index) => entry !== oldEntries[index])) {
    changes.push([KEYS.schema, { value: entries }]);
  }
  return changes;
}

function readSchema(known: Catalog, { records, seen }: Reading): Catalog {
  if ((records.stampOf(KEYS.schema) ?? 0) <= seen) return known;
  return records.get<CatalogEntry[]>(KEYS.schema).value.reduce((schema, entry) => {
    const old = known.entry(entry.definition.name);
    return schema.with(old && JSON.stringify(old) === JSON.stringify(entry) ? old : entry);
  }, Catalog.empty);
}

function readTable(table: string, known: TableVersion | undefined, schema: Catalog, reading: Reading): NamedVersion {
  const { records, seen } = reading;
  const { name, buckets, identities, ...counts } = records.get<TableRecord>(KEYS.table(table)).value;
  const definition = schema.table(counts.shadow?.table ?? name);
  if (!definition) throw records.damage(KEYS.schema, `lacks table "${name}"`);
  const partitions = Array.from({ length: buckets }, (_, bucket) =>
    readBucket({ table, bucket }, known?.partitions[bucket] ?? [], definition, reading),
  );
  if (liveRowCount(partitions.flat()) !== counts.rowCount)
    throw records.damage(KEYS.table(table), 'counts rows that its cells lack');
  const stamp = records.stampOf(KEYS.statistics(table));
  const analysis =
    stamp === undefined ? undefined : stamp <= seen ? known && storedAnalyses.get(known) : readAnalysis(records, table);
  const version = { ...counts, partitions, identities: new Map(identities), analysis };
  storedAnalyses.set(version, analysis);
  return { name, version };
}

/** The newest committed snapshot, which shares with `known` all that has not changed. */
export function readSnapshot(known: Snapshot, reading: Reading): Snapshot {
  const { records, seen } = reading;
  const schema = readSchema(known.catalog, reading);
  const old = tablesByKey(known);
  const tables = records.list(KEYS.tables).map(({ key, stamp }) => {
    const was = old.get(String(key[1]));
    return was && stamp <= seen ? was : readTable(String(key[1]), was?.version, schema, reading);
  });
  const versions = new Map(tables.map(({ name, version }) => [name, version]));
  const lost = schema.tables().find(({ name, files }) => !files && !versions.has(name));
  if (lost) throw records.damage(KEYS.tables, `lacks table "${lost.name}"`);
  const dropped = Array.from(known.versions.keys(), (name) => [name, versions.get(name)] as const);
  return known.with([...dropped, ...versions], schema, records.get<HeadRecord>(KEYS.head).value.partitions);
}
