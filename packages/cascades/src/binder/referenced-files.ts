import { type FileLocation, printFile, type Statement } from '@planisphere/sql-parser';
import type { Catalog } from '../catalog/catalog.js';
import type { TableDefinition } from '../catalog/table.js';
import { isFile, isTable } from './referenced-tables.js';
import { catalogName } from './names/catalog-names.js';

/** The catalog keeps it as written, so that an error in an option can point at it. */
export type { FileLocation };

/** A table whose rows lie in files. It has columns only if they were declared. */
export type FileTable = TableDefinition & { readonly files: FileLocation };

export function isFileTable(table: TableDefinition): table is FileTable {
  return table.files !== undefined;
}

/** The table that stands for a file in FROM. Its name is no name that a statement could give a table. */
export function tableOfFile({ path, options }: FileLocation): FileTable {
  const files = { path, options };
  const distribution = { kind: 'arbitrary' } as const;
  return { name: printFile(files), columns: [], uniqueKeys: [], foreignKeys: [], checks: [], distribution, files };
}

function walk(node: object, onFile: (file: FileLocation) => void, onName: (name: string) => void): void {
  if (isFile(node)) return onFile(node);
  if (isTable(node)) return onName(catalogName(node.table));
  for (const part of Object.values(node)) if (typeof part === 'object' && part !== null) walk(part, onFile, onName);
}

/** The files that a part of a statement itself names. */
export function filesIn(node: object): FileLocation[] {
  const files: FileLocation[] = [];
  walk(
    node,
    ({ path, options }) => files.push({ path, options }),
    () => {},
  );
  return files;
}

/** What must be opened, and given to `Catalog.withFiles`, before a statement is bound. Views are followed. */
export function referencedFiles(syntax: Statement, catalog: Catalog): { tables: FileTable[]; joins: boolean } {
  const tables = new Map<string, FileTable>();
  const names = new Set<string>();
  const addTable = (table: FileTable): unknown => tables.set(table.name, table);
  const addFile = (file: FileLocation): unknown => addTable(tableOfFile(file));
  walk(syntax, addFile, (name) => names.add(name));
  for (const name of names) {
    const entry = catalog.entry(name);
    if (entry?.kind === 'table' && isFileTable(entry.definition)) addTable(entry.definition);
    if (entry?.kind !== 'view') continue;
    entry.definition.files?.forEach(addFile);
    for (const dependency of entry.definition.dependencies) names.add(dependency);
  }
  const inMemory = [...names].filter((name) => tables.size > 0 && catalog.table(name) && !catalog.table(name)?.files);
  return { tables: [...tables.values()], joins: tables.size + inMemory.length > 1 };
}
