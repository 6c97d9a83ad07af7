import { PlanisphereError } from '../errors.js';
import { cast, literalTypeBeside } from '../scalar/conversion.js';
import type { Call, CallTraits, Scalar } from '../scalar/scalar.js';
import { canCast, comparesDirectly, isExactType, sameType } from '../types/coercion.js';
import type { DataType } from '../types/data-type.js';
import { typeName } from '../types/type-name.js';

/** One signature of a function that only the caller's engine can run. */
export interface DeclaredFunction {
  readonly name: string;
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  readonly traits: CallTraits;
}

/** An exact match is best; then a literal as text, a number that stays exact, and any other implicit cast. */
function conversionCost(from: DataType, to: DataType): number {
  if (!canCast(from, to, 'implicit')) return Infinity;
  if (from.kind === to.kind) return 0;
  if (from.kind === 'unknown') return to.kind === 'text' ? 1 : 4;
  return comparesDirectly(from, to) ? 2 : isExactType(to) ? 3 : 4;
}

function costOf({ parameters }: DeclaredFunction, args: readonly Scalar[]): number {
  if (parameters.length !== args.length) return Infinity;
  return args.reduce((sum, { type }, index) => sum + conversionCost(type, parameters[index]), 0);
}

/** As in PostgreSQL, a parameter's length, precision and scale do not cut its argument. */
function passedAs(arg: Scalar, parameter: DataType): Scalar {
  if (arg.type.kind === parameter.kind) return arg;
  return cast(arg, arg.type.kind === 'unknown' ? literalTypeBeside(arg, parameter) : parameter);
}

export function sameParameters(a: DeclaredFunction, b: DeclaredFunction): boolean {
  return (
    a.parameters.length === b.parameters.length && a.parameters.every((type, i) => sameType(type, b.parameters[i]))
  );
}

/** The call of the signature that fits best, or of the first among those that fit equally. */
export function resolveDeclared(signatures: readonly DeclaredFunction[], args: readonly Scalar[]): Call {
  const best = signatures.reduce((a, b) => (costOf(b, args) < costOf(a, args) ? b : a));
  const { name, parameters, returns, traits } = best;
  if (costOf(best, args) === Infinity) {
    const describe = (types: readonly DataType[]): string => `${name}(${types.map(typeName).join(', ')})`;
    const known = signatures.map((signature) => describe(signature.parameters)).join(', ');
    const given = describe(args.map(({ type }) => type));
    throw new PlanisphereError('TYPE_MISMATCH', `${given} does not exist. Add a cast to reach one of: ${known}`);
  }
  const passed = args.map((arg, index) => passedAs(arg, parameters[index]));
  return { kind: 'call', name, args: passed, type: returns, declared: traits };
}
