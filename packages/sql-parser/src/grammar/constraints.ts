import { unsupported } from '../errors/unsupported.js';
import { PlanisphereError } from '../errors/planisphere-error.js';
import type { Expression } from '../tree/expressions.js';
import type { Name } from '../tree/source.js';
import type {
  CheckConstraint,
  ColumnDefinition,
  Constraint,
  ForeignKeyConstraint,
  KeyConstraint,
} from '../tree/statements.js';
import { name, nameList, optionalNameList, qualifiedName } from './names.js';
import {
  accept,
  action,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  inParentheses,
  lookUp,
  pick,
  repeatWhile,
  rule,
  type Rule,
  spanFrom,
  type TokenTable,
  when,
} from './notation.js';
import { arithmetic, expression } from './operators.js';
import { typeName } from './types.js';

type Bare<Node> = Omit<Node, 'name' | 'enforced' | 'span'>;
type ConstraintBody = Bare<KeyConstraint> | Bare<ForeignKeyConstraint> | Bare<CheckConstraint>;

const TABLE_CONSTRAINT_STARTS: TokenTable<true> = {
  CONSTRAINT: true,
  PRIMARY: true,
  UNIQUE: true,
  CHECK: true,
  FOREIGN: true,
};
const COLUMN_CLAUSE_STARTS: TokenTable<true> = {
  ...TABLE_CONSTRAINT_STARTS,
  REFERENCES: true,
  NOT: true,
  NULL: true,
  DEFAULT: true,
  COLLATE: true,
  GENERATED: true,
};
const ATTRIBUTES = { ENFORCED: 'enforcement', DEFERRABLE: 'deferral', INITIALLY: 'timing' } as const;
const BYTE_ORDER_COLLATIONS = new Set(['c', 'posix', 'default', 'ucs_basic']);

export function atTableConstraint(): boolean {
  return lookUp(TABLE_CONSTRAINT_STARTS) ?? false;
}

export const tableConstraint = rule('TableConstraint', (): Constraint => {
  const start = here();
  const constraintName = after('CONSTRAINT', name);
  return withAttributes(constraintBody(undefined), constraintName, start);
});

/** A constraint on the given column or, without one, on the columns that it lists. */
const constraintBody: Rule<ConstraintBody, [column: Name | undefined]> = choice('a constraint', () => [
  (column) => expectAll('PRIMARY', 'KEY') && { kind: 'primaryKey', columns: constrainedColumns(column) },
  (column) => expectAll('UNIQUE') && { kind: 'unique', columns: constrainedColumns(column) },
  () => expectAll('CHECK') && { kind: 'check', condition: inParentheses(expression) },
  (column) => {
    when(column === undefined, () => expectAll('FOREIGN', 'KEY'));
    return references(constrainedColumns(column));
  },
]);

function constrainedColumns(column: Name | undefined): Name[] {
  const listed = when(column === undefined, nameList) ?? [];
  return column ? [column] : listed;
}

function references(columns: readonly Name[]): ConstraintBody {
  expect('REFERENCES');
  const referencedTable = qualifiedName();
  const referencedColumns = optionalNameList();
  after('MATCH', () => expect('SIMPLE'));
  repeatWhile(
    () => at('ON'),
    () => {
      expect('ON');
      pick({ DELETE: true, UPDATE: true });
      when(!accept('RESTRICT'), () => expectAll('NO', 'ACTION'));
    },
  );
  return { kind: 'foreignKey', columns, referencedTable, referencedColumns };
}

/** Deferring changes nothing, because each statement is a transaction of its own. */
function withAttributes(body: ConstraintBody, constraintName: Name | undefined, start: number): Constraint {
  let enforced = true;
  repeatWhile(
    () => lookUp(ATTRIBUTES, at('NOT') ? 2 : 1) !== undefined,
    () => {
      const negated = accept('NOT');
      const attribute = pick(ATTRIBUTES);
      when(attribute === 'timing', () => pick({ DEFERRED: true, IMMEDIATE: true }));
      if (attribute === 'enforcement') enforced = !negated;
    },
  );
  return { ...body, name: constraintName, enforced, span: spanFrom(start) };
}

/** What the clauses after a column's type have said so far. */
interface ColumnClauses {
  readonly column: Name;
  readonly constraints: Constraint[];
  notNull?: boolean;
  default?: Expression;
  identity?: ColumnDefinition['identity'];
}

/** A column, whose constraints are added to the table's. */
export const columnDefinition: Rule<ColumnDefinition, [constraints: Constraint[]]> = rule('Column', (constraints) => {
  const start = here();
  const clauses: ColumnClauses = { column: name(), constraints };
  const type = typeName();
  repeatWhile(
    () => lookUp(COLUMN_CLAUSE_STARTS) ?? false,
    () => columnClause(clauses, here(), after('CONSTRAINT', name)),
  );
  return {
    name: clauses.column,
    type,
    notNull: clauses.notNull ?? false,
    default: clauses.default,
    ...(clauses.identity && { identity: clauses.identity }),
    span: spanFrom(start),
  };
});

const columnClause: Rule<void, [clauses: ColumnClauses, start: number, name: Name | undefined]> = choice(
  'a column constraint',
  () => [
    (clauses, start) => {
      const notNull = accept('NOT');
      expect('NULL');
      action(() => {
        if (clauses.notNull === !notNull) throw conflict('both NULL and NOT NULL', start);
        clauses.notNull = notNull;
      });
    },
    (clauses, start) => {
      expect('DEFAULT');
      const value = arithmetic();
      action(() => {
        if (clauses.default ?? clauses.identity) throw conflict('two defaults', start);
        clauses.default = value;
      });
    },
    (clauses, start) => {
      expect('GENERATED');
      const always = accept('ALWAYS');
      when(!always, () => expectAll('BY', 'DEFAULT'));
      expectAll('AS', 'IDENTITY');
      action(() => {
        if (clauses.default ?? clauses.identity) throw conflict('two defaults', start);
        clauses.identity = always ? 'always' : 'by default';
      });
    },
    () => {
      expect('COLLATE');
      const { name: collation, span } = qualifiedName();
      action(() => {
        if (BYTE_ORDER_COLLATIONS.has(collation.text.toLowerCase())) return;
        throw unsupported('a collation other than "C"', span);
      });
    },
    (clauses, start, constraintName) => {
      const constraint = withAttributes(constraintBody(action(() => clauses.column)), constraintName, start);
      action(() => clauses.constraints.push(constraint));
    },
  ],
);

function conflict(what: string, start: number): PlanisphereError {
  return new PlanisphereError('SYNTAX_ERROR', `a column cannot have ${what}`, { span: spanFrom(start) });
}
