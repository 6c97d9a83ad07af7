import type { CommonTable, Name, WithClause } from '@planisphere/sql-parser';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { nameKey } from '../../catalog/names.js';
import { fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { requireDistinctNames } from '../names/catalog-names.js';
import { renamed } from '../names/namespace.js';
import type { Relation } from '../relation.js';
import type { Binding, Surroundings } from '../scope.js';
import { bindRelation } from './query.js';
import { bindRecursive } from './recursion.js';
import { type SharedResult, shareRelation, withShares } from './shared-results.js';

/** What a common table's name means at this moment. */
export interface CommonTableEntry {
  readonly name: string;
  read: (reference: Name) => SharedResult;
}

/** Those of one WITH clause, by the keys of their names, and those of the clauses around it. */
export interface CommonTables {
  readonly entries: ReadonlyMap<string, CommonTableEntry>;
  readonly outer: CommonTables | undefined;
}

export function findCommonTable(name: Name, tables: CommonTables | undefined): SharedResult | undefined {
  return tables && (tables.entries.get(nameKey(name.text))?.read(name) ?? findCommonTable(name, tables.outer));
}

export function commonTableNames(tables: CommonTables | undefined): string[] {
  return tables ? [...[...tables.entries.values()].map(({ name }) => name), ...commonTableNames(tables.outer)] : [];
}

export function shareCommonTable(node: CommonTable, relation: Relation, binding: Binding): SharedResult {
  const names = renamed(
    relation.outputs.map(({ name }) => name),
    node.columns,
  );
  return shareRelation(relation, { name: node.name.text, names, materialized: node.materialized }, binding);
}

export function failEarlyRecursion(reference: Name): never {
  const form = 'a first term, UNION [ALL], and one last term that reads it';
  fail('INVALID_QUERY', `recursive table "${reference.text}" must be ${form}`, reference);
}

/** Binds what follows a WITH clause, and puts it beneath the shares of the tables that it reads. */
export function bindWith<Bound extends { readonly plan: LogicalPlan }>(
  clause: WithClause | undefined,
  outer: Surroundings,
  bindBody: (surroundings: Surroundings) => Bound,
): Bound {
  if (!clause) return bindBody(outer);
  const { tables, recursive } = clause;
  checkLimit(tables.length, 'common tables in one WITH clause', tables[tables.length - 1]);
  requireDistinctNames(
    tables.map(({ name }) => name),
    'common table',
  );
  const { binding } = outer;
  const entries = new Map<string, CommonTableEntry>();
  const surroundings = { binding, outer: outer.outer, commonTables: { entries, outer: outer.commonTables } };
  const results: SharedResult[] = [];

  const entryFor = (node: CommonTable): CommonTableEntry => {
    const entry: CommonTableEntry = {
      name: node.name.text,
      read: () => {
        entry.read = failEarlyRecursion;
        const relation = recursive ? bindRecursive(node, entry, surroundings) : bindRelation(node.query, surroundings);
        const result = shareCommonTable(node, relation, binding);
        results.push(result);
        entry.read = () => result;
        return result;
      },
    };
    return entry;
  };
  const pending = tables.map((node) => ({ name: node.name, entry: entryFor(node) }));
  // With RECURSIVE every name is visible from the start, and a table is bound when it is first read.
  if (recursive) for (const { name, entry } of pending) entries.set(nameKey(name.text), entry);
  for (const { name, entry } of pending) {
    entry.read(name);
    entries.set(nameKey(name.text), entry);
  }
  const body = bindBody(surroundings);
  return { ...body, plan: withShares(results, body.plan) };
}
