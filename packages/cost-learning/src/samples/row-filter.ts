import {
  type Column,
  columnsOf,
  type Comparison,
  type ComparisonOperator,
  compileScalar,
  containsScalar,
  isVolatile,
  mayRunAway,
  ROW_ID,
  type Scalar,
  type Scan,
  type Value,
} from '@planisphere/cascades';
import { differenceOf } from './linear-form.js';
import type { SampleColumn, TableSample } from './sampler.js';

/** The work of evaluating a condition value by value, where testing a number is 1. */
const EVALUATION_COST = 100;
const [PASSES, FAILS] = [2, 1];

export interface RowFilter {
  /** Its work for one row. */
  readonly cost: number;
  /** Moves those of the first `count` rows that pass to the front, in order, and gives their number. */
  apply(rows: Int32Array, count: number): number;
}

/** Whether a difference below, at or above zero passes, as three bits. */
const ACCEPTED_SIGNS = new Map<ComparisonOperator, number>([
  ['<', 0b001],
  ['=', 0b010],
  ['<=', 0b011],
  ['>', 0b100],
  ['<>', 0b101],
  ['>=', 0b110],
]);

type Numbers = NonNullable<SampleColumn['numbers']>;

function keepCompared(values: Numbers, bound: number, signs: number, rows: Int32Array, count: number): number {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const row = rows[i];
    rows[kept] = row;
    kept += (signs >> (Number(values[row] >= bound) + Number(values[row] > bound))) & 1;
  }
  return kept;
}

function keepPresent(nulls: Uint8Array | undefined, rows: Int32Array, count: number): number {
  if (!nulls) return count;
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const row = rows[i];
    rows[kept] = row;
    kept += nulls[row] ^ 1;
  }
  return kept;
}

function addMultiple(sums: Float64Array, values: Numbers, factor: number, rows: Int32Array, count: number): void {
  for (let i = 0; i < count; i++) sums[i] += factor * values[rows[i]];
}

function keepSigned(sums: Float64Array, signs: number, rows: Int32Array, count: number): number {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    rows[kept] = rows[i];
    kept += (signs >> (Number(sums[i] >= 0) + Number(sums[i] > 0))) & 1;
  }
  return kept;
}

function keepWhere(passes: (row: number) => boolean, rows: Int32Array, count: number): number {
  let kept = 0;
  for (let i = 0; i < count; i++) if (passes(rows[i])) rows[kept++] = rows[i];
  return kept;
}

function byCode(test: (row: number) => boolean, { dictionary, nulls }: SampleColumn): RowFilter | undefined {
  if (!dictionary) return undefined;
  const { codes, size } = dictionary;
  const verdicts = new Uint8Array(size + 1);
  const apply: RowFilter['apply'] = (rows, count) => {
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const row = rows[i];
      const code = nulls?.[row] ? size : codes[row];
      if (verdicts[code] === 0) verdicts[code] = test(row) ? PASSES : FAILS;
      rows[kept] = row;
      kept += verdicts[code] - FAILS;
    }
    return kept;
  };
  return { cost: 1 + (EVALUATION_COST * size) / Math.max(size, codes.length), apply };
}

export function allOf(filters: readonly RowFilter[]): RowFilter {
  return {
    cost: filters.reduce((sum, { cost }) => sum + cost, 0),
    apply: (rows, count) => filters.reduce((left, filter) => filter.apply(rows, left), count),
  };
}

function anyOf(filters: readonly RowFilter[], sampleRows: number): RowFilter {
  const passed = new Uint8Array(sampleRows);
  const apply: RowFilter['apply'] = (rows, count) => {
    for (const filter of filters) {
      const copy = rows.slice(0, count);
      for (let i = filter.apply(copy, count) - 1; i >= 0; i--) passed[copy[i]] = 1;
    }
    return keepWhere((row) => passed[row] === 1, rows, count);
  };
  return { cost: allOf(filters).cost, apply };
}

/** Turns the conditions on one table into filters of its sample. */
export class FilterCompiler {
  constructor(
    readonly scan: Scan,
    private readonly sample: TableSample,
  ) {}

  /** Whether a sample can tell, in bounded time, which rows pass. */
  accepts(condition: Scalar): boolean {
    const readsRowId = (scalar: Scalar): boolean => scalar.kind === 'column' && this.positionOf(scalar) === ROW_ID;
    return !isVolatile(condition) && !mayRunAway(condition) && !containsScalar(condition, readsRowId);
  }

  positionOf({ id }: Column): number {
    return this.scan.columns.find(({ column }) => column.id === id)?.position ?? ROW_ID;
  }

  compile(condition: Scalar): RowFilter {
    switch (condition.kind) {
      case 'and':
        return allOf(condition.operands.map((operand) => this.compile(operand)));
      case 'or':
        return anyOf(
          condition.operands.map((operand) => this.compile(operand)),
          this.sample.rowCount,
        );
      case 'comparison':
        return this.compared(condition) ?? this.evaluated(condition);
      default:
        return this.evaluated(condition);
    }
  }

  private columnOf(column: Column): SampleColumn {
    return this.sample.column(this.positionOf(column));
  }

  private compared(comparison: Comparison): RowFilter | undefined {
    const signs = ACCEPTED_SIGNS.get(comparison.operator);
    const form = signs === undefined ? undefined : differenceOf(comparison);
    if (signs === undefined || !form) return undefined;
    const terms: { numbers: Numbers; nulls: Uint8Array | undefined; factor: number }[] = [];
    for (const { column, factor } of form.terms) {
      const { numbers, nulls } = this.columnOf(column);
      if (!numbers) return undefined;
      terms.push({ numbers, nulls, factor });
    }
    if (terms.length === 1 && terms[0].factor === 1) {
      const [{ numbers, nulls }] = terms;
      return {
        cost: 1,
        apply: (rows, count) => keepPresent(nulls, rows, keepCompared(numbers, -form.offset, signs, rows, count)),
      };
    }
    const apply: RowFilter['apply'] = (rows, count) => {
      const sums = new Float64Array(count).fill(form.offset);
      for (const { numbers, factor } of terms) addMultiple(sums, numbers, factor, rows, count);
      return terms.reduce((left, { nulls }) => keepPresent(nulls, rows, left), keepSigned(sums, signs, rows, count));
    };
    return { cost: terms.length, apply };
  }

  private evaluated(condition: Scalar): RowFilter {
    const read = columnsOf(condition);
    const columns = read.map((column) => this.columnOf(column));
    const evaluate = compileScalar(condition, ({ id }) => read.findIndex((column) => column.id === id));
    const values: Value[] = [];
    const test = (row: number): boolean => {
      for (let slot = 0; slot < columns.length; slot++) values[slot] = columns[slot].read(row);
      return evaluate(values) === true;
    };
    const coded = columns.length === 1 ? byCode(test, columns[0]) : undefined;
    return coded ?? { cost: EVALUATION_COST, apply: (rows, count) => keepWhere(test, rows, count) };
  }
}
