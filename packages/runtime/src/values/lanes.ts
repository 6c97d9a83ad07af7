import type { DataType, Value } from '@planisphere/cascades';
import { Dictionary } from './dictionary.js';
import { exactForm, type Form, formOfType, type LaneType, lanesOf, type Layout, vacantForm } from './form.js';
import { readText } from './text.js';
import { readWide, writeWide } from './wide.js';

export type LaneArray = Int32Array | Float64Array;

/** A column in ordinary memory, as a query would hold it. */
export interface LaneColumn {
  readonly layout: Layout;
  readonly lanes: readonly LaneArray[];
}

export function newLane(type: LaneType, length: number): LaneArray {
  return type === 'int32' ? new Int32Array(length) : new Float64Array(length);
}

/** The tightest form for the values. */
export function formOfValues(values: readonly Value[], type: DataType): Form {
  const present = values.filter((value) => value !== null);
  if (present.length === 0) return vacantForm(type);
  const form = formOfType(type);
  if (form.kind === 'string') return { kind: 'code', dictionary: Dictionary.of(present.map(String)) };
  if (form.kind !== 'integer' && form.kind !== 'wide') return form;
  let [min, max] = [Infinity, -Infinity];
  for (const value of present) {
    min = Math.min(min, Number(value));
    max = Math.max(max, Number(value));
  }
  return exactForm(min, max);
}

const wideParts = new Float64Array(3);

/** Writes a value that is not NULL, in any form but text. */
export function writeLanes(form: Form, lanes: readonly LaneArray[], row: number, value: NonNullable<Value>): void {
  if (typeof value === 'object') {
    [lanes[0][row], lanes[1][row], lanes[2][row]] = [value.months, value.days, value.micros];
  } else if (form.kind === 'wide' && (typeof value === 'number' || typeof value === 'bigint')) {
    writeWide(wideParts, 0, value);
    for (let lane = 0; lane < 3; lane++) lanes[lane][row] = wideParts[lane];
  } else {
    lanes[0][row] = form.kind === 'code' ? form.dictionary.codeOf(String(value)) : Number(value);
  }
}

export function lanesOfValues(values: readonly Value[], type: DataType): LaneColumn {
  const layout = { form: formOfValues(values, type), nullable: values.includes(null) };
  const lanes = lanesOf(layout).map((lane) => newLane(lane, values.length));
  values.forEach((value, row) => {
    if (value === null) lanes[lanes.length - 1][row] = 1;
    else writeLanes(layout.form, lanes, row, value);
  });
  return { layout, lanes };
}

function presentReader(
  form: Form,
  [first, second, third]: readonly LaneArray[],
  type: DataType,
): (row: number) => Value {
  switch (form.kind) {
    case 'integer':
    case 'float':
      return type.kind === 'boolean' ? (row) => first[row] !== 0 : (row) => first[row];
    case 'code':
      return (row) => form.dictionary.entries[first[row]];
    case 'text':
    case 'string':
      return (row) => readText(first[row], second[row]);
    case 'wide':
      return (row) => readWide(first[row], second[row], third[row]);
    case 'interval':
      return (row) => ({ months: first[row], days: second[row], micros: third[row] });
  }
}

/** A function from a row to its value. */
export function valueReader({ layout, lanes }: LaneColumn, type: DataType): (row: number) => Value {
  const [read, nulls] = [presentReader(layout.form, lanes, type), lanes[lanes.length - 1]];
  return layout.nullable ? (row) => (nulls[row] ? null : read(row)) : read;
}
