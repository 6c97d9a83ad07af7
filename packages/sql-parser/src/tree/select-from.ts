import type { FromItem, Query, Select, SelectItem } from './queries.js';
import type { Name, Span } from './source.js';

/** `SELECT columns FROM item`, which with no columns is `SELECT *`. */
export function selectFrom(
  item: FromItem,
  span: Span,
  columns: readonly Name[] = [],
): Query & { readonly body: Select } {
  const named = columns.map((name): SelectItem => ({
    expression: { kind: 'column', qualifiers: [], name, span: name.span },
    alias: undefined,
  }));
  const body: Select = {
    kind: 'select',
    distinct: false,
    distinctOn: [],
    items: named.length > 0 ? named : [{ expression: { kind: 'star', qualifiers: [], span }, alias: undefined }],
    from: [item],
    where: undefined,
    groupBy: undefined,
    having: undefined,
    windows: [],
    span,
  };
  return {
    kind: 'query',
    with: undefined,
    body,
    orderBy: [],
    limit: undefined,
    offset: undefined,
    withTies: false,
    span,
  };
}
