import type { Relation } from './dataset.js';
import { type Fragment, list, replaceable, sql } from './fragment.js';
import { link, predicate } from './predicates.js';
import { outputColumns, query } from './queries.js';
import { freshName, mayNest, nested, type Operand, type Scope } from './scope.js';
import { anyFamily, literal } from './values.js';

/** A `FROM` clause or a part of one. */
export interface Source {
  readonly sql: Fragment;
  readonly columns: readonly Operand[];
}

const JOIN_TYPES = ['JOIN', 'JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];

export function fromClause(scope: Scope): Source {
  const wanted = scope.dice.pick([1, 1, 1, 2, 2, 2, 3, 3, 4]);
  return joinTree(scope, Math.max(1, Math.min(wanted, scope.budget.tables)), true);
}

function joinTree(scope: Scope, size: number, isTop = false): Source {
  if (size === 1) return single(scope);
  const { dice } = scope;
  const rightSize = dice.chance(0.7) ? 1 : dice.between(1, size - 1);
  const left = joinTree(scope, size - rightSize);
  const isLateral = rightSize === 1 && mayNest(scope) && dice.chance(0.15);
  const right = isLateral ? derived({ ...scope, local: left.columns }, 'LATERAL ') : joinTree(scope, rightSize);
  const columns = [...left.columns, ...right.columns];
  const rightSql = rightSize > 1 ? sql`(${right.sql})` : right.sql;
  const condition = (): Fragment => joinCondition({ ...scope, local: columns }, left, right);
  const joined = dice.weighted(
    [
      isLateral ? 0 : 10,
      () => sql`${left.sql} ${replaceable(dice.pick(JOIN_TYPES), 'JOIN')} ${rightSql} ON ${condition()}`,
    ],
    [isLateral ? 2 : 0, () => sql`${left.sql} LEFT JOIN ${rightSql} ON TRUE`],
    [1, () => sql`${left.sql}${isTop ? ',' : ' CROSS JOIN'} ${rightSql}`],
  );
  return { sql: replaceable(joined, left.sql, right.sql), columns };
}

function joinCondition(scope: Scope, left: Source, right: Source): Fragment {
  const { dice } = scope;
  const links = Array.from({ length: dice.pick([0, 1, 1, 1, 1, 1, 2]) }, () =>
    link(scope, left.columns, right.columns),
  );
  const residualScope = dice.chance(0.25) ? scope : { ...scope, depth: 0 };
  const rest = links.length === 0 || dice.chance(0.3) ? [predicate(residualScope, 1)] : [];
  return list([...links, ...rest], dice.chance(0.9) ? ' AND ' : ' OR ');
}

/** Wrapped in a derived table, which gives the merged column a name that no other join can make ambiguous. */
function joinUsing(scope: Scope): Source {
  const { dice } = scope;
  const tables = { ...scope, relations: scope.relations.filter(({ columns }) => columns[0].name === 'id') };
  const [left, right] = [table(tables), table(tables)];
  const kept = [{ sql: 'id', family: 'integer' } as const, dice.pick(left.columns), dice.pick(right.columns)];
  const items = list(kept.map((column, index) => sql`${column.sql} AS c${index}`));
  const inner = sql`(SELECT ${items} FROM ${left.sql} ${dice.pick(JOIN_TYPES)} ${right.sql} USING (id))`;
  return withAlias(scope, inner, outputColumns(kept.map(({ family }) => family)));
}

function single(scope: Scope): Source {
  return scope.dice.weighted(
    [12, () => table(scope)],
    [mayNest(scope) ? 4 : 0, () => derived({ ...scope, local: [] }, '')],
    [scope.budget.tables > 1 ? 0.6 : 0, () => joinUsing(scope)],
    [0.5, () => values(scope)],
    [0.4, () => series(scope)],
  );
}

function table(scope: Scope): Source {
  const { dice, budget } = scope;
  const allowed = scope.relations.filter(({ isLarge }) => !isLarge || budget.largeTables > 0);
  // Common tables come last, and would otherwise often go unused.
  const relation = dice.chance(0.25)
    ? allowed[allowed.length - 1]
    : (allowed.find(({ isLarge }) => isLarge) ?? dice.pick(allowed));
  budget.tables--;
  if (relation.isLarge) budget.largeTables--;
  return withAlias(scope, relation.name, relation.columns);
}

function derived(scope: Scope, prefix: string): Source {
  const families = scope.dice.several(1, 3, (index) => (index === 0 ? 'integer' : anyFamily(scope.dice)));
  return withAlias(scope, sql`${prefix}(${query(nested(scope), families)})`, outputColumns(families));
}

function values(scope: Scope): Source {
  const { dice } = scope;
  const families = dice.several(1, 2, () => anyFamily(dice));
  const rows = dice.several(1, 4, () => `(${families.map((family) => literal(dice, family)).join(', ')})`);
  return withAlias(scope, sql`(VALUES ${list(rows)})`, outputColumns(families), true);
}

function series(scope: Scope): Source {
  const { dice } = scope;
  return withAlias(
    scope,
    `generate_series(${dice.between(-1, 2)}, ${dice.between(1, 5)})`,
    outputColumns(['integer']),
    true,
  );
}

function withAlias(scope: Scope, source: Fragment, columns: Relation['columns'], namesColumns = false): Source {
  const alias = freshName(scope, 'r');
  const names = namesColumns ? ` (${columns.map(({ name }) => name).join(', ')})` : '';
  return {
    sql: sql`${source} AS ${alias}${names}`,
    columns: columns.map(({ name, family }) => ({ sql: `${alias}.${name}`, family, isColumn: true })),
  };
}
