import { unsupported } from '../errors/unsupported.js';
import type { CreatePartition } from '../tree/partitions.js';
import type {
  CancelRedistribution,
  ColumnDefinition,
  Comment,
  Constraint,
  CreateIndex,
  CreateSchema,
  CreateTable,
  CreateTableAs,
  CreateView,
  Distribution,
  Drop,
  Repartition,
  Statement,
} from '../tree/statements.js';
import { cascades } from './changes.js';
import { atTableConstraint, columnDefinition, tableConstraint } from './constraints.js';
import { fileLocation } from './files.js';
import { name, nameList, optionalNameList, qualifiedName } from './names.js';
import {
  accept,
  acceptAll,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  insist,
  list,
  listInParentheses,
  pick,
  pickOptional,
  rule,
  type Rule,
  spanFrom,
  when,
  spanOf,
  peek,
} from './notation.js';
import { expression } from './operators.js';
import { option, optionValue } from './options.js';
import { optionalPartitioning, partitionChange, partitionOf } from './partitions.js';
import { query } from './queries.js';
import { orderItem } from './windows.js';

/** The words between `CREATE` and the kind of object. */
type Modifiers = Pick<CreateTable, 'orReplace' | 'temporary'>;

type Creation<Result> = Rule<Result, [start: number, modifiers: Modifiers]>;

export const create = rule('Create', (): Statement => {
  const start = expect('CREATE').startOffset;
  const orReplace = acceptAll('OR', 'REPLACE');
  const temporary = pickOptional({ TEMP: true, TEMPORARY: true, UNLOGGED: false }) ?? false;
  insist(!(orReplace || temporary) || !(at('INDEX') || at('UNIQUE') || at('SCHEMA')), 'TABLE or VIEW');
  return createdObject(start, { orReplace, temporary });
});

const createdObject: Creation<Statement> = choice('TABLE, VIEW, INDEX or SCHEMA', () => [
  createTable,
  createExternalTable,
  createView,
  createIndex,
  createSchema,
]);

function ifNotExists(): boolean {
  return acceptAll('IF', 'NOT', 'EXISTS');
}

const createTable: Creation<CreateTable | CreateTableAs | CreatePartition> = rule('CreateTable', (start, modifiers) => {
  expect('TABLE');
  const head = { ...modifiers, ifNotExists: ifNotExists(), table: qualifiedName() };
  const partition = when(at('PARTITION') && at('OF', 2), () => partitionOf(start, head));
  if (partition) return partition;
  const hasTypes = at('(') && !at(',', 3) && !at(')', 3);
  const elements = when(hasTypes, tableElements);
  const columns = when(!hasTypes, optionalNameList) ?? [];
  storageParameters();
  const early = tableLayout();
  if (elements) return { kind: 'createTable', ...head, ...elements, ...early, span: spanFrom(start) };
  expect('AS');
  const source = query();
  const withData = after('WITH', dataClause) ?? true;
  const layout = tableLayout(early);
  return { kind: 'createTableAs', ...head, columns, query: source, withData, ...layout, span: spanFrom(start) };
});

type TableLayout = Pick<CreateTable, 'distribution' | 'partitioning'>;

/** The clauses that have not been given yet, in either order. */
function tableLayout(given?: TableLayout): TableLayout {
  const first = given?.distribution ?? optionalDistribution();
  const partitioning = given?.partitioning ?? optionalPartitioning();
  return { distribution: first ?? optionalDistribution(), ...(partitioning && { partitioning }) };
}

/** Folders say which columns are partition columns, so `PARTITIONED BY` only declares their types. */
const createExternalTable: Creation<CreateTable> = rule('CreateExternalTable', (start, modifiers) => {
  expectAll('EXTERNAL', 'TABLE');
  const head = { ...modifiers, ifNotExists: ifNotExists(), table: qualifiedName() };
  const stored = when(at('('), tableElements);
  const partitioning = when(
    stored !== undefined && at('PARTITIONED'),
    () => expectAll('PARTITIONED', 'BY') && tableElements(),
  );
  const columns = [...(stored?.columns ?? []), ...(partitioning?.columns ?? [])];
  const constraints = [...(stored?.constraints ?? []), ...(partitioning?.constraints ?? [])];
  const location = fileLocation();
  return {
    kind: 'createTable',
    ...head,
    columns,
    constraints,
    distribution: undefined,
    location,
    span: spanFrom(start),
  };
});

function tableElements(): Pick<CreateTable, 'columns' | 'constraints'> {
  const columns: ColumnDefinition[] = [];
  const constraints: Constraint[] = [];
  listInParentheses(
    () =>
      when(atTableConstraint(), () => constraints.push(tableConstraint())) ??
      columns.push(columnDefinition(constraints)),
  );
  return { columns, constraints };
}

