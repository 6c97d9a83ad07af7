import {
  type Call,
  type Cast,
  type Constant,
  constantValue,
  PlanisphereError,
  type Scalar,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { flag, type Operand, placeholder } from '../codegen/operand.js';
import { formOfValues } from '../values/lanes.js';
import { emitArithmetic, emitNumericCast } from './arithmetic.js';
import { emitDefinition } from './calls.js';
import { emitCase, emitCoalesce, emitComparison, emitInList, emitJunction } from './conditions.js';
import { emitTimestampFunction } from './dates.js';
import { restate } from './restate.js';
import { emitRounding, emitRoundingCast } from './rounding.js';
import type { Emit, Scope } from './scope.js';
import { emitLookup, lookUpOperand, tabulate } from './tabulate.js';
import { emitTextCast } from './text-casts.js';
import { emitTextFunction } from './text-functions.js';

function emitConstant(kernel: KernelBuilder, constant: Constant): Operand {
  const value = constantValue(constant);
  const form = formOfValues([value], constant.type);
  if (value === null) return { form, code: `(${placeholder(form)})`, isNull: '1' };
  switch (form.kind) {
    case 'code':
      return { form, code: '0' };
    case 'integer':
    case 'float':
      return { form, code: kernel.number('constant', Number(value), form.kind === 'integer' ? form.lane : 'float64') };
    default:
      return { form, code: kernel.value('constant', value) };
  }
}

/** A column has been tried already, and what is made of one plain text is best left to the text emitters. */
function mayHaveFewValues(scope: Scope, scalar: Scalar): boolean {
  if (scalar.kind !== 'call' || scalar.type.kind !== 'text') return scalar.kind !== 'column';
  return !scalar.args.some((part) => part.kind === 'column' && scope.layoutOf(part).form.kind === 'text');
}

/** A function of one computed argument is looked up if that turns out to have few values, as a column's would be. */
function lookUpCall(scope: Scope, call: Call, emit: Emit): Operand | undefined {
  const [varying, ...others] = call.args.filter(({ kind }) => kind !== 'constant');
  if (!varying || others.length > 0 || !mayHaveFewValues(scope, varying)) return undefined;
  return lookUpOperand(scope, emit(varying), varying.type, (column) => ({
    ...call,
    args: call.args.map((argument) => (argument === varying ? column : argument)),
  }));
}

function emitCall(scope: Scope, call: Call, emitAnew: Emit): Operand {
  const { kernel } = scope;
  const restated = restate(call);
  if (restated) return emitAnew(restated);
  // An emitter may give up after it has emitted an argument.
  const emitted = new Map<Scalar, Operand>();
  const emit: Emit = (scalar) => {
    const operand = emitted.get(scalar) ?? emitAnew(scalar);
    emitted.set(scalar, operand);
    return operand;
  };
  const special =
    lookUpCall(scope, call, emit) ?? emitTextFunction(scope, call, emit) ?? emitTimestampFunction(scope, call, emit);
  if (special) return special;
  const operands = call.args.map(emit);
  return (
    emitArithmetic(kernel, call, operands) ??
    emitRounding(kernel, call, operands) ??
    emitDefinition(kernel, call, operands)
  );
}

function emitCast(scope: Scope, cast: Cast, operand: Operand): Operand {
  const { kernel } = scope;
  const isComputed = cast.operand.kind !== 'column';
  return (
    (isComputed && lookUpOperand(scope, operand, cast.operand.type, (column) => ({ ...cast, operand: column }))) ||
    (emitTextCast(kernel, cast, operand) ??
      emitNumericCast(kernel, cast, operand) ??
      emitRoundingCast(kernel, cast, operand) ??
      emitDefinition(kernel, cast, [operand]))
  );
}

/** Emits the code that computes a scalar for the current row. */
export function emitScalar(scope: Scope, scalar: Scalar): Operand {
  const { kernel } = scope;
  if (scalar.kind === 'column') return scope.read(scalar);
  if (scalar.kind === 'constant') return emitConstant(kernel, scalar);
  const tabulation = tabulate(scalar, (column) => scope.layoutOf(column), scope.rowCount);
  if (tabulation) return emitLookup(kernel, scalar, tabulation, scope.read(tabulation.column));
  const emit: Emit = (operand) => emitScalar(scope, operand);
  switch (scalar.kind) {
    case 'call':
      return emitCall(scope, scalar, emit);
    case 'cast':
      return emitCast(scope, scalar, emit(scalar.operand));
    case 'comparison':
      return emitComparison(kernel, scalar, emit);
    case 'and':
    case 'or':
      return emitJunction(kernel, scalar, emit);
    case 'not': {
      const { code, isNull } = emit(scalar.operand);
      return flag(kernel.constant('holds', `${code} ^ 1`), isNull);
    }
    case 'isNull':
      return flag(emit(scalar.operand).isNull ?? '0');
    case 'in':
      return emitInList(kernel, scalar, emit);
    case 'case':
      return emitCase(kernel, scalar, emit);
    case 'coalesce':
      return emitCoalesce(kernel, scalar, emit);
    case 'subquery':
      throw new PlanisphereError('INTERNAL', 'A subquery reached the runtime');
  }
}
