import type {
  CommonTable,
  FromItem,
  GroupingElement,
  Join,
  Query,
  QueryBody,
  Rollup,
  Select,
  SelectItem,
  SetOperation,
  TableAlias,
  WithClause,
} from '../tree/queries.js';
import { printCall, printOrderBy, printWindow } from './calls.js';
import { printAfter, printExpression } from './expressions.js';
import { printFile } from './files.js';
import { bracketed, clause, commas, printName, printNames, printPath, words } from './words.js';

export function printQuery(query: Query): string {
  const { limit, withTies } = query;
  const offset = printAfter('OFFSET', query.offset);
  const slice =
    limit && withTies
      ? words(offset, `FETCH FIRST (${printExpression(limit)}) ROWS WITH TIES`)
      : words(printAfter('LIMIT', limit), offset);
  return words(printWith(query.with), printBody(query.body), printOrderBy(query.orderBy), slice);
}

export function printSubquery(query: Query): string {
  return `(${printQuery(query)})`;
}

export function printWith(withClause: WithClause | undefined): string {
  return withClause
    ? clause(withClause.recursive ? 'WITH RECURSIVE' : 'WITH', withClause.tables, printCommonTable)
    : '';
}

function printCommonTable({ name, columns, materialized, query }: CommonTable): string {
  const hint = words(materialized === false && 'NOT', materialized !== undefined && 'MATERIALIZED');
  return words(printName(name), printNames(columns), 'AS', hint, printSubquery(query));
}

function printBody(body: QueryBody): string {
  switch (body.kind) {
    case 'select':
      return printSelect(body);
    case 'values':
      return clause('VALUES', body.rows, (row) => bracketed(row, printExpression));
    case 'setOperation':
      return body.inputs
        .map((input, index) => (needsParentheses(input, index, body) ? `(${printBody(input)})` : printBody(input)))
        .join(` ${words(body.operator.toUpperCase(), body.all && 'ALL')} `);
    case 'query':
      return printSubquery(body);
  }
}

function needsParentheses(input: QueryBody, index: number, parent: SetOperation): boolean {
  if (input.kind !== 'setOperation') return false;
  const [isTight, isParentTight] = [input.operator === 'intersect', parent.operator === 'intersect'];
  if (isTight !== isParentTight) return isParentTight;
  return index > 0 || (input.operator === parent.operator && input.all === parent.all);
}

function printSelect(select: Select): string {
  const { distinctOn, groupBy } = select;
  return words(
    'SELECT',
    select.distinct && 'DISTINCT',
    distinctOn.length > 0 && `DISTINCT ON ${bracketed(distinctOn, printExpression)}`,
    commas(select.items, printSelectItem),
    clause('FROM', select.from, printFromItem),
    printAfter('WHERE', select.where),
    groupBy && clause(groupBy.distinct ? 'GROUP BY DISTINCT' : 'GROUP BY', groupBy.elements, printGroupingElement),
    printAfter('HAVING', select.having),
    clause(
      'WINDOW',
      select.windows,
      ({ name, specification }) => `${printName(name)} AS ${printWindow(specification)}`,
    ),
  );
}

export function printSelectItem({ expression, alias }: SelectItem): string {
  return words(printExpression(expression), alias && `AS ${printName(alias)}`);
}

function printGroupingElement(element: GroupingElement): string {
  if (element.kind === 'groupingSets') return `GROUPING SETS ${bracketed(element.sets, printGroupingElement)}`;
  if (isRollup(element)) return `${element.kind.toUpperCase()} ${bracketed(element.items, printExpression)}`;
  return element.kind === 'row' && element.items.length === 0 ? '()' : printExpression(element);
}

function isRollup(element: GroupingElement): element is Rollup {
  return element.kind === 'rollup' || element.kind === 'cube';
}

export function printFromItem(item: FromItem): string {
  const alias = item.alias && printAlias(item.alias);
  switch (item.kind) {
    case 'table':
      return words(printPath(item.table), item.partitions && `PARTITION ${printNames(item.partitions)}`, alias);
    case 'file':
      return words(printFile(item), alias);
    case 'derived':
      return words(item.lateral && 'LATERAL', printSubquery(item.query), alias);
    case 'function':
      return words(printCall(item.call), item.ordinality && 'WITH ORDINALITY', alias);
    case 'join':
      return alias ? `(${printJoin(item)}) ${alias}` : printJoin(item);
  }
}

function printAlias({ name, columns }: TableAlias): string {
  return words('AS', printName(name), printNames(columns));
}

function printJoin({ type, left, right, condition }: Join): string {
  return words(
    printFromItem(left),
    condition?.kind === 'natural' && 'NATURAL',
    type !== 'inner' && type.toUpperCase(),
    'JOIN',
    right.kind === 'join' && !right.alias ? `(${printJoin(right)})` : printFromItem(right),
    condition?.kind === 'on' && printAfter('ON', condition.expression),
    condition?.kind === 'using' && `USING ${printNames(condition.columns)}`,
  );
}
