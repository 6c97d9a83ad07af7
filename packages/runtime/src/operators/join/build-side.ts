import { type Column, type ColumnId, INTEGER, type PlanNode, type Scalar } from '@planisphere/cascades';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { type Operand, readLanes } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import type { Arena } from '../../memory/arena.js';
import type { Address } from '../../memory/slabs.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import type { Vector } from '../../pipeline/program.js';
import { drain } from '../../pipeline/run-pipeline.js';
import { borrowed, columnsById, type Relation, type StoredColumn } from '../../sources/relation.js';
import { sourceOfRelations } from '../../sources/source.js';
import { lanesOf } from '../../values/form.js';
import { alternativeKeys } from './alternative-keys.js';
import type { HashIndex } from './hash-index.js';

const NUMBERING_WORK_SHARE = 1 / 4;

export type JoinNode = Extract<PlanNode, { operator: 'HashJoin' | 'MergeJoin' | 'RangeJoin' | 'NestedLoopJoin' }>;

export function isJoin(node: PlanNode): node is JoinNode {
  return node.operator.endsWith('Join');
}

/** What a join computes from its right child to find rows by. */
export function buildKeys(node: JoinNode): readonly Scalar[] {
  if (node.operator === 'NestedLoopJoin') return alternativeKeys(node).map((key) => key.right);
  return node.operator === 'RangeJoin' ? [node.key] : node.keys.map((key) => key.right);
}

/** The stored right child of a join: its columns, and after them its keys. */
export class BuildSide {
  readonly rowCount: number;
  readonly columns: ReadonlyMap<ColumnId, StoredColumn>;
  readonly keys: readonly StoredColumn[];
  /** By how the keys were compared, which depends on the left side. */
  readonly indexes = new Map<string, HashIndex>();
  private singleKeyed: readonly BuildSide[] | undefined;

  constructor(
    readonly relation: Relation,
    columns: readonly Column[],
  ) {
    this.rowCount = relation.rowCount;
    this.columns = columnsById(relation, columns);
    this.keys = relation.columns.slice(columns.length);
  }

  /** For each key, the same rows with that key alone. */
  get byKey(): readonly BuildSide[] {
    return (this.singleKeyed ??= this.keys.map((key) => new BuildSide({ ...this.relation, columns: [key] }, [])));
  }

  read(kernel: KernelBuilder, { layout, lanes }: StoredColumn, row: string): Operand {
    const arrays = lanesOf(layout).map((type, lane) => kernel.array('stored', type, lanes[lane], this.rowCount + 1));
    return readLanes(
      kernel,
      layout,
      arrays.map((array) => `${array}[${row}]`),
    );
  }

  /** Stores an Int32 for each row, which `compute` makes of its keys. */
  async numberRows(
    query: Query,
    memory: Arena,
    compute: (pipeline: Pipeline, keys: readonly Column[]) => Vector,
  ): Promise<Address> {
    // Only the layouts of these columns are read, never their types.
    const keys = this.keys.map(() => query.ids.column('key', INTEGER));
    const pipeline = new Pipeline(
      sourceOfRelations([{ ...borrowed(this.relation), columns: this.keys }], keys),
      query.uploads,
    );
    const [computed, address] = [compute(pipeline, keys), memory.allocate(4 * this.rowCount)];
    pipeline.forEachRow('storeNumbers', ({ kernel }) => {
      const numbers = kernel.array('numbers', 'int32', address, this.rowCount);
      kernel.line(`${numbers}[(state.start + i) | 0] = ${kernel.element(computed)};`);
    });
    await drain(query, pipeline, { workShare: NUMBERING_WORK_SHARE });
    return address;
  }
}
