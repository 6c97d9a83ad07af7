import type {
  Aggregate,
  Arm,
  Join,
  LogicalPlan,
  RecursiveUnion,
  Share,
  SharedScan,
  Values,
} from '../../algebra/logical-plan.js';
import { inputsOf } from '../../algebra/plan-structure.js';
import { mayFail } from '../../functions/calls.js';
import { FALSE } from '../../scalar/constant.js';
import { and } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { columnsOf } from '../../scalar/traversal.js';
import { BIGINT, BOOLEAN } from '../../types/data-type.js';
import { aggregateSql, windowSql } from './aggregates.js';
import {
  type Block,
  blockOf,
  filtered,
  orderByClause,
  parenthesized,
  type Selection,
  selectionsOf,
  selectSql,
  spellerOf,
} from './block.js';
import { atMostOneRow } from './calls.js';
import { operandSql, scalarSql } from './scalars.js';
import { castSql, clause, quoteName, quoteQualifiedName, refuseSql, UniqueNames } from './words.js';

/** `explicit` writes inner joins with JOIN, in the plan's order. `listed` leaves their order open, with commas. */
export type JoinStyle = 'explicit' | 'listed';

/** A WITH query's quoted name and column names. */
interface CommonTable {
  readonly name: string;
  readonly columns: readonly string[];
}

const NO_FROM = blockOf([], []);

/** Turns a plan without subqueries into SQL. An operator that cannot join its input's block starts a subquery. */
export class QueryWriter {
  private readonly aliases = new UniqueNames();
  private readonly tableNames = new UniqueNames();
  private readonly commonTables = new Map<number, CommonTable>();

  constructor(
    root: LogicalPlan,
    private readonly style: JoinStyle,
  ) {
    // A WITH query would hide a table of its name.
    const plans = [root];
    for (const plan of plans) {
      if (plan.kind === 'scan') this.tableNames.next(plan.table.name);
      for (const input of inputsOf(plan)) plans.push(input);
    }
  }

  block(plan: LogicalPlan): Block {
    switch (plan.kind) {
      case 'scan': {
        const { table, alias, columns } = plan;
        const read = columns.map(({ column, position }) => ({ column, sql: quoteName(table.columns[position].name) }));
        return this.aliased(quoteQualifiedName(table.name), alias, read);
      }
      case 'sharedScan':
        return this.sharedScan(plan);
      case 'values':
        return this.values(plan);
      case 'series': {
        const input = this.block(plan.input);
        const last = castSql(`${operandSql(plan.count, spellerOf(input))} - 1`, BIGINT);
        const series = this.renamed(`LATERAL generate_series(0, ${last})`, [plan.index]);
        return input.from.length === 0 ? { ...series, where: input.where } : joined('CROSS', input, series);
      }
      case 'filter':
        return filtered(this.guarded(plan.input, plan.conditions), plan.conditions);
      case 'project': {
        const values = plan.assignments.map(({ value }) => value);
        const input = this.guarded(plan.input, values);
        return this.extended(input, plan.assignments, ({ value }) => scalarSql(value, spellerOf(input)));
      }
      case 'window':
        return this.extended(this.block(plan.input), plan.functions, (call, input) =>
          windowSql(call, plan, spellerOf(input)),
        );
      case 'join':
        return this.join(plan);
      case 'aggregate':
        return this.aggregate(plan);
      case 'limit': {
        const input = this.block(plan.input);
        const slice = `\nLIMIT ${plan.count ?? 'ALL'}${plan.offset > 0 ? ` OFFSET ${plan.offset}` : ''}`;
        return this.nested(selectionsOf(input), input, orderByClause(plan.orderBy, input) + slice);
      }
      case 'unionAll':
        return this.renamed(parenthesized(plan.arms.map((arm) => this.arm(arm)).join('\nUNION ALL\n')), plan.columns);
      case 'share':
        return this.share(plan);
      case 'recursiveUnion':
        return this.recursion(plan);
      case 'groupingSets':
      case 'setOperation':
        return refuseSql(`a ${plan.kind} that has not been rewritten`);
    }
  }

  /** OFFSET keeps the server from evaluating what may fail on rows that the input's joins and conditions remove. */
  private guarded(input: LogicalPlan, scalars: readonly Scalar[]): Block {
    const block = this.block(input);
    const isExposed = this.style === 'explicit' && input.kind !== 'scan' && scalars.some(mayFail);
    return isExposed ? this.nested(selectionsOf(block), block, '\nOFFSET 0') : block;
  }

