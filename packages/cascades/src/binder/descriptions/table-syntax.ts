/** A description becomes the syntax of CREATE TABLE, so that one implementation gives both their meaning. */
import type * as syntax from '@planisphere/sql-parser';
import { checkObject, readFlag, readList, readText, refuse } from '../../catalog/check-json.js';
import type { ColumnDescription, ForeignKeyDescription, TableDescription } from '../../catalog/descriptions.js';
import { readTypeName } from './extensions.js';

const TABLE_FIELDS = [
  'name',
  'columns',
  'primaryKey',
  'uniqueKeys',
  'unenforcedKeys',
  'foreignKeys',
  'distributedBy',
  'statistics',
];
const span: syntax.Span = { start: 0, end: 0 };

export const PLAIN_CREATE = { orReplace: false, ifNotExists: false, temporary: false, span } as const;

function readName(json: string, path: string): syntax.Name {
  return { text: readText(json, path), span };
}

export function readNames(json: readonly string[], path: string): syntax.Name[] {
  const names = readList(json, path, readName);
  return names.length > 0 ? names : refuse(path, 'must name at least one column');
}

export function readQualifiedName(json: string, path: string): syntax.QualifiedName {
  const parts = readText(json, path)
    .split('.')
    .map((text) => ({ text, span }));
  return { qualifiers: parts.slice(0, -1), name: parts[parts.length - 1], span };
}

function readColumn(json: ColumnDescription, path: string): syntax.ColumnDefinition {
  checkObject(json, path, ['name', 'type', 'notNull']);
  const name = readName(json.name, `${path}.name`);
  const notNull = readFlag(json.notNull ?? false, `${path}.notNull`);
  return { name, type: readTypeName(json.type, `${path}.type`), notNull, default: undefined, span };
}

function readKey(kind: syntax.KeyConstraint['kind'], json: readonly string[], path: string): syntax.KeyConstraint {
  return { kind, name: undefined, enforced: true, columns: readNames(json, path), span };
}

export function readForeignKey(json: ForeignKeyDescription, path: string): syntax.ForeignKeyConstraint {
  checkObject(json, path, ['columns', 'table', 'referencedColumns', 'enforced']);
  return {
    kind: 'foreignKey',
    name: undefined,
    enforced: readFlag(json.enforced ?? true, `${path}.enforced`),
    columns: readNames(json.columns, `${path}.columns`),
    referencedTable: readQualifiedName(json.table, `${path}.table`),
    referencedColumns: json.referencedColumns ? readNames(json.referencedColumns, `${path}.referencedColumns`) : [],
    span,
  };
}

function readDistribution(json: TableDescription['distributedBy'], path: string): syntax.Distribution | undefined {
  if (json === undefined) return undefined;
  return json === 'replicated' ? { kind: 'replicated' } : { kind: 'hash', columns: readNames(json, path) };
}

/** All but the foreign keys, which need other tables. */
export function readTableSyntax(json: TableDescription, path: string): syntax.CreateTable {
  checkObject(json, path, TABLE_FIELDS);
  const primary = json.primaryKey ? [readKey('primaryKey', json.primaryKey, `${path}.primaryKey`)] : [];
  const unique = readList(json.uniqueKeys ?? [], `${path}.uniqueKeys`, (key, field) => readKey('unique', key, field));
  const unenforced = readList(json.unenforcedKeys ?? [], `${path}.unenforcedKeys`, (key, field) => ({
    ...readKey('unique', key, field),
    enforced: false,
  }));
  return {
    kind: 'createTable',
    table: readQualifiedName(json.name, `${path}.name`),
    columns: readList(json.columns, `${path}.columns`, readColumn),
    constraints: [...primary, ...unique, ...unenforced],
    distribution: readDistribution(json.distributedBy, `${path}.distributedBy`),
    ...PLAIN_CREATE,
  };
}
