import { evaluateConstant, type ValuesOperator } from '@planisphere/cascades';
import type { Query } from '../execution/query.js';
import { type Relation, storeColumns } from '../sources/relation.js';
import { lanesOfValues } from '../values/lanes.js';

export function storeValues(query: Query, { defines, rows }: ValuesOperator): Relation {
  const columns = defines.map(({ type }, position) =>
    lanesOfValues(
      rows.map((row) => evaluateConstant(row[position])),
      type,
    ),
  );
  return storeColumns(query.newArena(), columns, rows.length);
}