  /** One FROM item, given the names that its columns have in it. */
  private aliased(source: string, wanted: string, read: readonly Selection[], columnList = ''): Block {
    const alias = this.aliases.next(wanted);
    const item = alias === source ? source : `${source} AS ${alias}${columnList}`;
    return blockOf(
      [item],
      read.map(({ column, sql }) => ({ column, sql: `${alias}.${sql}` })),
    );
  }

  /** One FROM item that gives the columns by position. */
  private renamed(source: string, columns: readonly Column[]): Block {
    const names = namesOf(columns);
    return this.aliased(
      source,
      'q',
      columns.map((column, at) => ({ column, sql: names[at] })),
      columnList(names),
    );
  }

  private nested(selections: readonly Selection[], block: Block, ending = '', opening = ''): Block {
    const select = selectSql(
      selections.map(({ sql }) => sql),
      block,
    );
    return this.renamed(
      parenthesized(opening + select + ending),
      selections.map(({ column }) => column),
    );
  }

  private extended<Added extends { readonly column: Column }>(
    input: Block,
    added: readonly Added[],
    sqlOf: (added: Added, input: Block) => string,
  ): Block {
    const selections = added.map((one) => ({ column: one.column, sql: sqlOf(one, input) }));
    return this.nested([...selectionsOf(input), ...selections], input);
  }

  private values({ columns, rows }: Values): Block {
    if (columns.length === 0 && rows.length === 1) return NO_FROM;
    const spell = spellerOf();
    const [first = columns.map(() => 'NULL'), ...rest] = rows.map((row) => row.map((value) => scalarSql(value, spell)));
    const written = [first.map((sql, at) => castSql(sql, columns[at].type)), ...rest];
    const block = this.renamed(`(VALUES ${written.map((row) => `(${row.join(', ') || '1'})`).join(', ')})`, columns);
    return rows.length > 0 ? block : { ...block, where: ['FALSE'] };
  }

  private aggregate({ input, keys, aggregates }: Aggregate): Block {
    if (keys.length + aggregates.length === 0) return NO_FROM;
    const block = this.block(input);
    const spell = spellerOf(block);
    const grouped = keys.map((column) => ({ column, sql: spell(column) }));
    const computed = aggregates.map((call) => ({ column: call.column, sql: aggregateSql(call, spell) }));
    return this.nested([...grouped, ...computed], block, clause('\nGROUP BY ', keys.map(spell)));
  }

  private join(join: Join): Block {
    const { type, mark } = join;
    const conditions = this.style === 'explicit' ? guardedConditions(join.conditions) : join.conditions;
    const [left, right] = [this.block(join.left), this.block(join.right)];
    switch (type) {
      case 'inner': {
        if (this.style === 'explicit')
          return this.explicitJoin(conditions.length > 0 ? 'INNER' : 'CROSS', left, right, conditions);
        return filtered(
          blockOf([...left.from, ...right.from], selectionsOf(left, right), [...left.where, ...right.where]),
          conditions,
        );
      }
      case 'left':
        return this.explicitJoin('LEFT', left, right, conditions);
      case 'full':
        return this.explicitJoin('FULL', this.unfiltered(left), this.unfiltered(right), conditions);
      case 'single':
        return this.singleJoin(this.joinable(left), right, conditions);
      case 'semi':
      case 'anti': {
        const test = `${type === 'anti' ? 'NOT ' : ''}${matchSql(left, right, conditions)}`;
        return { ...left, where: [...left.where, test], testsRows: true };
      }
      case 'mark':
        return this.extended(left, mark ? [mark] : [], ({ test }) => matchSql(left, right, conditions, test));
    }
  }

  private joinable(block: Block): Block {
    return block.from.length === 1 && !block.testsRows ? block : this.nested(selectionsOf(block), block);
  }

  private unfiltered(block: Block): Block {
    return block.where.length === 0 ? block : this.nested(selectionsOf(block), block);
  }

  private explicitJoin(keyword: string, left: Block, right: Block, conditions: readonly Scalar[]): Block {
    const [first, second] = [this.joinable(left), this.joinable(right)];
    const on = filtered(NO_FROM, conditions, first, second).where;
    return joined(keyword, first, second, on);
  }

