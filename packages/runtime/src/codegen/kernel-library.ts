import {
  addIntegers,
  comparatorFor,
  type Integer,
  INTERVAL,
  outOfRange,
  PlanisphereError,
  TEXT,
} from '@planisphere/cascades';
import { F64, I32 } from '../simd/heap.js';
import * as hash from '../values/hash.js';
import { firstUnseen } from '../operators/join/seen-rows.js';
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

/** Where `splitWide` and `addToWide` leave their three results. */
const PARTS = new Float64Array(3);

function splitWide(value: Integer): void {
  writeWide(PARTS, 0, value);
}

function addToWide(low: number, middle: number, high: number, value: Integer): void {
  splitWide(addIntegers(readWide(low, middle, high), value));
}

function tooManyRows(): PlanisphereError {
  return new PlanisphereError(
    'CARDINALITY_VIOLATION',
    'More than one row returned by a subquery used as an expression',
  );
}

/** The names that generated code may use, beside its bound values. */
export const KERNEL_LIBRARY = {
  firstUnseen,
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
  outOfRange,
  tooManyRows,
  compareStrings: comparatorFor(TEXT),
  compareIntervals: comparatorFor(INTERVAL),
};
