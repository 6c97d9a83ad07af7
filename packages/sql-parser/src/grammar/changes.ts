import { unsupported } from '../errors/unsupported.js';
import { PlanisphereError } from '../errors/planisphere-error.js';
import type { SelectItem, WithClause } from '../tree/queries.js';
import type { Assignment, Delete, Insert, Truncate, Update } from '../tree/statements.js';
import { fromItem } from './from.js';
import { name, nameList, optionalAlias, optionalNameList, qualifiedName } from './names.js';
import {
  accept,
  action,
  after,
  at,
  expect,
  expectAll,
  list,
  pickOptional,
  rule,
  type Rule,
  spanFrom,
  when,
} from './notation.js';
import { expression } from './operators.js';
import { query } from './queries.js';
import { selectItem } from './select.js';

/** A rule for a statement that began at the given offset, perhaps with a `WITH` clause. */
export type AfterWith<Result> = Rule<Result, [withTables: WithClause | undefined, start: number]>;

export const insert: AfterWith<Insert> = rule('Insert', (withTables, start) => {
  expectAll('INSERT', 'INTO');
  const table = qualifiedName();
  const columns = optionalNameList();
  const hasDefaults = after('DEFAULT', () => expectAll('VALUES'));
  const source = when(!hasDefaults, query);
  return { kind: 'insert', with: withTables, table, columns, source, returning: returning(), span: spanFrom(start) };
});

export const update: AfterWith<Update> = rule('Update', (withTables, start) => {
  expect('UPDATE');
  accept('ONLY');
  const table = qualifiedName();
  const alias = when(!at('SET'), optionalAlias);
  expect('SET');
  return {
    kind: 'update',
    with: withTables,
    table,
    alias,
    assignments: list(assignments).flat(),
    from: after('FROM', () => list(fromItem)) ?? [],
    where: after('WHERE', expression),
    returning: returning(),
    span: spanFrom(start),
  };
});

const assignments = rule('Assignments', (): Assignment[] => {
  const several = when(at('('), nameList);
  const columns = several ?? [name()];
  expect('=');
  const value = expression();
  return action(() => {
    if (several === undefined) return [{ column: columns[0], value }];
    const { span } = value;
    if (value.kind === 'subquery' && columns.length > 1) {
      throw unsupported('setting several columns from one subquery', span);
    }
    const values = value.kind === 'row' ? value.items : [value];
    if (values.length !== columns.length) {
      throw new PlanisphereError('SYNTAX_ERROR', 'the number of values does not match the number of columns', { span });
    }
    return columns.map((column, index) => ({ column, value: values[index] }));
  });
});

export const deleteRows: AfterWith<Delete> = rule('Delete', (withTables, start) => {
  expectAll('DELETE', 'FROM');
  accept('ONLY');
  return {
    kind: 'delete',
    with: withTables,
    table: qualifiedName(),
    alias: optionalAlias(),
    using: after('USING', () => list(fromItem)) ?? [],
    where: after('WHERE', expression),
    returning: returning(),
    span: spanFrom(start),
  };
});

function returning(): SelectItem[] {
  return after('RETURNING', () => list(selectItem)) ?? [];
}

export const truncate = rule('Truncate', (): Truncate => {
  const start = expect('TRUNCATE').startOffset;
  accept('TABLE');
  accept('ONLY');
  return { kind: 'truncate', tables: list(qualifiedName), cascade: cascades(), span: spanFrom(start) };
});

export function cascades(): boolean {
  return pickOptional({ CASCADE: true, RESTRICT: false }) ?? false;
}
