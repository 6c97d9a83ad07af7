import type {
  DerivedTable,
  FileReference,
  FromItem,
  Join,
  Located,
  TableAlias,
  TableReference,
} from '@planisphere/sql-parser';
import type { LogicalPlan, Scan, SourceColumn } from '../../algebra/logical-plan.js';
import { nameKey } from '../../catalog/names.js';
import type { TableDefinition } from '../../catalog/table.js';
import type { Column, SortKey } from '../../scalar/scalar.js';
import { fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { catalogName, failMissing, failWrongKind, requireFile } from '../names/catalog-names.js';
import {
  aliased,
  concatenate,
  EMPTY_NAMESPACE,
  headingOf,
  type Namespace,
  namespaceOf,
  scannedOnDemand,
  type Source,
  tableHeading,
} from '../names/namespace.js';
import { oneRow, type Relation } from '../relation.js';
import {
  type Binding,
  type Block,
  type Clause,
  inside,
  openScope,
  type Scope,
  type Surroundings,
  topLevel,
} from '../scope.js';
import { chosenPartitions } from './chosen-partitions.js';
import { commonTableNames, findCommonTable } from './common-tables.js';
import { computedResult, findComputedView } from './computed-views.js';
import { crossJoin, joinItems } from './joins.js';
import { bindRelation } from './query.js';
import { bindTableFunction } from './series.js';
import { scanShared, viewResult } from './shared-results.js';

/** Some or all of a FROM clause. */
export interface FromClause {
  readonly plan: LogicalPlan;
  readonly namespace: Namespace;
  /** That of an ordered subquery which stands alone. */
  readonly orderBy: readonly SortKey[];
}

const MAX_FILE_NAME = 255;
const FROM: Clause = { name: 'FROM' };
const ON: Clause = { name: 'a join condition' };

export function sourceOf({ outputs }: Relation): Source {
  return {
    name: '',
    heading: headingOf(outputs.map(({ name }) => name)),
    column: (position) => outputs[position].column,
  };
}

/** A scan that reads `columns`, to which each column is added when it is first named. */
export function scanTable(
  table: TableDefinition,
  alias: TableAlias | undefined,
  binding: Binding,
  columns: SourceColumn[] = [],
): FromClause {
  const column = scannedOnDemand(table.columns, columns, binding.ids);
  const primaryKey = (): Column[] | undefined =>
    table.uniqueKeys.find((key) => key.primary && key.enforced)?.columns.map(column);
  const source = aliased(
    { name: table.name, heading: tableHeading(table), column, table: table.name, primaryKey },
    alias,
  );
  const plan: Scan = { kind: 'scan', table, alias: source.name, columns };
  return { plan, namespace: namespaceOf(source), orderBy: [] };
}

function bindTable(node: TableReference, { binding, commonTables }: Surroundings): FromClause {
  const { table: name, partitions, alias } = node;
  if (partitions) return bindDerivedTable(chosenPartitions(node, partitions, binding.catalog), topLevel(binding));
  const common = name.qualifiers.length === 0 ? findCommonTable(name.name, commonTables) : undefined;
  if (common) return scanShared(common, alias, binding);
  const computed = findComputedView(catalogName(name), binding);
  if (computed) return scanShared(computedResult(computed, binding), alias, binding);
  const { catalog } = binding;
  const entry = catalog.entry(catalogName(name));
  if (!entry) {
    const computedNames = name.qualifiers.length > 0 ? binding.computedViews().map((view) => view.name) : [];
    failMissing(catalog, 'table', name, [...commonTableNames(commonTables), ...computedNames]);
  }
  binding.dependencies.add(entry.definition.name);
  switch (entry.kind) {
    case 'table':
      return scanTable(entry.definition, alias, binding);
    case 'view':
      return scanShared(viewResult(entry.definition, name, binding), alias, binding);
    case 'index':
      return failWrongKind(entry, 'table', name);
  }
}

/** Without an alias, a file goes by its name up to the first dot. */
function bindFile(node: FileReference, binding: Binding): FromClause {
  const text = /([^/\\.]+)[^/\\]*[/\\]*$/.exec(node.path.slice(-MAX_FILE_NAME))?.[1] ?? node.path;
  const alias = node.alias ?? { name: { text, span: node.span }, columns: [] };
  return scanTable(requireFile(binding.catalog, node), alias, binding);
}

function bindDerivedTable({ query, alias }: DerivedTable, surroundings: Surroundings): FromClause {
  const relation = bindRelation(query, surroundings);
  return { plan: relation.plan, namespace: namespaceOf(aliased(sourceOf(relation), alias)), orderBy: relation.orderBy };
}

/** Binds the items of one FROM clause. `visible` is always what a LATERAL item would see to its left. */
class FromBinder {
  private tables = 0;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly block: Block,
  ) {}

  /** The items as a cross join, to the right of `first` if there is one. */
  list(items: readonly FromItem[], first: FromClause | undefined): FromClause {
    let left = first;
    for (const item of items) {
      const right = this.item(item, left?.namespace ?? EMPTY_NAMESPACE);
      if (left) requireDistinctAliases(left, right, item);
      left = left ? crossJoin(left, right) : right;
    }
    return left ?? { plan: oneRow(), namespace: EMPTY_NAMESPACE, orderBy: [] };
  }

  private scope(clause: Clause, namespace: Namespace): Scope {
    return openScope(this.surroundings, clause, namespace, this.block);
  }

  private item(node: FromItem, visible: Namespace, joinsAbove = 0): FromClause {
    if (node.kind !== 'join') this.tables++;
    checkLimit(Math.max(this.tables, joinsAbove), 'tables in one FROM clause', node);
    switch (node.kind) {
      case 'table':
        return bindTable(node, this.surroundings);
      case 'derived':
        return bindDerivedTable(node, node.lateral ? inside(this.scope(FROM, visible)) : this.surroundings);
      case 'function':
        return bindTableFunction(node, this.scope(FROM, visible));
      case 'join':
        return this.join(node, visible, joinsAbove + 1);
      case 'file':
        return bindFile(node, this.surroundings.binding);
    }
  }

  private join(node: Join, visible: Namespace, depth: number): FromClause {
    const left = this.item(node.left, visible, depth);
    const keepsRightRows = node.type === 'right' || node.type === 'full';
    const right = this.item(node.right, keepsRightRows ? visible : concatenate(visible, left.namespace), depth);
    requireDistinctAliases(left, right, node.right);
    return joinItems(node, left, right, this.scope(ON, concatenate(left.namespace, right.namespace)));
  }
}

function requireDistinctAliases(left: FromClause, right: FromClause, node: Located): void {
  for (const { name } of right.namespace.qualified) {
    const key = nameKey(name);
    if (left.namespace.qualified.some((other) => other.name.length === name.length && nameKey(other.name) === key)) {
      fail('AMBIGUOUS_NAME', `table "${name}" is in FROM more than once; give each an alias`, node);
    }
  }
}

export function bindFrom(
  items: readonly FromItem[],
  surroundings: Surroundings,
  block: Block,
  first?: FromClause,
): FromClause {
  return new FromBinder(surroundings, block).list(items, first);
}
