import { expect, test } from 'vitest';
import { Catalog } from '../catalog/catalog.js';
import { compare } from '../scalar/conversion.js';
import { QueryBuilder } from './query-builder.js';

const catalog = Catalog.fromSql('CREATE TABLE items (id INTEGER, label TEXT)');

test.each([
  [(query) => query.scan('itmes'), 'Did you mean "items"?'],
  [(_, a) => a.column('lable'), 'Did you mean "label"?'],
  [(query, a, b) => a.join(b, query.value(true)).column('id'), 'is ambiguous'],
  [(_, a, b) => a.filter(compare('=', a.column('id'), b.column('id'))), 'not among those of the input'],
  [(_, a) => a.filter(a.column('id')), 'must be BOOLEAN'],
  [(query, a) => a.join(a.aggregate([], { n: { name: 'count' } }), query.value(true)), 'share a scan'],
  [(_, a) => a.unionAll(new QueryBuilder(catalog).scan('items')), 'different builders'],
  [(_, a, b) => a.unionAll(b.select({ id: b.column('id') })), '2 and 1 columns'],
  [(_, a) => a.limit(-1), 'not negative'],
])('refuses a faulty step: %#', (step, message) => {
  const query = new QueryBuilder(catalog);
  expect(() => step(query, query.scan('items', 'a'), query.scan('items', 'b'))).toThrow(message);
});
