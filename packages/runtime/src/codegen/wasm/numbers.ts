import {
  type Code,
  COMPARISONS,
  ELSE,
  END,
  F64,
  FLOAT64,
  float64,
  I32,
  I64,
  IF,
  INT32,
  int32,
  INT64,
  LOCAL_GET,
  LOCAL_TEE,
  SELECT,
  Untranslatable,
} from './binary.js';

/* JavaScript's arithmetic, in the narrowest WebAssembly type that gives the same result. Booleans are 0 and 1. */

/** In order of width. A `long` is a sum or difference of 32-bit integers that no `| 0` has wrapped. */
export const [INT, LONG, DOUBLE] = [0, 1, 2];
export const WASM_TYPES = [INT32, INT64, FLOAT64];

export interface Value {
  readonly type: number;
  readonly code: Code;
  /** A quicker way to `value | 0`. */
  readonly wrapped?: Code;
  /** A constant or a variable, which may be read twice, or needlessly. */
  readonly isPlain?: boolean;
  readonly constant?: number;
  /** The operands of a sum of integers. */
  readonly terms?: readonly [Value, Value];
}

export const integer = (code: Code): Value => ({ type: INT, code });
export const double = (code: Code): Value => ({ type: DOUBLE, code });

export function literal(constant: number): Value {
  const value = Object.is(constant | 0, constant) ? integer(int32(constant)) : double(float64(constant));
  return { ...value, wrapped: int32(constant), constant, isPlain: true };
}

/** The local after the parameters, which holds a double for a moment. */
const SPARE_DOUBLE = 2;
/** Added to an integer within 2^51, it leaves that integer's low bits as the double's. */
const LOW_BITS = 1.5 * 2 ** 52;
/** V8's own conversions branch, and are several times slower. */
const DOUBLE_TO_LOW_BITS: Code = [
  [F64.trunc, LOCAL_TEE, SPARE_DOUBLE],
  [LOCAL_GET, SPARE_DOUBLE, float64(2 ** -32), F64.mul, F64.trunc, float64(2 ** 32), F64.mul, F64.sub],
  [float64(LOW_BITS), F64.add, I64.fromBits],
];

/** `value | 0`. */
export function wrap({ type, code, wrapped }: Value): Code {
  return type === INT ? code : (wrapped ?? [code, type === DOUBLE ? DOUBLE_TO_LOW_BITS : [], I32.wrap]);
}

/** The same number in a type that is at least as wide. */
export function widen({ type, code, constant }: Value, to: number): Code {
  if (type === to) return code;
  if (to === LONG) return [code, I64.extendSigned];
  return constant === undefined ? [code, type === INT ? F64.fromInt32 : F64.fromInt64] : float64(constant);
}

export function truthy({ type, code }: Value): Code {
  if (type === INT) return code;
  return type === LONG ? [code, I64.eqz, I32.eqz] : [code, F64.abs, float64(0), COMPARISONS['>'][DOUBLE]];
}

/** Gives a value that can be read twice, and the code that must run first. */
export type Hold = (value: Value) => readonly [Code, Value];

export function choose(test: Value, yes: Value, no: Value, hold: Hold): Value {
  const type = Math.max(yes.type, no.type);
  const [first, second] = [widen(yes, type), widen(no, type)];
  if (!yes.isPlain || !no.isPlain)
    return { type, code: [truthy(test), IF, WASM_TYPES[type], first, ELSE, second, END] };
  const [prepare, held] = hold(test);
  return { type, code: [prepare, first, second, truthy(held), SELECT] };
}

const BITWISE: Record<string, number | undefined> = {
  '&': I32.and,
  '|': I32.or,
  '^': I32.xor,
  '<<': I32.shl,
  '>>': I32.shrSigned,
};
const inDoubles = (left: Value, right: Value, instruction: number): Value =>
  double([widen(left, DOUBLE), widen(right, DOUBLE), instruction]);
