import { aggregate, grouping, inexactAggregate } from './aggregates.js';
import type { Relation } from './dataset.js';
import { expression } from './expressions.js';
import { type Fragment, list, replaceable, sql } from './fragment.js';
import { link, predicate } from './predicates.js';
import { freshName, likelyFamily, mayBeCorrelated, mayNest, nested, type Operand, type Scope } from './scope.js';
import { fromClause } from './sources.js';
import { anyFamily, type Family } from './values.js';
import { peerWindow, positionalWindow, sortKey } from './windows.js';

const SET_OPERATORS = ['UNION', 'UNION ALL', 'UNION ALL', 'INTERSECT', 'INTERSECT ALL', 'EXCEPT', 'EXCEPT ALL'];

/** The families of a query's columns. */
type Shape = readonly Family[];

export function outputColumns(families: Shape): Relation['columns'] {
  return families.map((family, index) => ({ name: `c${index}`, family }));
}

/** A query with one right multiset of rows, whose columns are named `c0`, `c1` and so on. */
export function query(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  return dice.weighted(
    [12, () => select(scope, families)],
    [2, () => sliced(scope, families)],
    [0.5, () => distinctOn(scope, families)],
    [mayNest(scope) ? 2 : 0, () => setOperation(scope, families)],
    [mayNest(scope) ? 1.2 : 0, () => withCommonTable(scope, families)],
    [mayNest(scope) ? 0.4 : 0, () => withRecursiveTable(scope, families)],
  );
}

export function scalarSubquery(outer: Scope, family: Family): Fragment {
  const scope = nested(outer);
  if (scope.dice.chance(0.3)) return sql`(${select(scope, [family])} ${orderByAll(scope, 1)} LIMIT 1)`;
  const { clauses, rows } = filteredRows(scope);
  const total = { ...rows, depth: 0, local: [aggregated(rows, family)] };
  const item = scope.dice.chance(0.7)
    ? total.local[0].sql
    : sql`COALESCE(${total.local[0].sql}, ${expression(total, family, 1)})`;
  return sql`(SELECT ${item}${clauses}${scope.dice.maybe(0.1, () => sql` HAVING ${predicate(total, 0)}`)})`;
}

/** A report whose averages are right only to within rounding, so nothing may be built on it. */
export function inexactQuery(scope: Scope): Fragment {
  const { clauses, rows } = filteredRows(scope);
  const { operands, clause } = grouping(rows);
  const averages = scope.dice.several(1, 2, () => inexactAggregate(rows));
  return sql`SELECT ${list([...operands.map((key) => key.sql), ...averages])}${clauses}${clause}`;
}

/** An order in which only equal rows tie. */
export function orderByAll({ dice }: Scope, width: number): string {
  const positions = dice.shuffled(Array.from({ length: width }, (_, index) => String(index + 1)));
  return `ORDER BY ${positions.map((position) => sortKey(dice, position)).join(', ')}`;
}

function filteredRows(scope: Scope): { clauses: Fragment; rows: Scope } {
  const { dice, outer } = scope;
  const from = fromClause(scope);
  const rows = { ...scope, local: from.columns };
  const conditions = [
    ...(outer.length > 0 && dice.chance(0.7) ? [link(rows, from.columns, outer)] : []),
    ...(dice.chance(outer.length > 0 ? 0.25 : 0.45) ? [predicate(rows)] : []),
  ];
  const where = dice.maybe(
    conditions.length,
    () => sql` WHERE ${list(conditions, dice.chance(0.85) ? ' AND ' : ' OR ')}`,
  );
  return { clauses: sql` FROM ${from.sql}${where}`, rows };
}

function select(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  const { clauses, rows } = filteredRows(scope);
  const groups = dice.chance(0.3) ? grouped(rows, families) : { clauses: '', rows };
  const distinct = dice.maybe(isCorrelatedTotal(groups.rows) ? 0 : 0.12, () => 'DISTINCT ');
  return sql`SELECT ${distinct}${selectList(groups.rows, families)}${clauses}${groups.clauses}`;
}

/** Whether the rows may be a correlated aggregate without `GROUP BY`, whose one row DuckDB can lose. */
function isCorrelatedTotal(scope: Scope): boolean {
  return mayBeCorrelated(scope) && !scope.local.some(({ isColumn }) => isColumn);
}

