import type { ColumnSet } from '../algebra/column-set.js';
import type { Filter, Join } from '../algebra/logical-plan.js';
import { nameKey } from '../catalog/names.js';
import type { Items } from '../hints/demands.js';
import type { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import type { SearchReport } from '../plan/plan.js';
import { enumeratePairs, type Hyperedge, MAX_DPHYP_NODES } from './dphyp.js';
import { joinGreedily } from './greedy.js';
import { Hypergraph } from './hypergraph.js';
import { JoinTable } from './join-table.js';
import { LinearizedSearch } from './linearized.js';
import type { Relation } from './links.js';
import type { RelationSet } from './relation-set.js';

export type JoinOrderReport = Omit<SearchReport, 'groups'>;

/** Puts the orders of a tree of joins into the memo: all of them if the budget allows, and otherwise promising ones. */
export function orderJoins(
  memo: Memo,
  plan: Join | Filter,
  needed: ColumnSet,
): { group: Group; report: JoinOrderReport } {
  const { budget, hints } = memo.context;
  const graph = new Hypergraph(memo, plan, needed);
  const table = new JoinTable(memo, graph);
  const fitsBitSets = graph.relations.length <= MAX_DPHYP_NODES;
  const whole = fitsBitSets ? joinExhaustively(graph, table, budget) : undefined;
  if (whole) {
    return { group: whole.group, report: { stopped: 'complete', joinOrder: 'exhaustive', joinPairs: table.pairCount } };
  }
  const root = joinGreedily(table, joinAsHinted(table, hints.joins), budget);
  const joinOrder = new LinearizedSearch(table, budget).run(root) ? 'linearized' : 'greedy';
  const stopped = fitsBitSets ? 'budget' : 'relations';
  return { group: root.group, report: { stopped, joinOrder, joinPairs: table.pairCount } };
}

function joinExhaustively(graph: Hypergraph, table: JoinTable, budget: number): RelationSet | undefined {
  const pairs = enumeratePairs(graph.relations.length, edgesOf(graph), budget);
  if (!pairs) return undefined;
  for (let position = 0; position < pairs.length; position += 2) {
    const a = table.get(pairs[position]);
    const b = table.get(pairs[position + 1]);
    if (a && b) table.join(a, b);
  }
  return table.get(bitsOf(graph.relations));
}

/** The single relations, with those that hints put together already joined. */
function joinAsHinted(table: JoinTable, hinted: readonly Items[]): readonly RelationSet[] {
  return hinted.reduce((sets, items) => {
    const parts = sets.filter(
      ({ group }) => group.aliases.length > 0 && group.aliases.every((alias) => items.has(nameKey(alias))),
    );
    const joined = parts.length === 2 && table.joinOnce(parts[0], parts[1]);
    return joined ? [joined, ...sets.filter((set) => !parts.includes(set))] : sets;
  }, table.singletons);
}

function edgesOf({ classes, links }: Hypergraph): Hyperedge[] {
  const edges: Hyperedge[] = [];
  for (const { members } of classes) {
    for (let i = 0; i < members.length; i++) {
      for (let j = 0; j < i; j++) {
        edges.push({ left: 1 << members[i].relation.index, right: 1 << members[j].relation.index });
      }
    }
  }
  for (const { left, right } of links) if (left.length > 0) edges.push({ left: bitsOf(left), right: bitsOf(right) });
  return edges;
}

function bitsOf(relations: readonly Relation[]): number {
  return relations.reduce((bits, { index }) => bits | (1 << index), 0);
}
