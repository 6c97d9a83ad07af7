import { type ColumnId, PlanisphereError } from '@planisphere/cascades';
import type { Uploads } from '../memory/uploads.js';
import type { StoredColumn } from '../sources/relation.js';
import { packedPlaces, type SourceColumn, translatesNulls } from '../sources/source.js';
import { lanesOf, type LaneType, type Layout } from '../values/form.js';
import type { TestedLane } from './lane-reader.js';
import type { Action, Vector } from './program.js';

export interface VectorColumn {
  readonly layout: Layout;
  readonly vectors: readonly Vector[];
}

/** Where a column's values can be had. A level counts the steps that have changed the batch's rows. */
type Holding =
  | { readonly kind: 'vectors'; readonly level: number; readonly column: VectorColumn }
  | { readonly kind: 'source'; readonly column: SourceColumn }
  | {
      readonly kind: 'stored';
      readonly level: number;
      readonly column: StoredColumn;
      readonly rows: Vector;
      readonly absent?: Vector;
    }
  | { readonly kind: 'deferred'; readonly compute: () => VectorColumn };

export interface ActionSink {
  readonly uploads: Uploads;
  vector(type: LaneType): Vector;
  addAction(action: Action): void;
}

/**
 * Tracks the columns of a batch while a pipeline is compiled. A column is read or computed only at the stage that
 * first uses it, and so only for the rows that got that far.
 */
export class BatchColumns {
  private readonly holdings = new Map<ColumnId, Holding>();
  /** For each level, by an earlier level, the vector of each row's position there. */
  private readonly positions: Map<number, Vector>[] = [new Map()];
  private readonly carried = new Map<Vector, { level: number; vector: Vector }>();
  /** Whether every level so far has only left rows out. */
  private onlyDrops = true;

  constructor(private readonly sink: ActionSink) {}

  private get level(): number {
    return this.positions.length - 1;
  }

  /** Starts a level, whose rows are those that `selection` lists of the current one. */
  select(selection: Vector, onlyDrops = false): void {
    this.onlyDrops &&= onlyDrops;
    this.positions.push(new Map([[this.level, selection]]));
  }

  addSource(id: ColumnId, column: SourceColumn): void {
    this.holdings.set(id, { kind: 'source', column });
  }

  addVectors(id: ColumnId, column: VectorColumn): void {
    this.holdings.set(id, { kind: 'vectors', level: this.level, column });
  }

  /** A relation's column, at the rows that a vector lists. `absent` marks those that point at its spare row. */
  addStored(id: ColumnId, column: StoredColumn, rows: Vector, absent?: Vector): void {
    this.holdings.set(id, { kind: 'stored', level: this.level, column, rows, absent });
  }

  addDeferred(id: ColumnId, compute: () => VectorColumn): void {
    this.holdings.set(id, { kind: 'deferred', compute });
  }

  layoutOf(id: ColumnId): Layout {
    const holding = this.holding(id);
    if (holding.kind === 'deferred') return this.vectorsOf(id).layout;
    return holding.kind === 'stored' && holding.absent
      ? { ...holding.column.layout, nullable: true }
      : holding.column.layout;
  }

  /** Brings a column into vectors at the current level. */
  vectorsOf(id: ColumnId): VectorColumn {
    const column = this.bring(this.holding(id));
    this.addVectors(id, column);
    return column;
  }

  /** A column's value lane and its NULL lane, for a SIMD test. Those of an unfiltered source are left where they lie. */
  testedLanes(id: ColumnId): TestedLane[] {
    const holding = this.holding(id);
    if (holding.kind !== 'source' || this.level > 0) return this.vectorsOf(id).vectors.map((vector) => ({ vector }));
    const places = packedPlaces(holding.column, this.sink.uploads);
    return lanesOf(holding.column.layout).map((type, lane) => ({
      vector: this.sink.vector(type),
      places: places[lane],
    }));
  }

  private holding(id: ColumnId): Holding {
    const holding = this.holdings.get(id);
    if (!holding) throw new PlanisphereError('INTERNAL', `The plan reads column ${id}, which its input does not give`);
    return holding;
  }

  private bring(holding: Holding): VectorColumn {
    switch (holding.kind) {
      case 'deferred':
        return holding.compute();
      case 'vectors':
        return {
          ...holding.column,
          vectors: holding.column.vectors.map((vector) => this.carry(vector, holding.level)),
        };
      case 'source': {
        const { layout } = holding.column;
        const index = this.level > 0 ? this.positionsAt(0) : undefined;
        const places = packedPlaces(holding.column, this.sink.uploads);
        const load = (type: LaneType, lane: number): Vector =>
          this.fill(type, (target) => ({
            kind: 'load',
            places: places[lane],
            index,
            onlyDrops: this.onlyDrops,
            target,
          }));
        const vectors = lanesOf(layout).map(load);
        if (translatesNulls(holding.column)) {
          const nulls = vectors[vectors.length - 1];
          for (const target of vectors.slice(0, -1)) this.sink.addAction({ kind: 'clear', nulls, target });
        }
        return { layout, vectors };
      }
      case 'stored': {
        const { layout, lanes } = holding.column;
        const index = this.carry(holding.rows, holding.level);
        const vectors = lanesOf(layout).map((type, lane) =>
          this.fill(type, (target) => ({ kind: 'fetch', address: lanes[lane], index, target })),
        );
        if (layout.nullable || !holding.absent) return { layout, vectors };
        return {
          layout: { ...layout, nullable: true },
          vectors: [...vectors, this.carry(holding.absent, holding.level)],
        };
      }
    }
  }

  private fill(type: LaneType, action: (target: Vector) => Action): Vector {
    const target = this.sink.vector(type);
    this.sink.addAction(action(target));
    return target;
  }

  private gather(source: Vector, index: Vector): Vector {
    return this.fill(source.type, (target) => ({ kind: 'gather', source, index, target }));
  }

  /** A vector of an earlier level, for the rows of the current one. */
  private carry(original: Vector, originalLevel: number): Vector {
    const { level, vector } = this.carried.get(original) ?? { level: originalLevel, vector: original };
    if (level === this.level) return vector;
    const moved = this.gather(vector, this.positionsAt(level));
    this.carried.set(original, { level: this.level, vector: moved });
    return moved;
  }

  /** Composes selections back to an earlier level, in the longest strides that are already known. */
  private positionsAt(target: number): Vector {
    const known = this.positions[this.level];
    const furthest = (strides: Map<number, Vector>): [number, Vector] =>
      [...strides].filter(([level]) => level >= target).reduce((best, stride) => (stride[0] < best[0] ? stride : best));
    let [reached, positions] = furthest(known);
    while (reached > target) {
      const [level, stride] = furthest(this.positions[reached]);
      [reached, positions] = [level, this.gather(stride, positions)];
      known.set(reached, positions);
    }
    return positions;
  }
}