const isComparison = (operator: string): operator is keyof typeof COMPARISONS => operator in COMPARISONS;

function sum(adds: boolean, left: Value, right: Value): Value {
  if (left.type === DOUBLE || right.type === DOUBLE) return inDoubles(left, right, adds ? F64.add : F64.sub);
  return {
    type: LONG,
    code: [widen(left, LONG), widen(right, LONG), adds ? I64.add : I64.sub],
    wrapped: [wrap(left), wrap(right), adds ? I32.add : I32.sub],
    terms: adds ? [left, right] : undefined,
  };
}

/** WebAssembly has a remainder only of integers, and traps where JavaScript's, wrapped, is 0. */
function remainder(left: Value, right: Value, hold: Hold): Value {
  if (left.type !== INT || right.type !== INT) throw new Untranslatable();
  const [prepare, divisor] = hold(right);
  return {
    type: DOUBLE,
    code: null,
    wrapped: [left.code, prepare, divisor.code, int32(1), divisor.code, SELECT, I32.rem],
  };
}

export function binary(operator: string, left: Value, right: Value, hold: Hold): Value {
  if (isComparison(operator)) {
    const type = Math.max(left.type, right.type);
    return integer([widen(left, type), widen(right, type), COMPARISONS[operator][type]]);
  }
  if (operator === '|' && right.constant === 0) return { type: INT, code: wrap(left), terms: left.terms };
  const bitwise = BITWISE[operator];
  if (bitwise) return integer([wrap(left), wrap(right), bitwise]);
  switch (operator) {
    case '+':
    case '-':
      return sum(operator === '+', left, right);
    case '*':
      return inDoubles(left, right, F64.mul);
    case '/':
      return inDoubles(left, right, F64.div);
    case '%':
      return remainder(left, right, hold);
    case '**':
      if (left.constant === undefined || right.constant === undefined) throw new Untranslatable();
      return literal(left.constant ** right.constant);
    case '>>>': {
      const wrapped = [wrap(left), wrap(right), I32.shrUnsigned];
      return (right.constant ?? 0) & 31
        ? integer(wrapped)
        : { type: LONG, code: [wrapped, I64.extendUnsigned], wrapped };
    }
    case '&&':
    case '||': {
      const [prepare, first] = hold(left);
      const { type, code } = operator === '&&' ? choose(first, right, first, hold) : choose(first, first, right, hold);
      return { type, code: [prepare, code] };
    }
    default:
      throw new Untranslatable();
  }
}

export function unary(operator: string, operand: Value): Value {
  switch (operator) {
    case '-':
      return operand.constant === undefined ? double([widen(operand, DOUBLE), F64.neg]) : literal(-operand.constant);
    case '~':
      return integer([wrap(operand), int32(-1), I32.xor]);
    case '!':
      return integer([truthy(operand), I32.eqz]);
    default:
      throw new Untranslatable();
  }
}

export function mathCall(name: string, operands: readonly Value[], hold: Hold): Value {
  const [first, second] = operands;
  if (operands.length === 1 && (name === 'abs' || name === 'sqrt')) return double([widen(first, DOUBLE), F64[name]]);
  if (operands.length === 1 && (name === 'floor' || name === 'ceil' || name === 'trunc'))
    return first.type === DOUBLE ? double([first.code, F64[name]]) : first;
  if (operands.length !== 2) throw new Untranslatable();
  if (name === 'imul') return integer([wrap(first), wrap(second), I32.mul]);
  if (name !== 'min' && name !== 'max') throw new Untranslatable();
  if (first.type === DOUBLE || second.type === DOUBLE) return inDoubles(first, second, F64[name]);
  const [[prepareLeft, left], [prepareRight, right]] = operands.map(hold);
  const { type, code } = choose(binary(name === 'min' ? '<' : '>', left, right, hold), left, right, hold);
  return { type, code: [prepareLeft, prepareRight, code] };
}