  private singleJoin(left: Block, right: Block, conditions: readonly Scalar[]): Block {
    const count: Column = { kind: 'column', id: -1, name: 'matches', type: BIGINT };
    const matches = this.nested(
      [...selectionsOf(right), { column: count, sql: 'count(*) OVER ()' }],
      filtered(right, conditions, left),
    );
    const { from, where } = joined('LEFT', left, { ...matches, from: [`LATERAL ${matches.from[0]}`] });
    const selections = selectionsOf(left, matches).filter(({ column }) => column !== count);
    return {
      ...blockOf(from, selections, [...where, atMostOneRow('TRUE', spellerOf(matches)(count))]),
      testsRows: true,
    };
  }

  private arm({ plan, columns }: Arm, types?: readonly Column[]): string {
    const block = this.block(plan);
    const list = columns.map(spellerOf(block));
    return selectSql(types ? list.map((sql, at) => castSql(sql, types[at].type)) : list, block);
  }

  private declare(id: number, wanted: string, columns: readonly Column[]): CommonTable {
    const table = { name: this.tableNames.next(wanted), columns: namesOf(columns) };
    this.commonTables.set(id, table);
    return table;
  }

  private share({ id, name: wanted, definition, body }: Share): Block {
    const query = parenthesized(this.arm(definition));
    const { name, columns } = this.declare(id, wanted, definition.columns);
    const block = this.block(body);
    return this.nested(selectionsOf(block), block, '', `WITH ${name}${columnList(columns)} AS MATERIALIZED ${query}\n`);
  }

  private recursion({ id, distinct, anchor, step, columns }: RecursiveUnion): Block {
    const table = this.declare(id, 'recursion', columns);
    const union = [this.arm(anchor, columns), this.arm(step, columns)].join(distinct ? '\nUNION\n' : '\nUNION ALL\n');
    const query = `WITH RECURSIVE ${table.name}${columnList(table.columns)} AS ${parenthesized(union)}\nSELECT * FROM ${table.name}`;
    return this.renamed(parenthesized(query), columns);
  }

  private sharedScan({ id, alias, columns }: SharedScan): Block {
    const table = this.commonTables.get(id) ?? refuseSql('one round of a recursion');
    return this.aliased(
      table.name,
      alias,
      columns.map(({ column, position }) => ({ column, sql: table.columns[position] })),
    );
  }
}

/** CASE keeps a join's conditions that may fail from being tested before the others. Equalities stay usable as keys. */
function guardedConditions(conditions: readonly Scalar[]): readonly Scalar[] {
  const isKey = (condition: Scalar): boolean =>
    condition.kind === 'comparison' &&
    condition.operator === '=' &&
    condition.left.kind !== 'constant' &&
    condition.right.kind !== 'constant';
  const safe = conditions.filter((condition) => !mayFail(condition) || isKey(condition));
  if (safe.length === 0 || safe.length === conditions.length) return conditions;
  const then = and(conditions.filter((condition) => !safe.includes(condition)));
  return [...safe, { kind: 'case', branches: [{ when: and(safe), then }], otherwise: FALSE, type: BOOLEAN }];
}

function namesOf(columns: readonly Column[]): string[] {
  const names = new UniqueNames();
  return columns.map(({ name }) => names.next(name));
}

function columnList(names: readonly string[]): string {
  return names.length === 0 ? '' : `(${names.join(', ')})`;
}

/** The conditions of a right side go in ON, where they are right for a left join too. */
function joined(keyword: string, left: Block, right: Block, conditions: readonly string[] = []): Block {
  const isCross = keyword === 'CROSS';
  const on = isCross ? '' : ` ON ${[...conditions, ...right.where].join(' AND ') || 'TRUE'}`;
  const item = `(${left.from.join(' CROSS JOIN ')}\n${keyword} JOIN ${right.from[0]}${on})`;
  return blockOf([item], selectionsOf(left, right), isCross ? [...left.where, ...right.where] : left.where);
}

/** Whether a left row has a match, or the three-valued OR of `test` over its matches. */
function matchSql(left: Block, right: Block, conditions: readonly Scalar[], test?: Scalar): string {
  const matches = (list: string[]): string => parenthesized(selectSql(list, filtered(right, conditions, left)));
  if (!test) return `EXISTS ${matches([])}`;
  const spell = spellerOf(left, right);
  // A plain IN lets the server hash the subquery's rows.
  const isIn =
    test.kind === 'comparison' && test.operator === '=' && columnsOf(test.left).every(({ id }) => left.columns.has(id));
  return isIn
    ? `${operandSql(test.left, spell)} IN ${matches([scalarSql(test.right, spell)])}`
    : `TRUE IN ${matches([scalarSql(test, spell)])}`;
}
