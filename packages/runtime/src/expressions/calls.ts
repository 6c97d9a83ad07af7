import { type Call, type Cast, constantValue, isStrict, type Scalar, type Value } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { anyNull, fromValue, nullableValue, type Operand, presentValue, unless } from '../codegen/operand.js';

export function valueIfConstant(scalar: Scalar | undefined): Value | undefined {
  return scalar?.kind === 'constant' ? constantValue(scalar) : undefined;
}

/** Names the function that `cascades` defines for a call or a cast. */
export function definitionOf(kernel: KernelBuilder, scalar: Call | Cast): string {
  if (scalar.kind === 'cast') return kernel.bind('cast', { kind: 'cast', from: scalar.operand.type, to: scalar.type });
  const { name, args, type } = scalar;
  return kernel.bind('call', { kind: 'call', name, argumentTypes: args.map((argument) => argument.type), type });
}

/** Runs a call or a cast through its definition, on JavaScript values. */
export function emitDefinition(kernel: KernelBuilder, scalar: Call | Cast, operands: readonly Operand[]): Operand {
  const types = scalar.kind === 'cast' ? [scalar.operand.type] : scalar.args.map((argument) => argument.type);
  const strict = scalar.kind === 'cast' || isStrict(scalar);
  const result = kernel.variable('result', 'null');
  kernel.when(strict ? unless(anyNull(kernel, operands)) : undefined, () => {
    const values = operands.map((operand, index) =>
      (strict ? presentValue : nullableValue)(kernel, operand, types[index]),
    );
    kernel.line(`${result} = ${definitionOf(kernel, scalar)}(${values.join(', ')});`);
  });
  return fromValue(kernel, result, scalar.type);
}
