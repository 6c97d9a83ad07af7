import { type FileReference, type Name, printFile, type QualifiedName } from '@planisphere/sql-parser';
import type { Catalog, CatalogEntry } from '../../catalog/catalog.js';
import { nameKey } from '../../catalog/names.js';
import type { TableDefinition } from '../../catalog/table.js';
import { fail, failUnknown, failUnsupported } from '../failures.js';
import { tableHeading } from './namespace.js';

const DEFAULT_SCHEMA = 'public';

/** A table's name in the catalog, where the default schema is left out. */
export function catalogName({ qualifiers, name }: Pick<QualifiedName, 'qualifiers' | 'name'>): string {
  if (qualifiers.length === 0) return name.text;
  if (qualifiers.length === 1 && nameKey(qualifiers[0].text) === DEFAULT_SCHEMA) return name.text;
  return [...qualifiers, name].map(({ text }) => text).join('.');
}

export function withoutSchema(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

export function failMissing(
  catalog: Catalog,
  kind: CatalogEntry['kind'],
  name: QualifiedName,
  otherCandidates: readonly string[] = [],
): never {
  const text = catalogName(name);
  const candidates = [...otherCandidates, ...(kind === 'index' ? catalog.names(kind) : catalog.names('table', 'view'))];
  failUnknown('UNKNOWN_TABLE', `${kind} "${text}" does not exist`, { text, span: name.span }, candidates);
}

export function failWrongKind(entry: CatalogEntry, expected: CatalogEntry['kind'], name: QualifiedName): never {
  if (entry.kind === 'view' && entry.definition.partitionOf !== undefined) {
    const { name: partition, partitionOf } = entry.definition;
    fail('INVALID_QUERY', `"${partition}" is a partition; use its table "${partitionOf}" here`, name);
  }
  const described = (kind: string): string => (kind === 'index' ? 'an index' : `a ${kind}`);
  fail('INVALID_QUERY', `"${entry.definition.name}" is ${described(entry.kind)}, not ${described(expected)}`, name);
}

export function requireTable(catalog: Catalog, name: QualifiedName): TableDefinition {
  const entry = catalog.entry(catalogName(name)) ?? failMissing(catalog, 'table', name);
  return entry.kind === 'table' ? entry.definition : failWrongKind(entry, 'table', name);
}

export function requireUnusedName(catalog: Catalog, name: QualifiedName): void {
  const entry = catalog.entry(catalogName(name));
  if (entry) fail('ALREADY_EXISTS', `${entry.kind} "${entry.definition.name}" already exists`, name);
}

export function requireDistinctNames(names: readonly Name[], what: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    const key = nameKey(name.text);
    if (seen.has(key)) fail('AMBIGUOUS_NAME', `${what} "${name.text}" is named more than once`, name);
    seen.add(key);
  }
}

/** The positions in a table of a list of distinct columns. */
export function columnPositions(table: Pick<TableDefinition, 'name' | 'columns'>, list: readonly Name[]): number[] {
  requireDistinctNames(list, 'column');
  const { names, positions } = tableHeading(table);
  return list.map(
    (name) =>
      positions.get(nameKey(name.text)) ??
      failUnknown('UNKNOWN_COLUMN', `table "${table.name}" has no column "${name.text}"`, name, names),
  );
}

export function requireFile(catalog: Catalog, node: FileReference): TableDefinition {
  return catalog.table(printFile(node)) ?? failUnsupported('a file in place of a table, without a database,', node);
}
