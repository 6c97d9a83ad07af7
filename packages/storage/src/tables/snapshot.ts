import { type Catalog, PlanisphereError, type TableDefinition } from '@planisphere/cascades';
import type { TableData, TableSource } from '@planisphere/runtime';
import { cellLoader } from '../cell-files/cell-loader.js';
import type { TableReader } from '../external/table-reader.js';
import { type Analysis, statisticsOf } from '../statistics/analysis.js';
import { cellBytes } from './stored-cell.js';
import type { TableVersion } from './table-version.js';

/** One immutable state of a database: its schema, and the rows and statistics of each table. */
export class Snapshot implements TableSource {
  readonly catalog: Catalog;
  readonly loader = cellLoader;

  constructor(
    schema: Catalog,
    /** Of each table by its name, and of each shadow table by a name that the catalog lacks. */
    readonly versions: ReadonlyMap<string, TableVersion>,
    readonly partitions: number,
    private readonly sampleRows: number,
    private readonly external?: ReadonlyMap<string, TableReader>,
  ) {
    const opened = external && new Map([...external].map(([name, { definition }]) => [name, definition]));
    this.catalog = schema
      .withFiles(opened)
      .withStatistics((table) =>
        table.files ? external?.get(table.name)?.statistics : statisticsOf(table, this.version(table.name), sampleRows),
      );
  }

  /** By the name's declared spelling. */
  version(table: string): TableVersion {
    const version = this.versions.get(table);
    if (version) return version;
    if (this.catalog.table(table))
      throw new PlanisphereError('INVALID_QUERY', `table "${table}" is external, and can only be read`);
    throw new PlanisphereError('UNKNOWN_TABLE', `table "${table}" does not exist`);
  }

  /** The schema with its statistics, which stay readable after the rows are gone. */
  detachedCatalog(): Catalog {
    const { catalog } = this;
    const statistics = new Map(catalog.tables().map(({ name }) => [name, catalog.statistics(name)]));
    return catalog.withStatistics(({ name }) => statistics.get(name));
  }

  /** Of any of `versions`. */
  definition(name: string): TableDefinition {
    const { shadow } = this.version(name);
    const table = this.catalog.table(shadow?.table ?? name);
    if (!table) throw new PlanisphereError('INTERNAL', `table "${name}" has rows but no definition`);
    return shadow ? { ...table, distribution: shadow.distribution } : table;
  }

  /** About what all its tables would take in memory. */
  tableBytes(): number {
    const cells = [...this.versions.values()].flatMap(({ partitions }) => partitions.flat());
    return cells.reduce((sum, stored) => sum + cellBytes(stored), 0);
  }

  /** What a table's statistics were drawn from, if it has been analyzed. */
  analysis(table: string): Analysis | undefined {
    return (this.versions.get(table) ?? this.external?.get(table))?.analysis;
  }

  /** The snapshot as one statement sees it, with the external tables that it has opened, or as others do. */
  withExternal(external: ReadonlyMap<string, TableReader> | undefined): Snapshot {
    if (external === this.external) return this;
    return new Snapshot(this.catalog, this.versions, this.partitions, this.sampleRows, external);
  }

  splitTable(table: string): TableReader | undefined {
    return this.external?.get(table);
  }

  /** A snapshot with other versions of some tables, or none. Tables that the schema lacks go, with their shadows. */
  with(
    changed: Iterable<readonly [string, TableVersion | undefined]>,
    schema = this.catalog,
    partitions = this.partitions,
  ): Snapshot {
    const versions = new Map(this.versions);
    for (const [name, version] of changed) {
      if (version) versions.set(name, version);
      else versions.delete(name);
    }
    if (schema !== this.catalog) {
      for (const [key, { id, shadow }] of versions) {
        const name = shadow?.table ?? key;
        const table = schema.table(name);
        if (table?.name !== name || table.files || versions.get(name)?.id !== id) versions.delete(key);
      }
    }
    return new Snapshot(schema, versions, partitions, this.sampleRows, this.external);
  }

  /** The statement's lease on the snapshot already keeps the rows in memory. */
  async pin(table: string): Promise<TableData> {
    return this.version(table);
  }

  unpin(): void {}
}
