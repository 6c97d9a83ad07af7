import { type Call, type Constant, constantValue, PlanisphereError, type Scalar } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { flag, type Operand, placeholder } from '../codegen/operand.js';
import { formOfValues } from '../values/lanes.js';
import { emitArithmetic, emitNumericCast } from './arithmetic.js';
import { emitDefinition } from './calls.js';
import { emitCase, emitCoalesce, emitComparison, emitInList, emitJunction } from './conditions.js';
import type { Emit, Scope } from './scope.js';
import { emitLookup, tabulate } from './tabulate.js';
import { emitTextCast, emitTextFunction } from './text-functions.js';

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

function emitCall(scope: Scope, call: Call, emit: Emit): Operand {
  const text = emitTextFunction(scope, call, emit);
  if (text) return text;
  const operands = call.args.map(emit);
  return emitArithmetic(scope.kernel, call, operands) ?? emitDefinition(scope.kernel, call, operands);
}

/** Emits the code that computes a scalar for the current row. */
export function emitScalar(scope: Scope, scalar: Scalar): Operand {
  const { kernel } = scope;
  if (scalar.kind === 'column') return scope.read(scalar);
  if (scalar.kind === 'constant') return emitConstant(kernel, scalar);
  const tabulation = tabulate(scalar, (column) => scope.layoutOf(column), scope.rowCount);
  if (tabulation) return emitLookup(scope, scalar, tabulation);
  const emit: Emit = (operand) => emitScalar(scope, operand);
  switch (scalar.kind) {
    case 'call':
      return emitCall(scope, scalar, emit);
    case 'cast': {
      const operand = emit(scalar.operand);
      return (
        emitTextCast(kernel, scalar, operand) ??
        emitNumericCast(kernel, scalar, operand) ??
        emitDefinition(kernel, scalar, [operand])
      );
    }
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