/** `WITH (fillfactor = 70)` tunes another system's storage and changes no result. */
function storageParameters(): void {
  after('WITH', () => listInParentheses(option));
}

function dataClause(): boolean {
  const withData = !accept('NO');
  expect('DATA');
  return withData;
}

function optionalDistribution(): Distribution | undefined {
  return when(at('DISTRIBUTED'), distribution);
}

function distribution(): Distribution {
  expect('DISTRIBUTED');
  const columns = after('BY', nameList);
  return columns ? { kind: 'hash', columns } : { kind: pick({ REPLICATED: 'replicated', RANDOMLY: 'random' }) };
}

const createView: Creation<CreateView> = rule('CreateView', (start, modifiers) => {
  expect('VIEW');
  const head = { ...modifiers, ifNotExists: ifNotExists(), view: qualifiedName(), columns: optionalNameList() };
  expect('AS');
  return { kind: 'createView', ...head, query: query(), span: spanFrom(start) };
});

const createIndex = rule('CreateIndex', (start: number): CreateIndex => {
  const unique = accept('UNIQUE');
  expect('INDEX');
  accept('CONCURRENTLY');
  const head = { unique, ifNotExists: ifNotExists(), name: when(!at('ON'), name) };
  expect('ON');
  accept('ONLY');
  const table = qualifiedName();
  after('USING', name);
  const keys = listInParentheses(orderItem);
  after('INCLUDE', nameList);
  storageParameters();
  return { kind: 'createIndex', ...head, table, keys, where: after('WHERE', expression), span: spanFrom(start) };
});

function createSchema(start: number): CreateSchema {
  expect('SCHEMA');
  return { kind: 'createSchema', ifNotExists: ifNotExists(), name: name(), span: spanFrom(start) };
}

export const comment = rule('Comment', (): Comment => {
  const start = here();
  expectAll('COMMENT', 'ON');
  const object = pick({ TABLE: 'table', VIEW: 'view', COLUMN: 'column', INDEX: 'index', SCHEMA: 'schema' } as const);
  const subject = qualifiedName();
  expect('IS');
  const text = when(!accept('NULL'), () => expect('string').image);
  return { kind: 'comment', object, name: subject, text, span: spanFrom(start) };
});

export const alter = rule('Alter', (): Statement => alteredObject(expect('ALTER').startOffset));

const alteredObject: Rule<Statement, [start: number]> = choice('TABLE or DATABASE', () => [alterTable, alterDatabase]);

const alterDatabase = rule('AlterDatabase', (start: number): Repartition | CancelRedistribution => {
  expect('DATABASE');
  if (acceptAll('CANCEL', 'REDISTRIBUTION'))
    return { kind: 'cancelRedistribution', table: undefined, ifExists: false, span: spanFrom(start) };
  expectAll('SET', 'PARTITIONS');
  pickOptional({ '=': true, TO: true });
  return { kind: 'repartition', count: optionValue(), span: spanFrom(start) };
});

const alterTable = rule('AlterTable', (start: number): Statement => {
  expect('TABLE');
  const ifExists = acceptAll('IF', 'EXISTS');
  accept('ONLY');
  const table = qualifiedName();
  const change = when(at('PARTITION', 2), partitionChange);
  if (change) return { kind: 'alterPartitions', table, ifExists, change, span: spanFrom(start) };
  const target = when(at('SET') && at('DISTRIBUTED', 2), () => expect('SET') && distribution());
  if (target) return { kind: 'redistribute', table, ifExists, distribution: target, span: spanFrom(start) };
  if (acceptAll('CANCEL', 'REDISTRIBUTION'))
    return { kind: 'cancelRedistribution', table, ifExists, span: spanFrom(start) };
  const addedConstraints = list(() => {
    expect('ADD');
    if (at('word') && !atTableConstraint()) throw unsupported('ALTER TABLE ... ADD COLUMN', spanOf(peek()));
    return tableConstraint();
  });
  return { kind: 'alterTable', table, ifExists, addedConstraints, span: spanFrom(start) };
});

export const drop = rule('Drop', (): Drop => {
  const start = expect('DROP').startOffset;
  const object = pick({ TABLE: 'table', VIEW: 'view', INDEX: 'index' } as const);
  const ifExists = acceptAll('IF', 'EXISTS');
  return { kind: 'drop', object, ifExists, names: list(qualifiedName), cascade: cascades(), span: spanFrom(start) };
});
