import {
  addIntegers,
  comparatorFor,
  type DataType,
  type Integer,
  integerRange,
  INTERVAL,
  outOfRange,
  PlanisphereError,
  TEXT,
} from '@planisphere/cascades';
import { F64, I32, PARTS, perHeap } from '../simd/heap.js';
import { countBits } from '../values/bits.js';
import * as hash from '../values/hash.js';
import { rankOf } from '../operators/join/key-places.js';
import { firstUnseen, SKIP_MARK } from '../operators/join/seen-rows.js';
import { matchLike } from '../values/like.js';
import * as numberText from '../values/number-text.js';
import { matchTable } from '../values/regex.js';
import {
  bytesOfCharacters,
  compareTexts,
  countCharacters,
  equalTexts,
  moveText,
  readText,
  textWord,
} from '../values/text.js';
import * as textTransforms from '../values/text-transforms.js';
import { readWide, writeWide } from '../values/wide.js';

function splitWide(value: Integer): void {
  writeWide(PARTS, 0, value);
}

function addToWide(...parts: number[]): void {
  splitWide(addIntegers(readWide(parts[0], parts[1], parts[2]), readWide(parts[3], parts[4], parts[5])));
}

/** A function that leaves a sum's parts as `splitWide` would, unless the type cannot hold it. */
export function wideResult(type: DataType): (low: number, middle: number, high: number) => void {
  const [least, greatest] = integerRange(type);
  return (low, middle, high) => {
    const value = readWide(low, middle, high);
    if (value < least || value > greatest) throw outOfRange(type);
    splitWide(value);
  };
}

function tooManyRows(): PlanisphereError {
  return new PlanisphereError(
    'CARDINALITY_VIOLATION',
    'More than one row returned by a subquery used as an expression',
  );
}

/** The names that generated code may use, beside its bound values. */
export const kernelLibrary: () => object = perHeap(() => ({
  firstUnseen,
  SKIP_MARK,
  countBits,
  rankOf,
  I32,
  F64,
  PARTS,
  ...hash,
  ...numberText,
  ...textTransforms,
  readWide,
  splitWide,
  addToWide,
  readText,
  moveText,
  compareTexts,
  equalTexts,
  textWord,
  countCharacters,
  bytesOfCharacters,
  matchLike,
  matchTable,
  tooManyRows,
  compareStrings: comparatorFor(TEXT),
  compareIntervals: comparatorFor(INTERVAL),
}));

/** These work on numbers alone and give a 32-bit integer, so their own source is translated with a kernel's. */
const INLINED = { hashInt32: hash.hashInt32, hashExact: hash.hashExact, firstUnseen, rankOf };

/** By the name that kernels use, and by the one that a bundler may have given them. */
export const INLINED_FUNCTIONS = new Map<string, unknown>([
  ...Object.values(INLINED).map((inlined) => [inlined.name, inlined] as const),
  ...Object.entries(INLINED),
]);

/** These take numbers, and are called so seldom that a translated kernel may step out to them. */
export const RARE_FUNCTIONS: readonly (readonly [string, unknown])[] = Object.entries({ addToWide });
