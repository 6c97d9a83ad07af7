import { type ColumnData, withNulls } from '@planisphere/runtime';

function spread<Target extends Uint8Array | Int32Array | Float64Array>(
  target: Target,
  source: ArrayLike<number>,
  nulls: Uint8Array,
  width = 1,
): Target {
  for (let part = 0; part < width; part++) {
    for (let row = 0, next = part; row < nulls.length; row++) {
      if (nulls[row]) continue;
      target[width * row + part] = source[next];
      next += width;
    }
  }
  return target;
}

function spreadValues(data: ColumnData, nulls: Uint8Array): ColumnData {
  const { length } = nulls;
  switch (data.kind) {
    case 'numbers': {
      const target = data.values instanceof Int32Array ? new Int32Array(length) : new Float64Array(length);
      return { kind: 'numbers', values: spread(target, data.values, nulls) };
    }
    case 'triples':
      return { kind: 'triples', values: spread(new Float64Array(3 * length), data.values, nulls, 3) };
    case 'dictionary':
      return { kind: 'dictionary', codes: spread(new Int32Array(length), data.codes, nulls), entries: data.entries };
    case 'text': {
      const offsets = new Int32Array(length + 1).fill(data.offsets[0], 0, 1);
      for (let row = 0, next = 0; row < length; row++) offsets[row + 1] = data.offsets[(next += 1 - nulls[row])];
      return { kind: 'text', offsets, bytes: data.bytes };
    }
  }
}

/** A column with a row for each flag: NULL where it is set, and otherwise the next of `present`. */
export function spreadRows(present: ColumnData, nulls: Uint8Array): ColumnData {
  if (!nulls.includes(1)) return present;
  return withNulls(spreadValues(present, nulls), present.nulls ? spread(nulls.slice(), present.nulls, nulls) : nulls);
}
