import { type Column, PlanisphereError, type PlanNode } from '@planisphere/cascades';
import type { Arena } from '../memory/arena.js';
import { applyAggregate } from '../operators/aggregate/aggregate.js';
import { type ArmGrouping, armGrouping } from '../operators/aggregate/union-arms.js';
import { applyFilter } from '../operators/filter/filter.js';
import { buildKeys, BuildSide, isJoin, type JoinNode } from '../operators/join/build-side.js';
import { FilterRoutes } from '../operators/join/filter-routes.js';
import { applyJoin } from '../operators/join/join.js';
import { applyJoinFilters, type JoinFilter } from '../operators/join/join-filter.js';
import { nodesReadingRound, Rounds } from '../operators/recursion.js';
import { scan } from '../operators/scan.js';
import { applySeries, fixedLength, openSeries } from '../operators/series.js';
import { applySort } from '../operators/sort/sort.js';
import { storeValues } from '../operators/values.js';
import { applyHashWindow } from '../operators/window/hash-window.js';
import { applyWindow } from '../operators/window/window.js';
import { collect } from '../pipeline/collect.js';
import { Pipeline } from '../pipeline/pipeline.js';
import type { Relation } from '../sources/relation.js';
import { type Source, sourceOfReads, sourceOfRelations } from '../sources/source.js';
import { type Fragment, sentColumns } from './fragments.js';
import { LocalShares } from './local-shares.js';
import { PartialCounts } from './partial-counts.js';
import type { Query } from './query.js';
import { type ArmSink, readsOf, type TaskInputs } from './task-inputs.js';

type NodeOf<Operator extends PlanNode['operator']> = Extract<PlanNode, { operator: Operator }>;

/** A recursive union that is running. The build sides that do not depend on its rounds are kept between them. */
interface Recursion {
  readonly changing: ReadonlySet<PlanNode>;
  readonly builds: Map<JoinNode, BuildSide>;
}

const LEAVES = new Set<PlanNode['operator']>([
  'Scan',
  'Values',
  'UnionAll',
  'SharedScan',
  'RecursiveUnion',
  'Hash',
  'Broadcast',
  'Gather',
]);

/** The child whose rows stream through a node, or nothing if a pipeline starts at it. */
function streamedChild(node: PlanNode): PlanNode | undefined {
  if (LEAVES.has(node.operator) || (node.operator === 'Series' && fixedLength(node) !== undefined)) return undefined;
  return node.children[node.operator === 'Share' ? 1 : 0];
}

function stopsEarly(node: PlanNode): boolean {
  return node.operator === 'Limit' ? node.count !== null : node.operator === 'TopN' && node.orderBy.length === 0;
}

/** One fragment on one partition. It compiles each pipeline when its inputs are stored, and so knows their sizes and ranges. */
export class FragmentTask {
  private readonly shares: LocalShares;
  private readonly partialCounts = new PartialCounts((node) => {
    const profile = this.query.profileOf(node);
    if (profile) profile.partial = true;
  });
  private recursion: Recursion | undefined;

  constructor(
    private readonly query: Query,
    private readonly fragment: Fragment,
    private readonly partition: number,
    private readonly inputs: TaskInputs,
    shares?: LocalShares,
  ) {
    this.shares =
      shares ??
      new LocalShares(query, ({ children, shared }) =>
        new FragmentTask(query, fragment, partition, inputs, this.shares).store(children[0], [], (pipeline) =>
          collect(query, pipeline, shared),
        ),
      );
  }

  /** Runs a node into a sink. */
  async store<Stored>(
    node: PlanNode,
    filters: readonly JoinFilter[],
    sink: (pipeline: Pipeline) => Promise<Stored>,
  ): Promise<Stored> {
    const started = performance.now();
    const stored = await sink(await this.stream(node, filters));
    const profile = this.query.profileOf(node);
    if (profile) profile.milliseconds = (profile.milliseconds ?? 0) + performance.now() - started;
    return stored;
  }

