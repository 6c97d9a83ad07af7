import type { Catalog, CatalogEntry } from '../../catalog/catalog.js';
import { atField, checkObject, readList, refuse } from '../../catalog/check-json.js';
import type { TableDescription, TableProvider } from '../../catalog/descriptions.js';
import { nameKey } from '../../catalog/names.js';
import { readTableStatistics } from '../../catalog/read-statistics.js';
import type { TableStatistics } from '../../catalog/statistics.js';
import type { TableDefinition } from '../../catalog/table.js';
import { catalogName } from '../names/catalog-names.js';
import { addConstraints } from '../statements/constraints.js';
import { bindCreateTable } from '../statements/tables.js';
import { readForeignKey, readTableSyntax } from './table-syntax.js';

interface Provided {
  readonly path: string;
  readonly description: TableDescription;
  /** Without its foreign keys, so that tables which refer to each other can be read one at a time. */
  readonly keyed: TableDefinition;
  readonly statistics: TableStatistics | undefined;
  entry?: CatalogEntry;
}

/** The tables that a provider has been asked for. */
export class ProvidedTables {
  private readonly answers = new Map<string, Provided | undefined>();

  /** `declared` holds the provider's types and no tables. */
  constructor(
    private readonly provider: TableProvider,
    private readonly declared: Catalog,
  ) {}

  names(): readonly string[] {
    return this.provider.tableNames?.() ?? [];
  }

  entry(name: string): CatalogEntry | undefined {
    const provided = this.find(name);
    return provided && (provided.entry ??= { kind: 'table', definition: this.withForeignKeys(provided) });
  }

  statistics(name: string): TableStatistics | undefined {
    return this.find(name)?.statistics;
  }

  private find(name: string): Provided | undefined {
    const key = nameKey(name);
    if (!this.answers.has(key)) {
      const description = this.provider.table(name);
      this.answers.set(key, description && this.read(description, `table("${name}")`));
    }
    return this.answers.get(key);
  }

  /** A provider with a search path may answer one name with a table of another, so the table's own name is kept too. */
  private read(description: TableDescription, path: string): Provided {
    checkObject(description, path);
    if ('then' in description) refuse(path, 'is a promise; fetch what referencedTables lists before optimizing');
    const syntax = readTableSyntax(description, path);
    const known = this.answers.get(nameKey(catalogName(syntax.table)));
    if (known) return known;
    const [keyed] = atField(path, () => bindCreateTable(syntax, this.declared)).created;
    const statistics =
      description.statistics && readTableStatistics(description.statistics, `${path}.statistics`, keyed);
    const provided = { path, description, keyed, statistics };
    this.answers.set(nameKey(keyed.name), provided);
    return provided;
  }

  /** A key to a table that the provider lacks is left out: a caller may have fetched only what one query names. */
  private withForeignKeys({ description, path, keyed }: Provided): TableDefinition {
    let table = keyed;
    readList(description.foreignKeys ?? [], `${path}.foreignKeys`, (json, field) => {
      const key = readForeignKey(json, field);
      const parent = this.find(catalogName(key.referencedTable))?.keyed;
      if (!parent) return;
      const referencedTable = { ...key.referencedTable, qualifiers: [], name: { text: parent.name, span: key.span } };
      const catalog = this.declared.with({ kind: 'table', definition: parent });
      table = atField(field, () => addConstraints(table, [{ ...key, referencedTable }], catalog));
    });
    return table;
  }
}
