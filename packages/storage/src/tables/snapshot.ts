import { type Catalog, PlanisphereError } from '@planisphere/cascades';
import type { TableData, TableSource } from '@planisphere/runtime';
import { statisticsOf } from '../statistics/analysis.js';
import type { TableVersion } from './table-version.js';

/** One immutable state of a database: its schema, and the rows and statistics of each table. */
export class Snapshot implements TableSource {
  readonly catalog: Catalog;

  constructor(
    schema: Catalog,
    readonly versions: ReadonlyMap<string, TableVersion>,
    private readonly sampleRows: number,
  ) {
    this.catalog = schema.withStatistics((table) => statisticsOf(table, this.version(table.name), sampleRows));
  }

  /** By the name's declared spelling. */
  version(table: string): TableVersion {
    const version = this.versions.get(table);
    if (!version) throw new PlanisphereError('UNKNOWN_TABLE', `table "${table}" does not exist`);
    return version;
  }

  /** A snapshot like this one, with other versions of some tables. Tables that the schema lacks are left out. */
  with(changed: Iterable<readonly [string, TableVersion]>, schema = this.catalog): Snapshot {
    const versions = new Map(this.versions);
    for (const [name, version] of changed) versions.set(name, version);
    if (schema !== this.catalog) {
      for (const name of versions.keys()) if (schema.table(name)?.name !== name) versions.delete(name);
    }
    return new Snapshot(schema, versions, this.sampleRows);
  }

  /** The statement's lease on the snapshot already keeps the rows in memory. */
  async pin(table: string): Promise<TableData> {
    return this.version(table);
  }

  unpin(): void {}
}
