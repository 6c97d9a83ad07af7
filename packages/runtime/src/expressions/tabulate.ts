import {
  type Column,
  columnsOf,
  compileScalar,
  containsScalar,
  type DataType,
  IdSource,
  isVolatile,
  mayRunAway,
  PlanisphereError,
  type Scalar,
  type Value,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { layoutOf, type Operand, readLanes } from '../codegen/operand.js';
import { domainOf, type IntegerForm, type Layout } from '../values/form.js';
import { lanesOfValues } from '../values/lanes.js';
import { hasArithmeticEmitter } from './arithmetic.js';
import type { Scope } from './scope.js';

const MAX_INTEGER_DOMAIN = 16_384;
const MIN_ROWS_AN_INTEGER = 16;
const ALWAYS_WORTHWHILE = 64;
/** The table is filled on the caller's thread, so it gives up on slow functions and long texts. */
const MAX_MILLISECONDS = 10;
const MAX_CHARACTERS = 2 ** 22;

/** A scalar's result for each possible value of its only column, and last for NULL if the column has any. */
export interface Tabulation {
  readonly column: Column;
  readonly domain: IntegerForm;
  readonly results: readonly Value[];
}

function isWorthTabulating(scalar: Scalar, { form }: Layout, size: number, rowCount: number): boolean {
  if (form.kind === 'code') return size <= Math.max(ALWAYS_WORTHWHILE, rowCount);
  const isCostly = (part: Scalar): boolean =>
    part.kind === 'call' ? !hasArithmeticEmitter(part) : part.kind === 'cast' && part.type.kind === 'text';
  return size <= Math.min(MAX_INTEGER_DOMAIN, rowCount / MIN_ROWS_AN_INTEGER) && containsScalar(scalar, isCostly);
}

/** Evaluates a scalar of one dictionary or small-range column once for each value, in place of once for each row. */
export function tabulate(
  scalar: Scalar,
  layoutOfColumn: (column: Column) => Layout,
  rowCount: number,
): Tabulation | undefined {
  const columns = columnsOf(scalar);
  if (columns.length !== 1) return undefined;
  const [column] = columns;
  const layout = layoutOfColumn(column);
  const domain = domainOf(layout.form);
  if (!domain || !isWorthTabulating(scalar, layout, domain.max - domain.min + 1, rowCount)) return undefined;
  if (isVolatile(scalar) || mayRunAway(scalar)) return undefined;
  const results = evaluateAll(scalar, possibleValues(column, layout, domain));
  return results && { column, domain, results };
}

function possibleValues({ type }: Column, { form, nullable }: Layout, { min, max }: IntegerForm): readonly Value[] {
  const values: readonly Value[] =
    form.kind === 'code'
      ? form.dictionary.entries
      : Array.from({ length: max - min + 1 }, (_, place) =>
          type.kind === 'boolean' ? min + place === 1 : min + place,
        );
  return nullable ? [...values, null] : values;
}

function evaluateAll(scalar: Scalar, inputs: readonly Value[]): Value[] | undefined {
  const evaluate = compileScalar(scalar, () => 0);
  const deadline = performance.now() + MAX_MILLISECONDS;
  const results: Value[] = [];
  const row: Value[] = [null];
  let characters = 0;
  try {
    for (const input of inputs) {
      row[0] = input;
      const result = evaluate(row);
      if (typeof result === 'string') characters += result.length;
      if (characters > MAX_CHARACTERS) return undefined;
      if (results.push(result) % 256 === 0 && performance.now() > deadline) return undefined;
    }
  } catch (error) {
    // The value that failed may be in no row that reaches the expression.
    if (error instanceof PlanisphereError) return undefined;
    throw error;
  }
  return results;
}

/** Looks a function of a computed operand up, if that has few possible values. `apply` writes it for a column. */
export function lookUpOperand(
  scope: Scope,
  operand: Operand,
  type: DataType,
  apply: (column: Column) => Scalar,
): Operand | undefined {
  if (!domainOf(operand.form)) return undefined;
  const scalar = apply(new IdSource().column('operand', type));
  const tabulation = tabulate(scalar, () => layoutOf(operand), scope.rowCount);
  return tabulation && emitLookup(scope.kernel, scalar, tabulation, operand);
}

export function emitLookup(
  kernel: KernelBuilder,
  scalar: Scalar,
  { domain, results }: Tabulation,
  { code, isNull }: Operand,
): Operand {
  const place = `(${code} - ${kernel.number('min', domain.min, domain.lane)}) | 0`;
  const entry = kernel.constant(
    'entry',
    isNull ? `${isNull} ? ${kernel.number('nullEntry', results.length - 1)} : ${place}` : place,
  );
  const { layout, lanes } = lanesOfValues(results, scalar.type);
  return readLanes(
    kernel,
    layout,
    lanes.map((lane) => `${kernel.table(lane)}[${entry}]`),
  );
}
