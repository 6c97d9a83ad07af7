import { columnsOf, type Scalar, type TableRelation } from '@planisphere/cascades';
import { allOf, FilterCompiler, type RowFilter } from './row-filter.js';
import type { TableSample } from './sampler.js';

const FIRST_BATCH_ROWS = 512;
const MAX_BATCH_ROWS = 8192;

/** Counts the work of one optimization, in numbers tested. */
export interface Budget {
  remaining: number;
}

export function rowRange(start: number, end: number): Int32Array {
  const rows = new Int32Array(end - start);
  for (let i = 0; i < rows.length; i++) rows[i] = start + i;
  return rows;
}

/** The rows of a sample that meet a table's conditions. It reads the sample only as far as it is asked to. */
export class Selection {
  /** The sample's rows before this one have been tested. */
  tested = 0;
  passed = 0;
  private readonly batches: Int32Array[] = [];
  private readonly filters: readonly RowFilter[];

  private constructor(
    readonly sample: TableSample,
    readonly compiler: FilterCompiler,
    private readonly conditions: readonly Scalar[],
  ) {
    this.filters = conditions.map((condition) => compiler.compile(condition));
  }

  static of({ scan, conditions }: TableRelation, sample: TableSample): Selection | undefined {
    const compiler = new FilterCompiler(scan, sample);
    const isTestable = conditions.every((condition) => compiler.accepts(condition));
    return isTestable ? new Selection(sample, compiler, conditions) : undefined;
  }

  /** The share of the table that has been tested. */
  get rate(): number {
    return this.tested / this.sample.tableRows;
  }

  /** Tests more rows until `isEnough`, the end of the sample, or about `allowance` of work. */
  extend(budget: Budget, allowance: number, isEnough: () => boolean): void {
    const floor = Math.max(budget.remaining - allowance, 0);
    let batchRows = FIRST_BATCH_ROWS;
    while (this.tested < this.sample.rowCount && budget.remaining > floor && !isEnough()) {
      const rows = rowRange(this.tested, Math.min(this.tested + batchRows, this.sample.rowCount));
      const before = budget.remaining;
      let count = rows.length;
      for (const filter of this.filters) {
        budget.remaining -= count * filter.cost;
        count = filter.apply(rows, count);
      }
      this.batches.push(rows.subarray(0, count));
      this.tested += rows.length;
      this.passed += count;
      const affordable = (rows.length * (budget.remaining - floor)) / Math.max(before - budget.remaining, 1);
      batchRows = Math.max(Math.min(this.tested, MAX_BATCH_ROWS, Math.ceil(affordable)), FIRST_BATCH_ROWS / 8);
    }
  }

  /** Those that have passed. */
  rows(): Int32Array {
    if (this.batches.length === 1) return this.batches[0];
    const rows = new Int32Array(this.passed);
    let next = 0;
    for (const batch of this.batches.splice(0)) {
      rows.set(batch, next);
      next += batch.length;
    }
    this.batches.push(rows);
    return rows;
  }

  /** The conditions in groups that read the same columns, each with its filter. */
  groupsByColumn(): { conditions: Scalar[]; filter: RowFilter }[] {
    const groups = new Map<string, number[]>();
    this.conditions.forEach((condition, index) => {
      const key = String(columnsOf(condition).map(({ id }) => id));
      groups.set(key, [...(groups.get(key) ?? []), index]);
    });
    return [...groups.values()].map((indexes) => ({
      conditions: indexes.map((index) => this.conditions[index]),
      filter: allOf(indexes.map((index) => this.filters[index])),
    }));
  }
}
