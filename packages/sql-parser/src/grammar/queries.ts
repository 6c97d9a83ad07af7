import type { Expression } from '../tree/expressions.js';
import type { CommonTable, Query, QueryBody, SetOperation, WithClause } from '../tree/queries.js';
import { ascend, descend, grow } from './depth.js';
import { name, optionalNameList, qualifiedName } from './names.js';
import {
  action,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  list,
  listInParentheses,
  lookUp,
  pick,
  pickOptional,
  repeatWhile,
  rule,
  type Rule,
  spanFrom,
  spanOf,
  type TokenTable,
  when,
} from './notation.js';
import { expression } from './operators.js';
import { select } from './select.js';
import { selectFrom } from '../tree/select-from.js';
import { optionalOrderBy } from './windows.js';

const UNION_OPERATORS: TokenTable<SetOperation['operator']> = { UNION: 'union', EXCEPT: 'except' };
const INTERSECT_OPERATORS: TokenTable<SetOperation['operator']> = { INTERSECT: 'intersect' };
const ROW_WORDS: TokenTable<true> = { ROW: true, ROWS: true };

export const query: Rule<Query> = rule('Query', () => {
  const siblingHeight = descend();
  const start = here();
  const result = queryAfter(optionalWith(), start);
  grow();
  ascend(siblingHeight);
  return result;
});

export function subquery(): Query {
  expect('( before query');
  const result = query();
  expect(')');
  return result;
}

export function optionalWith(): WithClause | undefined {
  return when(at('WITH') || at('WITH before TIME'), withClause);
}

const withClause = rule('With', (): WithClause => {
  pick({ WITH: true, 'WITH before TIME': true });
  const recursive = when(at('RECURSIVE') && at('name', 2), () => expectAll('RECURSIVE')) ?? false;
  return { recursive, tables: list(commonTable) };
});

const commonTable = rule('CommonTable', (): CommonTable => {
  const start = here();
  const tableName = name();
  const columns = optionalNameList();
  expect('AS');
  const materialized = after('NOT', () => !expectAll('MATERIALIZED')) ?? after('MATERIALIZED', () => true);
  expect('(');
  const definition = query();
  expect(')');
  return { name: tableName, columns, materialized, query: definition, span: spanFrom(start) };
});

/** The rest of a query whose `WITH` clause has been read. */
export const queryAfter: Rule<Query, [WithClause | undefined, number]> = rule('QueryAfterWith', (withTables, start) => {
  const body = setOperations(UNION_OPERATORS, intersections);
  const orderBy = optionalOrderBy();
  const earlyOffset = after('OFFSET', offsetCount);
  const { limit, withTies } = after('LIMIT', limitCount) ?? after('FETCH', fetchCount) ?? NO_LIMIT;
  const offset = earlyOffset ?? after('OFFSET', offsetCount);
  const span = spanFrom(start);
  return withoutRedundantNesting({ kind: 'query', with: withTables, body, orderBy, limit, withTies, offset, span });
});

/** `(SELECT ... ORDER BY a) LIMIT 1` is one query, as if the parentheses were not there. */
function withoutRedundantNesting(outer: Query): Query {
  const inner = outer.body;
  if (inner.kind !== 'query' || (inner.with && outer.with)) return outer;
  const shared = { with: inner.with ?? outer.with, span: outer.span };
  if (outer.orderBy.length === 0 && !isSliced(outer)) return { ...inner, ...shared };
  if (isSliced(inner) || (inner.orderBy.length > 0 && outer.orderBy.length > 0)) return outer;
  return { ...outer, ...shared, body: inner.body, orderBy: [...inner.orderBy, ...outer.orderBy] };
}

function isSliced({ limit, offset }: Query): boolean {
  return limit !== undefined || offset !== undefined;
}

type Limit = Pick<Query, 'limit' | 'withTies'>;

const NO_LIMIT: Limit = { limit: undefined, withTies: false };

function limitCount(): Limit {
  const all = when(at('ALL'), (): Expression => ({ kind: 'null', span: spanOf(expect('ALL')) }));
  return { limit: all ?? expression(), withTies: false };
}

function fetchCount(): Limit {
  const start = here();
  pick({ FIRST: true, NEXT: true });
  const count = when(!lookUp(ROW_WORDS), expression);
  pick(ROW_WORDS);
  const withTies = after('WITH', () => expectAll('TIES')) ?? !expectAll('ONLY');
  return { limit: count ?? { kind: 'number', text: '1', span: spanFrom(start) }, withTies };
}

function offsetCount(): Expression {
  const count = expression();
  pickOptional(ROW_WORDS);
  return count;
}

function intersections(): QueryBody {
  return setOperations(INTERSECT_OPERATORS, queryPrimary);
}

/** A left-associative chain, in which each run of one operator is one node. */
function setOperations(operators: TokenTable<SetOperation['operator']>, operand: Rule<QueryBody>): QueryBody {
  const start = here();
  let result = operand();
  let run: SetOperation | undefined;
  let inputs: QueryBody[] = [];
  repeatWhile(
    () => lookUp(operators) !== undefined,
    () => {
      const operator = pick(operators);
      const all = pickOptional({ ALL: true, DISTINCT: false }) ?? false;
      if (run?.operator !== operator || run.all !== all) {
        inputs = [result];
        grow();
      }
      inputs.push(operand());
      result = run = { kind: 'setOperation', operator, all, inputs, span: spanFrom(start) };
    },
  );
  return result;
}

const queryPrimary: Rule<QueryBody> = choice<QueryBody>('a query', () => [
  select,
  () => {
    const start = expect('VALUES').startOffset;
    return { kind: 'values', rows: list(() => listInParentheses(expression)), span: spanFrom(start) };
  },
  () => {
    const start = expect('TABLE').startOffset;
    const [table, span] = [qualifiedName(), spanFrom(start)];
    return selectFrom({ kind: 'table', table, alias: undefined, span }, span).body;
  },
  () => {
    expect('(');
    const inner = query();
    expect(')');
    return action(() => (inner.with || inner.orderBy.length > 0 || isSliced(inner) ? inner : inner.body));
  },
]);
