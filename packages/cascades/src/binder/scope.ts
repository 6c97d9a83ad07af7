import type { Located, NamedWindow, Span } from '@planisphere/sql-parser';
import type { IdSource } from '../algebra/id-source.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Column, ColumnId } from '../scalar/scalar.js';
import type { Integer } from '../types/value.js';
import type { PendingAggregate, PendingGrouping } from './expressions/aggregates.js';
import type { SharedOperand } from './expressions/shared-operands.js';
import type { PendingWindow } from './expressions/windows.js';
import { checkLimit } from './limits.js';
import { EMPTY_NAMESPACE, type Namespace, type Source } from './names/namespace.js';
import type { CommonTables } from './queries/common-tables.js';
import type { ComputedView } from './queries/computed-views.js';
import type { SharedResult } from './queries/shared-results.js';
import type { SelectItem } from './queries/select-list.js';
import type { PendingSeries } from './queries/series.js';

/** What a statement is bound against. */
export interface BindOptions {
  readonly catalog: Catalog;
  /** Hands out the column ids; the optimizer goes on with the same source. */
  readonly ids: IdSource;
  /** The JavaScript values of `$1`, `$2` and so on. They become constants, and strings are typed as literals are. */
  readonly parameters?: readonly unknown[] | undefined;
  /** What `now()` gives, in milliseconds since 1970. The present by default. */
  readonly now?: number | undefined;
  /** The engine's own views. It is called only for a name that the catalog lacks. */
  readonly computedViews?: (() => readonly ComputedView[]) | undefined;
  /** The opening of a durable database, which owns the temporary tables and views that it makes. */
  readonly session?: string | undefined;
}

/** One use of a FROM item's column, or of the result of an aggregate, a window function or a series. */
export interface Reference {
  readonly column: Column;
  /** The scope in which the name was found. */
  readonly scope: Scope;
  /** Undefined for a result. */
  readonly source: Source | undefined;
  readonly span: Span;
  /** Whether it stands in an argument of an aggregate of that scope. */
  aggregated: boolean;
}

/** The state of binding one statement. */
export class Binding {
  readonly catalog: Catalog;
  readonly ids: IdSource;
  readonly parameters: readonly unknown[];
  readonly computedViews: () => readonly ComputedView[];
  readonly session: string | undefined;
  readonly references: Reference[] = [];
  readonly sharedOperands = new Map<ColumnId, SharedOperand>();
  /** Each view is bound once, and follows those that it reads. */
  readonly views = new Map<string, SharedResult>();
  /** The tables and views that the statement's own text names. */
  dependencies = new Set<string>();
  private depth = 0;

  /** `now` is undefined for an expression that is stored, and reads the clock when it is used. */
  constructor(
    { catalog, ids, parameters = [], computedViews = () => [], session }: BindOptions,
    readonly now: Integer | undefined,
  ) {
    this.catalog = catalog;
    this.session = session;
    this.ids = ids;
    this.parameters = parameters;
    this.computedViews = computedViews;
  }

  enter(node: Located, levels: number): void {
    checkLimit((this.depth += levels), 'levels of nesting', node);
  }

  leave(levels: number): void {
    this.depth -= levels;
  }
}

/** One SELECT. It collects the calls whose operators are placed after all of its clauses are bound. */
export class Block {
  /** The columns of enclosing queries that it reads. */
  readonly outerColumns = new Set<ColumnId>();
  readonly aggregates = new Map<string, PendingAggregate>();
  readonly groupings = new Map<string, PendingGrouping>();
  readonly windows = new Map<string, PendingWindow>();
  readonly series = new Map<string, PendingSeries>();

  constructor(readonly namedWindows: readonly NamedWindow[] = []) {}
}

/** A part of a statement, and what may stand in it. */
export interface Clause {
  readonly name: string;
  readonly aggregates?: true;
  readonly windows?: true;
  readonly series?: true;
  /** Kept in the catalog, so without subqueries and parameters. */
  readonly stored?: true;
}

/** What a query can see from where it stands. */
export interface Surroundings {
  readonly binding: Binding;
  readonly outer: Scope | undefined;
  readonly commonTables: CommonTables | undefined;
}

/** What an expression can see from where it stands. */
export interface Scope extends Surroundings {
  readonly block: Block;
  readonly namespace: Namespace;
  readonly clause: Clause;
  /** Outputs that a name may refer to when no input column has it. */
  readonly aliases: readonly SelectItem[] | undefined;
}

export function topLevel(binding: Binding): Surroundings {
  return { binding, outer: undefined, commonTables: undefined };
}

export function openScope(
  { binding, outer, commonTables }: Surroundings,
  clause: Clause,
  namespace: Namespace = EMPTY_NAMESPACE,
  block: Block = new Block(),
): Scope {
  return { binding, outer, commonTables, block, namespace, clause, aliases: undefined };
}

/** The scope of another clause of the same query. */
export function inClause(scope: Scope, clause: Clause, aliases?: readonly SelectItem[]): Scope {
  const { binding, outer, commonTables, block, namespace } = scope;
  return { binding, outer, commonTables, block, namespace, clause, aliases };
}

/** The surroundings of a subquery that stands in the scope. */
export function inside(scope: Scope): Surroundings {
  return { binding: scope.binding, outer: scope, commonTables: scope.commonTables };
}

/** Records that `scope` reads a column of `owner`, which is itself or encloses it. */
export function recordReference(scope: Scope, owner: Scope, column: Column, node: Located, source?: Source): Column {
  for (let level: Scope | undefined = scope; level && level !== owner; level = level.outer) {
    level.block.outerColumns.add(column.id);
  }
  scope.binding.references.push({ column, scope: owner, source, span: node.span, aggregated: false });
  return column;
}