  /** A pipeline, not yet run, that gives a node's rows, or at least those that pass the filters. */
  async stream(top: PlanNode, filters: readonly JoinFilter[]): Promise<Pipeline> {
    const chain: PlanNode[] = [];
    let leaf = top;
    for (let child = streamedChild(leaf); child; child = streamedChild(leaf)) {
      if (leaf.operator === 'Share') this.shares.declare(leaf);
      chain.push(leaf);
      leaf = child;
    }
    const routes = new FilterRoutes(chain);
    for (const filter of filters) routes.pushDown(filter, 0);
    // The smallest first, so that their keys filter the larger ones.
    const joins = chain.filter(isJoin).sort((a, b) => a.children[1].estimatedRows - b.children[1].estimatedRows);
    const builds = new Map<PlanNode, BuildSide>();
    for (const join of joins) {
      const build = await this.build(join, routes.forBuildOf(join));
      builds.set(join, build);
      routes.addBuild(join, build);
    }
    const joined = new Set<BuildSide>();
    chain.reverse();
    const grouping = leaf.operator === 'UnionAll' ? armGrouping(chain, this.query.ids) : undefined;
    let pipeline =
      grouping && leaf.operator === 'UnionAll'
        ? await this.groupArms(leaf, routes.atLeaf, grouping)
        : this.counted(leaf, await this.open(leaf, routes.atLeaf), joined);
    for (const node of chain.slice(grouping ? grouping.between.length + 1 : 0)) {
      const build = builds.get(node);
      if (build) joined.add(build);
      if (stopsEarly(node)) this.partialCounts.stopEarly(pipeline);
      pipeline = this.counted(node, await this.apply(node, pipeline, build), joined);
    }
    return pipeline;
  }

  private counted(node: PlanNode, pipeline: Pipeline, joined: ReadonlySet<BuildSide>): Pipeline {
    const profile = this.query.profileOf(node);
    if (profile) this.partialCounts.add(node, pipeline, joined);
    // A replicated row counts once, as it does in the estimate.
    const isCopy = node.distribution.kind === 'replicated' && this.partition > 0;
    if (profile && !isCopy) pipeline.countRows((rows) => (profile.rows += rows));
    return pipeline;
  }

  private async build(join: JoinNode, filters: readonly JoinFilter[]): Promise<BuildSide> {
    const { query, recursion } = this;
    const right = join.children[1];
    const isKept = recursion !== undefined && !recursion.changing.has(right);
    const kept = isKept ? recursion.builds.get(join) : undefined;
    if (kept) return kept;
    const relation = await this.store(right, isKept ? [] : filters, async (input) => {
      if (join.operator !== 'RangeJoin') return collect(query, input, [...right.columns, ...buildKeys(join)]);
      const column = query.ids.column('key', join.key.type);
      input.define(column, join.key);
      const columns = [...right.columns, column];
      return collect(
        query,
        await applySort(query, input, columns, [{ column, descending: false, nullsFirst: false }]),
        columns,
      );
    });
    const build = new BuildSide(relation, right.columns);
    if (isKept) recursion.builds.set(join, build);
    return build;
  }

  private async apply(node: PlanNode, pipeline: Pipeline, build: BuildSide | undefined): Promise<Pipeline> {
    const { query } = this;
    const { columns } = node.children[0];
    switch (node.operator) {
      case 'Filter':
        applyFilter(pipeline, node.conditions);
        return pipeline;
      case 'Project':
        for (const { column, value } of node.assignments) pipeline.define(column, value);
        return pipeline;
      case 'Series':
        applySeries(pipeline, node);
        return pipeline;
      case 'HashAggregate':
      case 'StreamAggregate':
        return applyAggregate(query, pipeline, node);
      case 'Window':
        return applyWindow(query, pipeline, node);
      case 'HashWindow':
        return applyHashWindow(query, pipeline, node);
      case 'Sort':
        return this.inputs.sort(pipeline, columns, node.orderBy);
      case 'TopN':
        return this.inputs.sort(pipeline, columns, node.orderBy, node);
      case 'Limit':
        return this.inputs.sort(pipeline, node.columns, [], node);
      default:
        return isJoin(node) && build ? this.join(node, pipeline, build) : pipeline;
    }
  }

  private async join(node: JoinNode, pipeline: Pipeline, build: BuildSide): Promise<Pipeline> {
    const memory: Arena = build.relation.memory ?? this.query.newArena();
    const joined = await applyJoin(this.query, pipeline, node, build, memory);
    if (this.recursion?.builds.get(node) !== build) joined.memory.push(memory);
    return joined;
  }

