import type { Name, TableAlias } from '@planisphere/sql-parser';
import type { IdSource } from '../../algebra/id-source.js';
import type { SourceColumn } from '../../algebra/logical-plan.js';
import { nameKey } from '../../catalog/names.js';
import type { TableDefinition } from '../../catalog/table.js';
import type { Column } from '../../scalar/scalar.js';
import type { DataType } from '../../types/data-type.js';
import { fail } from '../failures.js';

/** The position of a name that several columns have. */
export const AMBIGUOUS = -1;

export interface Heading {
  readonly names: readonly string[];
  /** By the keys of the names. */
  readonly positions: ReadonlyMap<string, number>;
}

/** The columns of a FROM item. */
export interface Source {
  /** What qualifies its columns: an alias, or a table's name with its schema. Empty if nothing does. */
  readonly name: string;
  readonly heading: Heading;
  readonly column: (position: number) => Column;
  /** The name of the table that it scans. */
  readonly table?: string;
  /** The columns of the table's enforced primary key, which determine all the others. */
  readonly primaryKey?: (() => readonly Column[] | undefined) | undefined;
}

export interface Namespace {
  /** Those that a qualifier can name. */
  readonly qualified: readonly Source[];
  /** Those that `*` and bare names read. A join with USING stands here in place of its sides. */
  readonly unqualified: readonly Source[];
}

export const EMPTY_NAMESPACE: Namespace = { qualified: [], unqualified: [] };

export function namespaceOf(source: Source): Namespace {
  const sources = [source];
  return { qualified: source.name === '' ? [] : sources, unqualified: sources };
}

export function concatenate(left: Namespace, right: Namespace): Namespace {
  return {
    qualified: left.qualified.concat(right.qualified),
    unqualified: left.unqualified.concat(right.unqualified),
  };
}

export function headingOf(names: readonly string[]): Heading {
  const positions = new Map<string, number>();
  names.forEach((name, position) => {
    const key = nameKey(name);
    positions.set(key, positions.has(key) ? AMBIGUOUS : position);
  });
  return { names, positions };
}

const tableHeadings = new WeakMap<TableDefinition['columns'], Heading>();

export function tableHeading({ columns }: Pick<TableDefinition, 'columns'>): Heading {
  let heading = tableHeadings.get(columns);
  if (!heading) tableHeadings.set(columns, (heading = headingOf(columns.map(({ name }) => name))));
  return heading;
}

/** The names, with the first ones replaced by a column list. */
export function renamed(names: readonly string[], list: readonly Name[]): readonly string[] {
  if (list.length > names.length) {
    fail('INVALID_QUERY', `${list.length} column names are given for ${names.length} columns`, list[names.length]);
  }
  return names.map((name, position) => list[position]?.text ?? name);
}

export function aliased(source: Source, alias: TableAlias | undefined): Source {
  if (!alias) return source;
  const heading = alias.columns.length > 0 ? headingOf(renamed(source.heading.names, alias.columns)) : source.heading;
  return { ...source, name: alias.name.text, heading };
}

/** Declares a scan's columns as they are first named, so that a wide table costs only what the query reads. */
export function scannedOnDemand(
  declared: readonly { readonly name: string; readonly type: DataType }[],
  scanned: SourceColumn[],
  ids: IdSource,
): Source['column'] {
  const known: (Column | undefined)[] = [];
  return (position) => {
    let column = known[position];
    if (!column) {
      known[position] = column = ids.column(declared[position].name, declared[position].type);
      scanned.push({ column, position });
    }
    return column;
  };
}

/** A column of a source that is not declared until it is read. */
export interface Field {
  readonly name: string;
  readonly source: Source;
  readonly position: number;
}

export function fieldsOf(sources: readonly Source[]): Field[] {
  return sources.flatMap((source) => source.heading.names.map((name, position) => ({ name, source, position })));
}

/** The one field of that name among the sources, if there is any. */
export function findField(sources: readonly Source[], name: Name): Field | undefined {
  const key = nameKey(name.text);
  let found: Field | undefined;
  for (const source of sources) {
    const position = source.heading.positions.get(key);
    if (position === undefined) continue;
    if (found || position === AMBIGUOUS) fail('AMBIGUOUS_NAME', `column "${name.text}" is ambiguous`, name);
    found = { name: source.heading.names[position], source, position };
  }
  return found;
}
