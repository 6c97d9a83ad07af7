import { parse } from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import { atField, checkObject, readList, readText, refuse } from '../../catalog/check-json.js';
import type { SchemaDescription, TableDescription, TableProvider } from '../../catalog/descriptions.js';
import { nameKey } from '../../catalog/names.js';
import { catalogName, requireTable } from '../names/catalog-names.js';
import { bindCreateView } from '../statements/views.js';
import { PLAIN_CREATE, readNames, readQualifiedName } from './table-syntax.js';

function providerOf({ tables, types = [], functions = [] }: SchemaDescription): TableProvider {
  const byKey = new Map<string, TableDescription>();
  const names = readList(tables, 'schema.tables', (table, path) => {
    checkObject(table, path);
    const name = catalogName(readQualifiedName(table.name, `${path}.name`));
    if (byKey.has(nameKey(name))) refuse(`${path}.name`, 'is given twice');
    byKey.set(nameKey(name), table);
    return name;
  });
  return { types, functions, table: (name) => byKey.get(nameKey(name)), tableNames: () => names };
}

/** The schema is whole, so here a foreign key to a missing table is a mistake. */
function requireReferencedTables({ tables }: SchemaDescription, catalog: Catalog): void {
  for (const { name, foreignKeys = [] } of tables) {
    readList(foreignKeys, `table("${name}").foreignKeys`, (key, path) =>
      atField(path, () => requireTable(catalog, readQualifiedName(key.table, path))),
    );
  }
}

export function readSchema(schema: SchemaDescription, open: (provider: TableProvider) => Catalog): Catalog {
  checkObject(schema, 'schema', ['tables', 'views', 'types', 'functions']);
  let catalog = open(providerOf(schema));
  // Reading every table now finds every fault now, and later changes to the objects no longer matter.
  catalog.tables();
  requireReferencedTables(schema, catalog);
  readList(schema.views ?? [], 'schema.views', (json, path) => {
    checkObject(json, path, ['name', 'columns', 'sql']);
    const view = readQualifiedName(json.name, `${path}.name`);
    const sql = readText(json.sql, `${path}.sql`);
    const query = atField(`${path}.sql`, () => parse(sql));
    if (query.kind !== 'query') refuse(`${path}.sql`, 'must be a query');
    const columns = json.columns ? readNames(json.columns, `${path}.columns`) : [];
    const syntax = { kind: 'createView', view, columns, query, ...PLAIN_CREATE } as const;
    catalog = atField(path, () => bindCreateView(syntax, { catalog })).catalog;
  });
  return catalog;
}
