import type { ColumnReference, Name, Star } from '@planisphere/sql-parser';
import { nameKey } from '../../catalog/names.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { shareOperand } from '../expressions/shared-operands.js';
import { fail, failUnknown } from '../failures.js';
import { findItem } from '../queries/select-list.js';
import { recordReference, type Scope } from '../scope.js';
import { catalogName, withoutSchema } from './catalog-names.js';
import { type Field, fieldsOf, findField, type Source } from './namespace.js';

function enclosing(scope: Scope): Scope[] {
  return scope.outer ? [scope, ...enclosing(scope.outer)] : [scope];
}

function findSource(sources: readonly Source[], text: string, place: Name): Source | undefined {
  const key = nameKey(text);
  const exact = sources.find(({ name }) => name === text) ?? sources.find(({ name }) => nameKey(name) === key);
  if (exact) return exact;
  const inSchemas = sources.filter(({ name }) => nameKey(withoutSchema(name)) === key);
  if (inSchemas.length > 1) fail('AMBIGUOUS_NAME', `table "${text}" is ambiguous`, place);
  return inSchemas[0];
}

function resolveQualifier(qualifiers: readonly Name[], scope: Scope): { source: Source; owner: Scope } {
  const name = qualifiers[qualifiers.length - 1];
  const text = qualifiers.length === 1 ? name.text : catalogName({ qualifiers: qualifiers.slice(0, -1), name });
  for (let owner: Scope | undefined = scope; owner; owner = owner.outer) {
    const source = findSource(owner.namespace.qualified, text, name);
    if (source) return { source, owner };
  }
  const visible = enclosing(scope).flatMap(({ namespace }) => namespace.qualified);
  const hiding = visible.find(({ table }) => table && nameKey(table) === nameKey(text));
  if (hiding) fail('UNKNOWN_TABLE', `table "${text}" goes by its alias "${hiding.name}" here`, name);
  const candidates = visible.map((source) => source.name);
  failUnknown('UNKNOWN_TABLE', `no table "${text}" is visible in ${scope.clause.name}`, name, candidates);
}

function read({ source, position }: Field, scope: Scope, owner: Scope, node: ColumnReference | Star): Column {
  return recordReference(scope, owner, source.column(position), node, source);
}

/** Looks for a name in the query's own FROM items, then in those of each enclosing query. */
export function findColumn(
  { qualifiers, name }: ColumnReference,
  scope: Scope,
): { field: Field; owner: Scope } | undefined {
  if (qualifiers.length > 0) {
    const { source, owner } = resolveQualifier(qualifiers, scope);
    const field = findField([source], name);
    if (field) return { field, owner };
    failUnknown('UNKNOWN_COLUMN', `"${source.name}" has no column "${name.text}"`, name, source.heading.names);
  }
  for (let owner: Scope | undefined = scope; owner; owner = owner.outer) {
    const field = findField(owner.namespace.unqualified, name);
    if (field) return { field, owner };
  }
  return undefined;
}

export function bindColumn(node: ColumnReference, scope: Scope): Scalar {
  const found = findColumn(node, scope);
  if (found) return read(found.field, scope, found.owner, node);
  const { name } = node;
  const item = scope.aliases && findItem(scope.aliases, name);
  if (item) return (item.value = shareOperand(item.value, node, scope));
  const fields = enclosing(scope).flatMap(({ namespace }) => fieldsOf(namespace.unqualified));
  const candidates = [...fields, ...(scope.aliases ?? [])].map((candidate) => candidate.name);
  failUnknown('UNKNOWN_COLUMN', `column "${name.text}" does not exist`, name, candidates);
}

/** The columns that `*` or `table.*` stands for. */
export function expandStar(star: Star, scope: Scope): { name: string; value: Column }[] {
  const qualified = star.qualifiers.length > 0 ? resolveQualifier(star.qualifiers, scope) : undefined;
  const sources = qualified ? [qualified.source] : scope.namespace.unqualified;
  if (sources.length === 0) fail('INVALID_QUERY', 'SELECT * needs a FROM clause', star);
  return fieldsOf(sources).map((field) => ({
    name: field.name,
    value: read(field, scope, qualified?.owner ?? scope, star),
  }));
}
