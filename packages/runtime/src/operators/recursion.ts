import type { Column, PlanNode, RecursiveUnionOperator } from '@planisphere/cascades';
import type { Query } from '../execution/query.js';
import { collect } from '../pipeline/collect.js';
import { Pipeline } from '../pipeline/pipeline.js';
import { borrowed, type Relation } from '../sources/relation.js';
import { sourceOfRelations } from '../sources/source.js';
import { applyAggregate } from './aggregate/aggregate.js';
import { BuildSide, type JoinNode } from './join/build-side.js';
import { applyJoin } from './join/join.js';

type RecursionNode = RecursiveUnionOperator & PlanNode;

/** Rounds that no new row is tested against are merged only once this many have gathered. */
const ROUNDS_A_MERGE = 32;

/** The nodes of a step whose rows depend on the last round, directly or through a share. */
export function nodesReadingRound(step: PlanNode, id: number): Set<PlanNode> {
  const nodes = new Set<PlanNode>();
  const ids = new Set([id]);
  const visit = (node: PlanNode): boolean => {
    let reads = node.operator === 'SharedScan' && ids.has(node.id);
    node.children.forEach((child, position) => {
      if (!visit(child)) return;
      reads = true;
      if (position === 0 && (node.operator === 'Share' || node.operator === 'RecursiveUnion')) ids.add(node.id);
    });
    if (reads) nodes.add(node);
    return reads;
  };
  visit(step);
  return nodes;
}

/**
 * The rows that a recursive union has found. Neighbouring rounds of similar size are merged, so that a long recursion
 * has few relations, and few indexes to test its new rows against.
 */
export class Rounds {
  private readonly levels: BuildSide[] = [];
  private readonly exclusion: JoinNode;

  constructor(
    private readonly query: Query,
    private readonly node: RecursionNode,
  ) {
    const keys = node.defines.map((column) => ({ left: column, right: column, nulls: 'equal' }) as const);
    this.exclusion = { ...node, operator: 'HashJoin', type: 'anti', keys, conditions: [] };
  }

  get relations(): Relation[] {
    return this.levels.map(({ relation }) => relation);
  }

  /** Adds the rows of a pipeline, and gives those that are new. They last until the next call. */
  async add(input: Pipeline, columns: readonly Column[]): Promise<Relation> {
    const { query, node } = this;
    let pipeline = input;
    const vectors = columns.map((column) => pipeline.vectorsOf(column));
    node.defines.forEach(({ id }, position) => pipeline.columns.addVectors(id, vectors[position]));
    if (node.distinct) {
      for (const level of this.levels)
        pipeline = await applyJoin(query, pipeline, this.exclusion, level, level.relation.memory ?? query.newArena());
      pipeline = await applyAggregate(query, pipeline, {
        operator: 'HashAggregate',
        keys: node.defines,
        aggregates: [],
      });
    }
    const round = await collect(query, pipeline, node.defines);
    if (node.distinct || this.levels.length % ROUNDS_A_MERGE === 0) await this.mergeLevels();
    this.levels.push(new BuildSide(round, []));
    return borrowed(round);
  }

  private async mergeLevels(): Promise<void> {
    const { query, levels, node } = this;
    let first = levels.length - 1;
    for (let rows = levels[first]?.rowCount; first > 0 && levels[first - 1].rowCount <= 2 * rows;)
      rows += levels[--first].rowCount;
    if (first >= levels.length - 1) return;
    const source = sourceOfRelations(
      levels.splice(first).map(({ relation }) => relation),
      node.defines,
    );
    levels.push(new BuildSide(await collect(query, new Pipeline(source, query.uploads), node.defines), []));
  }
}
