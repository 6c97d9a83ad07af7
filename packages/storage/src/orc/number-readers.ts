import {
  addIntegers,
  divideIntegers,
  type Integer,
  integerRange,
  MAX_DECIMAL_PRECISION,
  multiplyIntegers,
  outOfRange,
  PlanisphereError,
  powerOfTen,
  remainderOfIntegers,
  scaleOf,
  toInteger,
  typeName,
} from '@planisphere/cascades';
import type { ColumnData } from '@planisphere/runtime';
import { columnOfInt64s, int64At, IntegerColumn, narrowInt64s } from '../columns/integer-column.js';
import type { ByteStream } from './byte-stream.js';
import { fromHybridCalendar } from './calendar.js';
import type { OrcColumn } from './schema.js';
import type { Stripe } from './stripe.js';
import { zoneOffset } from './time-zone.js';

/** Gives a column's next values. */
export type ColumnReader = (count: number) => ColumnData;

const SECONDS_IN_DAY = 86_400;
/** Timestamps count from the start of 2015 on the writer's clock. */
const START_OF_2015 = Date.UTC(2015, 0, 1) / 1000;
/** By the last three bits of a stored count of nanoseconds. */
const DROPPED_ZEROS = [1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
/** Seven bytes of a varint fit in a double, and 38 digits in 19 bytes. */
const [SHORT_VARINT_BYTES, MAX_DECIMAL_BYTES] = [7, 19];

export function integerReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  const decoder = stripe.integers(column, 'data', 'signed');
  if (column.kind === 'long') return (count) => columnOfInt64s(decoder.next(count), count);
  return (count) => {
    const values = narrowInt64s(decoder.next(count), count);
    if (!values || (column.kind === 'short' && values.some((value) => (value << 16) >> 16 !== value))) {
      throw new Error(`a value does not fit ${typeName(column.type)}`);
    }
    if (column.kind === 'date' && stripe.isHybridCalendar) {
      for (let row = 0; row < count; row++) values[row] = fromHybridCalendar(values[row]);
    }
    return { kind: 'numbers', values };
  };
}

export function floatReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  const stream = stripe.stream(column, 'data');
  return (count) => ({
    kind: 'numbers',
    values: new Float64Array(
      column.kind === 'float'
        ? new Float32Array(stream.take(4 * count).buffer)
        : new Float64Array(stream.take(8 * count).buffer),
    ),
  });
}

function readLongDigits(stream: ByteStream): Integer {
  let [zigzag, length] = [0n, 0];
  for (let byte = 0x80; byte >= 0x80; length++) {
    if (length === MAX_DECIMAL_BYTES) throw new Error(`a decimal has more than ${MAX_DECIMAL_PRECISION} digits`);
    byte = stream.bytes[stream.position + length];
    zigzag |= BigInt(byte & 0x7f) << BigInt(7 * length);
  }
  stream.advanceTo(stream.position + length);
  return toInteger((zigzag >> 1n) ^ -(zigzag & 1n));
}

/** A decimal's digits, which are a zigzag varint of any length. */
function readDigits(stream: ByteStream): Integer {
  stream.prepare(MAX_DECIMAL_BYTES);
  const { bytes, position } = stream;
  for (let length = 0, zigzag = 0, weight = 1; length < SHORT_VARINT_BYTES; weight *= 0x80) {
    const byte = bytes[position + length++];
    zigzag += (byte & 0x7f) * weight;
    if (byte >= 0x80) continue;
    stream.advanceTo(position + length);
    return bytes[position] & 1 ? (zigzag + 1) / -2 : zigzag / 2;
  }
  return readLongDigits(stream);
}

function rescaled(digits: Integer, places: number, { type }: OrcColumn): Integer {
  if (Math.abs(places) > 2 * MAX_DECIMAL_PRECISION) throw new Error('a decimal has an impossible scale');
  if (places > 0) return multiplyIntegers(digits, powerOfTen(places));
  if (remainderOfIntegers(digits, powerOfTen(-places)) === 0) return divideIntegers(digits, powerOfTen(-places));
  throw new PlanisphereError('OUT_OF_RANGE', `a value has more decimal places than ${typeName(type)}`);
}

/** Each value has its own scale, which is at most the column's. */
export function decimalReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  const [stream, scaleDecoder] = [stripe.stream(column, 'data'), stripe.integers(column, 'secondary', 'signed')];
  const [scale, [least, greatest]] = [scaleOf(column.type), integerRange(column.type)];
  const largestNumber = Number(greatest);
  return (count) => {
    const [scales, values] = [scaleDecoder.next(count), new IntegerColumn(count)];
    for (let row = 0; row < count; row++) {
      const places = scale - scales[2 * row];
      const value = places === 0 ? readDigits(stream) : rescaled(readDigits(stream), places, column);
      const fits = typeof value === 'number' ? Math.abs(value) <= largestNumber : value >= least && value <= greatest;
      if (!fits) throw outOfRange(column.type);
      values.set(row, value);
    }
    return values.finish();
  };
}

/** A timestamp is what the writer's clock showed, and an instant is in UTC. Both are cut to microseconds. */
export function timestampReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  const secondDecoder = stripe.integers(column, 'data', 'signed');
  const fractionDecoder = stripe.integers(column, 'secondary', 'unsigned');
  const offsetAt = zoneOffset(column.kind === 'instant' ? 'UTC' : stripe.timeZone);
  const origin = START_OF_2015 - offsetAt(START_OF_2015 - offsetAt(START_OF_2015));
  return (count) => {
    const [seconds, fractions] = [secondDecoder.next(count), fractionDecoder.next(count)];
    const values = new IntegerColumn(count);
    for (let row = 0; row < count; row++) {
      const nanoseconds = Math.floor(int64At(fractions, row) / 8) * DROPPED_ZEROS[fractions[2 * row] & 7];
      let second = origin + int64At(seconds, row);
      if (Math.abs(nanoseconds) >= 1e9 || Math.abs(second) > 9.2e12) throw new Error('a timestamp is out of range');
      // Writers cut milliseconds toward zero, which before 1970 gives the next second.
      if (second < 0 && nanoseconds >= 1e6) second--;
      second += offsetAt(second);
      const day = Math.floor(second / SECONDS_IN_DAY);
      if (stripe.isHybridCalendar) second += (fromHybridCalendar(day) - day) * SECONDS_IN_DAY;
      values.set(row, addIntegers(multiplyIntegers(second, 1e6), Math.floor(nanoseconds / 1000)));
    }
    return values.finish();
  };
}
