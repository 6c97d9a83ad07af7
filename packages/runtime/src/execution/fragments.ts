import { type Column, PlanisphereError, type PlanNode } from '@planisphere/cascades';
import { bytesIn, collectByHash } from '../operators/exchange.js';
import { collect, collectInTurns } from '../pipeline/collect.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { borrowed, type Relation } from '../sources/relation.js';
import { sliceOf } from '../sources/source.js';
import { FragmentTask } from './fragment-task.js';
import type { Query } from './query.js';

export type ExchangeNode = Extract<PlanNode, { operator: 'Hash' | 'Broadcast' | 'Gather' }>;
export type ShareNode = Extract<PlanNode, { operator: 'Share' }>;

/** The outputs of the fragments that one fragment reads, by their exchanges. */
export type Inputs = Map<ExchangeNode, readonly Relation[]>;

/** What a fragment's output holds for one partition. */
function partOf(output: Relation, partition: number): Relation {
  const { boundaries } = output;
  return borrowed(boundaries ? sliceOf(output, boundaries[partition], boundaries[partition + 1]) : output);
}

/**
 * Runs a plan as fragments, which are cut at its exchanges and shares. A fragment runs once for each partition, when
 * its output is first needed, and partitions see each other's rows only in those outputs.
 */
export class Fragments {
  private readonly definitions = new Map<number, ShareNode>();
  private readonly shared = new Map<number, readonly Relation[]>();

  constructor(
    readonly query: Query,
    private readonly partitions: number,
  ) {}

  /** The output of each partition, or the only one of a fragment that is single or replicated. */
  async run(
    root: PlanNode,
    columns: readonly Column[],
    store = (pipeline: Pipeline) => collect(this.query, pipeline, columns),
  ): Promise<Relation[]> {
    const inputs: Inputs = new Map();
    const outputs: Relation[] = [];
    for (let partition = 0; partition < this.partitionsOf(root); partition++) {
      outputs.push(await new FragmentTask(this, inputs, partition).store(root, [], store));
    }
    for (const { memory } of [...inputs.values()].flat()) this.query.release(memory);
    return outputs;
  }

  /** The rows of `run`, a few morsels at a time. Gathering them in no order would only store them all first. */
  async *stream(root: PlanNode, columns: readonly Column[]): AsyncGenerator<Relation> {
    if (root.operator === 'Gather' && root.orderBy.length === 0) return yield* this.stream(root.children[0], columns);
    const inputs: Inputs = new Map();
    for (let partition = 0; partition < this.partitionsOf(root); partition++) {
      yield* collectInTurns(this.query, await new FragmentTask(this, inputs, partition).stream(root, []), columns);
    }
  }

  /** What an exchange delivers to one partition, from each of the others. */
  async receive(exchange: ExchangeNode, partition: number, inputs: Inputs): Promise<Relation[]> {
    const outputs = inputs.get(exchange) ?? (await this.send(exchange));
    inputs.set(exchange, outputs);
    return outputs.map((output) => partOf(output, partition));
  }

  declareShare(node: ShareNode): void {
    this.definitions.set(node.id, node);
  }

  /** Sets the rows that a recursive union's step reads. */
  provideShare(id: number, round: Relation): void {
    this.shared.set(id, [round]);
  }

  /** Has a share computed again when it is next read. */
  forgetShare(id: number): void {
    for (const { memory } of this.shared.get(id) ?? []) this.query.release(memory);
    this.shared.delete(id);
  }

  async readShare(id: number, partition: number): Promise<Relation> {
    const node = this.definitions.get(id);
    const outputs = this.shared.get(id) ?? (node && (await this.run(node.children[0], node.shared)));
    if (!outputs) throw new PlanisphereError('INTERNAL', 'The plan reads a share that is not above the reader');
    this.shared.set(id, outputs);
    return borrowed(outputs[outputs.length === 1 ? 0 : partition]);
  }

  private partitionsOf({ distribution }: PlanNode): number {
    return distribution.kind === 'hashed' || distribution.kind === 'arbitrary' ? this.partitions : 1;
  }

  private async send(exchange: ExchangeNode): Promise<Relation[]> {
    const { query, partitions } = this;
    const [child] = exchange.children;
    const outputs =
      exchange.operator === 'Hash'
        ? await this.run(child, child.columns, (pipeline) =>
            collectByHash(query, pipeline, exchange.columns, exchange.keys, partitions),
          )
        : await this.run(child, sentColumns(exchange));
    const profile = query.profileOf(exchange);
    if (!profile) return outputs;
    const targets = [...Array(exchange.operator === 'Gather' ? 1 : partitions).keys()];
    const moved = outputs.flatMap((output, origin) =>
      targets.filter((target) => target !== origin).map((target) => partOf(output, target)),
    );
    profile.movedRows = moved.reduce((sum, { rowCount }) => sum + rowCount, profile.movedRows ?? 0);
    profile.movedBytes = moved.reduce((sum, part) => sum + bytesIn(part), profile.movedBytes ?? 0);
    return outputs;
  }
}

/** A merging gather needs its sort keys too. */
export function sentColumns(exchange: ExchangeNode): readonly Column[] {
  return exchange.operator === 'Gather' && exchange.orderBy.length > 0
    ? exchange.children[0].columns
    : exchange.columns;
}
