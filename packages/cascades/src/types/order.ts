import type { DataType } from './data-type.js';
import { intervalLength } from './interval.js';
import type { Integer, Interval, Operation, Value } from './value.js';

function compareDirectly<Ordered extends Integer | string | boolean>(a: Ordered, b: Ordered): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** NaN equals itself and is larger than any number; -0 equals 0. */
function compareFloats(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : a === b ? 0 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** UTF-8 sorts as code points do, which puts surrogates after every other UTF-16 unit. */
function utf8Rank(unit: number): number {
  return (unit & 0xf800) === 0xd800 ? unit + 0x10000 : unit;
}

function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const difference = utf8Rank(a.charCodeAt(i)) - utf8Rank(b.charCodeAt(i));
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}

function compareIntervals(a: Interval, b: Interval): number {
  return compareDirectly(intervalLength(a), intervalLength(b));
}

/** A function that orders the type's values, NULL aside: negative, zero or positive, as `sort` wants. */
export function comparatorFor(type: DataType): Operation<number> {
  switch (type.kind) {
    case 'real':
    case 'double':
      return compareFloats;
    case 'text':
    case 'unknown':
      return compareText;
    case 'interval':
      return compareIntervals;
    default:
      return compareDirectly;
  }
}

/** A function that gives values the same `Map` key exactly when they compare equal. */
export function equalityKeyFor(type: DataType): (value: Value) => Value {
  if (type.kind !== 'interval') return (value) => value;
  return (value) => (typeof value === 'object' && value !== null ? intervalLength(value) : value);
}
