import type { Name } from '../tree/source.js';
import type { Copy, CopyTable, Describe, Explain, Option, Statement, TransactionControl } from '../tree/statements.js';
import { type AfterWith, deleteRows, insert, truncate, update } from './changes.js';
import { alter, comment, create, drop } from './definitions.js';
import { atFileReader, fileReader } from './files.js';
import { name, optionalNameList, qualifiedName } from './names.js';
import {
  accept,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  list,
  listInParentheses,
  lookUp,
  peek,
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
import { bareOption, option, optionValue } from './options.js';
import { optionalWith, query, queryAfter, subquery } from './queries.js';
import { atWorkloadDefinition, cancelQuery, workloadDefinition } from './workloads.js';

const ANALYZE_WORDS: TokenTable<string> = { ANALYZE: 'analyze', ANALYSE: 'analyze' };
const EXPLAIN_WORDS: TokenTable<string> = { ...ANALYZE_WORDS, VERBOSE: 'verbose' };

const TRANSACTION_ACTIONS: TokenTable<TransactionControl['action']> = {
  BEGIN: 'begin',
  START: 'begin',
  COMMIT: 'commit',
  END: 'commit',
  ROLLBACK: 'rollback',
  ABORT: 'rollback',
};

export const statement: Rule<Statement> = rule(
  'Statement',
  () => when(atWorkloadDefinition(), workloadDefinition) ?? statementByFirstWord(),
);

const statementByFirstWord: Rule<Statement> = choice<Statement>('a statement', () => [
  queryOrChange,
  create,
  alter,
  comment,
  drop,
  truncate,
  copy,
  explain,
  analyze,
  set,
  reset,
  show,
  describe,
  transactionControl,
  cancelQuery,
]);

function queryOrChange(): Statement {
  const start = here();
  return afterWith(optionalWith(), start);
}

const afterWith: AfterWith<Statement> = choice('SELECT, INSERT, UPDATE or DELETE', () => [
  queryAfter,
  insert,
  update,
  deleteRows,
]);

const copy = rule('Copy', (): Copy => {
  const start = expect('COPY').startOffset;
  const source = when(at('('), subquery);
  const subject = source ?? copyTable();
  const direction = pick<Copy['direction']>(source ? { TO: 'to' } : { FROM: 'from', TO: 'to' });
  const path = expect('string').image;
  accept('WITH');
  const options = when(at('('), () => listInParentheses(option)) ?? [];
  repeatWhile(
    () => at('word') && !at('WHERE'),
    () => options.push(bareOption()),
  );
  return { kind: 'copy', direction, subject, path, options, span: spanFrom(start) };
});

function copyTable(): CopyTable {
  const start = here();
  return { kind: 'table', table: qualifiedName(), columns: optionalNameList(), span: spanFrom(start) };
}

const explain = rule('Explain', (): Explain => {
  const start = expect('EXPLAIN').startOffset;
  const options: Option[] = when(at('(') && !at('( before query'), () => listInParentheses(option)) ?? [];
  repeatWhile(
    () => lookUp(EXPLAIN_WORDS) !== undefined,
    () => options.push({ name: pick(EXPLAIN_WORDS), value: undefined, span: spanOf(peek(0)) }),
  );
  return { kind: 'explain', options, statement: when(at('CREATE'), create) ?? queryOrChange(), span: spanFrom(start) };
});

function analyze(): Statement {
  const start = here();
  accept('VACUUM');
  pick(ANALYZE_WORDS);
  accept('VERBOSE');
  return { kind: 'analyze', tables: when(at('name'), () => list(qualifiedName)) ?? [], span: spanFrom(start) };
}

function set(): Statement {
  const start = expect('SET').startOffset;
  when(at('name', 2), () => pickOptional({ SESSION: true, LOCAL: true }));
  const isTimeZone = at('ZONE', 2);
  const setting = settingName();
  when(!isTimeZone, () => pick({ '=': true, TO: true }));
  const value = when(!accept('DEFAULT'), () => list(optionValue).join(', '));
  return { kind: 'set', name: setting, value, span: spanFrom(start) };
}

function reset(): Statement {
  const start = expect('RESET').startOffset;
  return { kind: 'set', name: settingName(), value: undefined, span: spanFrom(start) };
}

function show(): Statement {
  const start = expect('SHOW').startOffset;
  if (accept('TABLES')) return { kind: 'showTables', span: spanFrom(start) };
  return { kind: 'show', name: when(!accept('ALL'), settingName), span: spanFrom(start) };
}

function settingName(): Name {
  const start = here();
  const timeZone = when(at('ZONE', 2), () => expectAll('TIME', 'ZONE') && { text: 'timezone', span: spanFrom(start) });
  return timeZone ?? name();
}

function describe(): Describe {
  const start = here();
  pick({ DESCRIBE: true, DESC: true });
  const file =
    when(at('string'), () => ({ path: expect('string').image, options: [] })) ?? when(atFileReader(), fileReader);
  const span = spanFrom(start);
  if (file) return { kind: 'describe', subject: { kind: 'file', ...file, alias: undefined, span }, span };
  const isTable = at('name') && !(at('VALUES') && at('(', 2));
  const table = when(isTable, qualifiedName);
  return { kind: 'describe', subject: table ? { kind: 'table', table } : query(), span: spanFrom(start) };
}

function transactionControl(): Statement {
  const start = here();
  const action = pick(TRANSACTION_ACTIONS);
  pickOptional({ TRANSACTION: true, WORK: true });
  let readOnly = false;
  repeatWhile(
    () => action === 'begin' && (at('ISOLATION') || at('READ')),
    () => (readOnly = transactionMode() ?? readOnly),
  );
  return { kind: 'transaction', action, readOnly, span: spanFrom(start) };
}

/** Gives whether it is read-only, if it says. Snapshot isolation gives all that the levels promise, so they are dropped. */
const transactionMode = rule('TransactionMode', (): boolean | undefined => {
  const readOnly = after('READ', () => pick({ ONLY: true, WRITE: false }));
  when(readOnly === undefined, () => expectAll('ISOLATION', 'LEVEL') && isolationLevel());
  accept(',');
  return readOnly;
});

const isolationLevel = choice<unknown>('an isolation level', () => [
  () => expect('SNAPSHOT'),
  () => expectAll('REPEATABLE', 'READ'),
  () => expect('READ') && pick({ COMMITTED: true, UNCOMMITTED: true }),
]);
