import { type Catalog, PlanisphereError } from '@planisphere/cascades';
import type { SplitTable, TableData, TableSource } from '@planisphere/runtime';
import type { TableReader } from '../external/table-reader.js';
import { type Analysis, statisticsOf } from '../statistics/analysis.js';
import type { TableVersion } from './table-version.js';

/** One immutable state of a database: its schema, and the rows and statistics of each table. */
export class Snapshot implements TableSource {
  readonly catalog: Catalog;

  constructor(
    schema: Catalog,
    readonly versions: ReadonlyMap<string, TableVersion>,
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

  /** What a table's statistics were drawn from, if it has been analyzed. */
  analysis(table: string): Analysis | undefined {
    return (this.versions.get(table) ?? this.external?.get(table))?.analysis;
  }

  /** The snapshot as one statement sees it, with the external tables that it has opened, or as others do. */
  withExternal(external: ReadonlyMap<string, TableReader> | undefined): Snapshot {
    return external === this.external ? this : new Snapshot(this.catalog, this.versions, this.sampleRows, external);
  }

  splitTable(table: string): SplitTable | undefined {
    return this.external?.get(table);
  }

  /** A snapshot like this one, with other versions of some tables. Tables that the schema lacks are left out. */
  with(changed: Iterable<readonly [string, TableVersion]>, schema = this.catalog): Snapshot {
    const versions = new Map(this.versions);
    for (const [name, version] of changed) versions.set(name, version);
    if (schema !== this.catalog) {
      for (const name of versions.keys()) {
        const table = schema.table(name);
        if (table?.name !== name || table.files) versions.delete(name);
      }
    }
    return new Snapshot(schema, versions, this.sampleRows, this.external);
  }

  /** The statement's lease on the snapshot already keeps the rows in memory. */
  async pin(table: string): Promise<TableData> {
    return this.version(table);
  }

  unpin(): void {}
}