  private async open(node: PlanNode, filters: readonly JoinFilter[]): Promise<Pipeline> {
    const { query, partition, inputs } = this;
    const producer = this.fragment.producers.get(node);
    if (producer !== undefined) {
      if (node.operator === 'Gather' && node.orderBy.length > 0)
        return inputs.merge(producer, sentColumns(node), node.orderBy);
      return this.start(
        inputs.open(producer, node.operator === 'SharedScan' ? node.reads : readsOf(node.columns)),
        filters,
      );
    }
    switch (node.operator) {
      case 'Scan':
        return scan(query, node, partition, filters);
      case 'Series':
        return openSeries(query, node.index, fixedLength(node) ?? 0);
      case 'Values':
        return this.read([storeValues(query, node)], node.defines, []);
      case 'UnionAll':
        return this.start(await this.inputs.concat(node.defines, (sink) => this.storeArms(node, filters, sink)), []);
      case 'RecursiveUnion':
        return this.read(await this.recurse(node), node.defines, filters);
      case 'SharedScan':
        return this.start(sourceOfReads([await this.shares.read(node.id)], node.reads), filters);
      default:
        throw new PlanisphereError('UNSUPPORTED', `The runtime has no operator ${node.operator}`);
    }
  }

  private read(
    relations: readonly Relation[],
    columns: readonly Column[],
    filters: readonly JoinFilter[],
  ): Promise<Pipeline> {
    return this.start(sourceOfRelations(relations, columns), filters);
  }

  private async start(source: Source, filters: readonly JoinFilter[]): Promise<Pipeline> {
    const pipeline = new Pipeline(source, this.query.uploads);
    await applyJoinFilters(this.query, pipeline, filters);
    return pipeline;
  }

  private async storeArms<Kept>(
    { children, arms, defines }: NodeOf<'UnionAll'>,
    filters: readonly JoinFilter[],
    sink: ArmSink<Kept>,
  ): Promise<Kept[]> {
    const kept: Kept[] = [];
    for (const [arm, columns] of arms.entries()) {
      const renamed = filters.map((filter) => ({
        ...filter,
        column: columns[defines.findIndex(({ id }) => id === filter.column.id)],
      }));
      kept.push(await this.store(children[arm], renamed, (pipeline) => sink(pipeline, columns)));
    }
    return kept;
  }

  /** The rows of the grouping above a union, from the partial groups of each arm. */
  private async groupArms(
    union: NodeOf<'UnionAll'>,
    filters: readonly JoinFilter[],
    { node, phases, between }: ArmGrouping,
  ): Promise<Pipeline> {
    const { query } = this;
    const partialColumns = [...node.keys, ...phases.partials.map(({ column }) => column)];
    const partials = await this.storeArms(union, filters, async (arm, columns) => {
      union.defines.forEach((column, position) => arm.define(column, columns[position]));
      this.counted(union, arm, new Set());
      for (const step of between) this.counted(step, await this.apply(step, arm, undefined), new Set());
      return collect(query, await applyAggregate(query, arm, { ...node, aggregates: phases.partials }), partialColumns);
    });
    const stored = await this.read(partials, partialColumns, []);
    const groups = await applyAggregate(query, stored, { ...node, aggregates: phases.finals });
    for (const { column, value } of phases.results) groups.define(column, value);
    return this.counted(node, groups, new Set());
  }

  private async recurse(node: NodeOf<'RecursiveUnion'>): Promise<Relation[]> {
    const { query, shares } = this;
    const [anchor, step] = node.children;
    const rounds = new Rounds(query, node);
    let round = await this.store(anchor, [], (pipeline) => rounds.add(pipeline, node.arms[0]));
    const outer = this.recursion;
    const recursion = (this.recursion = {
      changing: nodesReadingRound(step, node.id),
      builds: new Map<JoinNode, BuildSide>(),
    });
    const changingShares = [...recursion.changing].flatMap((part) =>
      part.operator === 'Share' && recursion.changing.has(part.children[0]) ? part.id : [],
    );
    for (
      let found = round.rowCount;
      round.rowCount > 0 && found < (node.enoughRows ?? Infinity);
      found += round.rowCount
    ) {
      shares.provide(node.id, round);
      round = await this.store(step, [], (pipeline) => rounds.add(pipeline, node.arms[1]));
      for (const id of changingShares) shares.forget(id);
    }
    this.recursion = outer;
    for (const { relation } of recursion.builds.values()) query.release(relation.memory);
    return rounds.relations;
  }
}
