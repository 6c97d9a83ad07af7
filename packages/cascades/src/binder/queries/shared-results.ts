import { type Located, parse, PlanisphereError, type TableAlias } from '@planisphere/sql-parser';
import type { LogicalPlan, Share, SourceColumn } from '../../algebra/logical-plan.js';
import type { ViewDefinition } from '../../catalog/table.js';
import type { Column, SortKey } from '../../scalar/scalar.js';
import { fail } from '../failures.js';
import { aliased, type Heading, headingOf, namespaceOf, scannedOnDemand } from '../names/namespace.js';
import type { Relation } from '../relation.js';
import { type Binding, topLevel } from '../scope.js';
import type { FromClause } from './from.js';
import { bindRelation } from './query.js';

/** A common table or a view: bound once, and read by any number of shared scans. */
export interface SharedResult {
  readonly id: number;
  readonly name: string;
  readonly heading: Heading;
  readonly plan: LogicalPlan;
  /** Those of the heading, then any others that it is sorted by. */
  readonly columns: readonly Column[];
  readonly orderBy: readonly SortKey[];
  readonly materialized: boolean | undefined;
  scans: number;
}

export function shareRelation(
  { plan, outputs, orderBy }: Relation,
  { name, names, materialized }: { name: string; names: readonly string[]; materialized?: boolean | undefined },
  { ids }: Binding,
): SharedResult {
  const columns = [...new Set([...outputs, ...orderBy].map(({ column }) => column))];
  return { id: ids.share(), name, heading: headingOf(names), plan, columns, orderBy, materialized, scans: 0 };
}

export function scanShared(result: SharedResult, alias: TableAlias | undefined, { ids }: Binding): FromClause {
  result.scans++;
  const { id, name, heading } = result;
  const columns: SourceColumn[] = [];
  const declared = result.columns.map((column, position) => ({
    name: heading.names[position] ?? column.name,
    type: column.type,
  }));
  const column = scannedOnDemand(declared, columns, ids);
  const source = aliased({ name, heading, column }, alias);
  const orderBy = result.orderBy.map((key) => ({ ...key, column: column(result.columns.indexOf(key.column)) }));
  return { plan: { kind: 'sharedScan', id, alias: source.name, columns }, namespace: namespaceOf(source), orderBy };
}

/** The plan beneath a share for each result that is read. A result may read those before it. */
export function withShares(results: readonly SharedResult[], plan: LogicalPlan): LogicalPlan {
  return results.reduceRight((body, { id, name, plan, columns, materialized, scans }): LogicalPlan => {
    if (scans === 0) return body;
    const share: Share = { kind: 'share', id, name, definition: { plan, columns }, body };
    return materialized === undefined ? share : { ...share, materialized };
  }, plan);
}

function bindViewQuery(view: ViewDefinition, node: Located, binding: Binding): Relation {
  const { dependencies } = binding;
  binding.dependencies = new Set();
  try {
    const query = parse(view.sql);
    if (query.kind !== 'query') fail('INVALID_QUERY', 'its definition is not a query', node);
    return bindRelation(query, topLevel(binding));
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    // The error's own span is in the view's text, which the user did not send.
    fail(
      error.code,
      error.code === 'LIMIT_EXCEEDED' ? error.message : `in view "${view.name}": ${error.message}`,
      node,
    );
  } finally {
    binding.dependencies = dependencies;
  }
}

export function viewResult(view: ViewDefinition, node: Located, binding: Binding): SharedResult {
  let result = binding.views.get(view.name);
  if (!result) {
    const relation = bindViewQuery(view, node, binding);
    const named = view.columns.slice(0, view.namedColumns);
    const names = relation.outputs.map(({ name }, position) => named[position]?.name ?? name);
    result = shareRelation(relation, { name: view.name, names }, binding);
    binding.views.set(view.name, result);
  }
  return result;
}