function aggregated(rows: Scope, family: Family): Operand {
  return { sql: aggregate(rows, family), family, isColumn: false };
}

function grouped(rows: Scope, families: Shape): { clauses: Fragment; rows: Scope } {
  const { dice } = rows;
  const { operands, clause } = dice.chance(0.8)
    ? grouping(rows)
    : { operands: [], clause: dice.maybe(0.2, () => ' GROUP BY ()') };
  const aggregates = [...families, likelyFamily(rows)].map((family) => aggregated(rows, family));
  const groups = { ...rows, local: [...operands, ...aggregates] };
  if (isCorrelatedTotal(groups)) groups.depth = 0;
  return { clauses: sql`${clause}${dice.maybe(0.25, () => sql` HAVING ${predicate(groups, 1)}`)}`, rows: groups };
}

function selectList(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  const hasWindows = dice.chance(0.18) && !isCorrelatedTotal(scope);
  const positional = hasWindows ? dice.between(-1, families.length - 1) : -1;
  const items = families.map((family, index) => {
    const plain = expression(scope, family);
    if (index === positional) return replaceable(positionalWindow(scope, family), plain);
    return hasWindows && dice.chance(0.5) ? replaceable(peerWindow(scope, family), plain) : plain;
  });
  return list(items.map((item, index) => sql`${item} AS c${index}`));
}

function sliced(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  const body = mayNest(scope) && dice.chance(0.2) ? setOperation(scope, families) : select(scope, families);
  const offset = dice.maybe(0.3, () => ` OFFSET ${dice.between(0, 3)}`);
  return replaceable(
    sql`${body} ${orderByAll(scope, families.length)} LIMIT ${dice.pick([0, 1, 1, 2, 3, 5, 8, 50])}${offset}`,
    body,
  );
}

function distinctOn(scope: Scope, families: Shape): Fragment {
  const order = outputColumns(families).map(({ name }) => sortKey(scope.dice, name));
  const body = select(scope, families);
  return replaceable(
    sql`SELECT DISTINCT ON (c0) * FROM (${body}) AS ${freshName(scope, 'r')} ORDER BY ${order.join(', ')}`,
    body,
  );
}

function setOperation(scope: Scope, families: Shape): Fragment {
  const inner = { ...scope, depth: scope.depth - 1 };
  const [left, right] = [query(inner, families), query(inner, families)];
  return replaceable(sql`(${left}) ${scope.dice.pick(SET_OPERATORS)} (${right})`, left, right);
}

function withCommonTable(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  const shape = dice.several(1, 3, (index) => (index === 0 ? 'integer' : anyFamily(dice)));
  const largeTablesBefore = scope.budget.largeTables;
  const definition = query(nested(scope), shape);
  const relation = {
    name: freshName(scope, 'w'),
    columns: outputColumns(shape),
    isLarge: scope.budget.largeTables < largeTablesBefore,
  };
  scope.budget.largeTables = largeTablesBefore;
  const body = select({ ...scope, relations: [...scope.relations, relation] }, families);
  const hint = dice.maybe(0.4, () => dice.pick(['MATERIALIZED ', 'NOT MATERIALIZED ']));
  return replaceable(sql`WITH ${relation.name} AS ${hint}(${definition}) ${body}`, body);
}

/** Its first column counts the steps, which ends the recursion. */
function withRecursiveTable(scope: Scope, families: Shape): Fragment {
  const { dice } = scope;
  const name = freshName(scope, 'w');
  const small = scope.relations.filter(({ isLarge, columns }) => !isLarge && columns[0].name === 'id');
  const seed = `SELECT 0 AS c0, id AS c1 FROM ${dice.pick(small).name}`;
  const step = dice.pick([
    `SELECT c0 + 1, c1 / 2 FROM ${name} WHERE c0 < 3`,
    `SELECT c0 + 1, e.id / 2 FROM ${name} ${dice.pick(['JOIN', 'LEFT JOIN'])} ${dice.pick(small).name} AS e ON e.id = c1 + 1 WHERE c0 < 2`,
  ]);
  const relation = { name, columns: outputColumns(['integer', 'integer']), isLarge: false };
  const body = select({ ...scope, relations: [...scope.relations, relation] }, families);
  return replaceable(
    sql`WITH RECURSIVE ${name} AS (${seed} ${dice.pick(['UNION', 'UNION ALL'])} ${step}) ${body}`,
    body,
  );
}
