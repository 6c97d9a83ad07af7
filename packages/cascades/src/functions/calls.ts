import { PlanisphereError } from '../errors.js';
import { constant } from '../scalar/constant.js';
import type { Call, Scalar } from '../scalar/scalar.js';
import { containsScalar, mapOperands } from '../scalar/traversal.js';
import { castMayFail } from '../types/cast.js';
import type { DataType } from '../types/data-type.js';
import type { Integer, Operation } from '../types/value.js';
import type { Caller, ScalarFunction } from './definition.js';
import { definitionOf } from './registry.js';
import { chooseOverload, overloadOfTypes, resultType } from './signature.js';

/** How to run a call. When it is `strict`, a NULL argument gives NULL and `run` must not see one. */
export interface CallImplementation {
  readonly strict: boolean;
  readonly run: Operation;
}

function scalarFunction(name: string): ScalarFunction {
  const definition = definitionOf(name);
  if (definition.kind === 'aggregate')
    throw new PlanisphereError('INVALID_QUERY', `the aggregate ${name} is not allowed here`);
  if (definition.kind === 'window')
    throw new PlanisphereError('INVALID_QUERY', `the window function ${name} needs an OVER clause`);
  return definition;
}

/** Nothing is known of a declared function's errors or time, so it may fail and may run away. */
function behaviourOf({
  name,
  declared,
}: Call): Pick<ScalarFunction, 'seesNulls' | 'volatility' | 'mayFail' | 'mayRunAway'> {
  if (!declared) return scalarFunction(name);
  const behaviour = { seesNulls: !declared.strict, mayFail: true, mayRunAway: true };
  return declared.volatility === 'volatile' ? { ...behaviour, volatility: 'volatile' } : behaviour;
}

export const callByName: Caller = (name, ...args) => resolveCall(name, args);

function applyFunction(definition: ScalarFunction, given: readonly Scalar[]): Scalar {
  const { overload, args } = chooseOverload(definition, given);
  return (
    overload.expand?.(args, callByName) ?? {
      kind: 'call',
      name: definition.name,
      args,
      type: resultType(overload, args),
    }
  );
}

/**
 * The scalar for a call of a function or operator, with the overload chosen and the arguments cast.
 * Given the statement's time in microseconds, functions of the clock become constants.
 */
export function resolveCall(name: string, args: readonly Scalar[], now?: Integer): Scalar {
  const definition = scalarFunction(name);
  const scalar = applyFunction(definition, args);
  return now !== undefined && definition.volatility === 'stable' ? pinClock(scalar, now) : scalar;
}

/** Replaces each reading of the clock by the statement's time in microseconds. */
export function pinClock(scalar: Scalar, now: Integer): Scalar {
  if (scalar.kind === 'call' && scalar.name === 'now') return constant(now, scalar.type);
  return mapOperands(scalar, (operand) => pinClock(operand, now));
}

/** The implementation of a resolved call. It may keep a cache, so ask once for each place that calls. */
export function implementCall(name: string, argTypes: readonly DataType[], type: DataType): CallImplementation {
  const definition = scalarFunction(name);
  const { implement } = overloadOfTypes(definition, argTypes);
  if (implement === undefined) throw new PlanisphereError('INTERNAL', `the call of ${name} was not resolved`);
  return { strict: !definition.seesNulls, run: implement(argTypes, type) };
}

/** Whether the call is NULL whenever one of its arguments is. */
export function isStrict(call: Call): boolean {
  return !behaviourOf(call).seesNulls;
}

function variesItself(scalar: Scalar): boolean {
  return scalar.kind === 'call' && behaviourOf(scalar).volatility !== undefined;
}

/** Whether two evaluations on the same row may differ. It does not look into a subquery's plan. */
export function isVolatile(scalar: Scalar): boolean {
  return containsScalar(scalar, variesItself);
}

function holdsFor(call: Call, trait: ScalarFunction['mayFail'] = false): boolean {
  return typeof trait === 'function' ? trait(call) : trait;
}

/** Whether the scalar can raise an error even if its operands do not. */
export function failsItself(scalar: Scalar): boolean {
  if (scalar.kind === 'cast') return castMayFail(scalar.operand.type, scalar.type);
  if (scalar.kind !== 'call') return scalar.kind === 'subquery';
  return holdsFor(scalar, behaviourOf(scalar).mayFail);
}

/** Whether some row makes the scalar raise an error, overflow included. */
export function mayFail(scalar: Scalar): boolean {
  return containsScalar(scalar, failsItself);
}

/** Whether the scalar calls a function whose time nothing bounds, so that it must run where it can be stopped. */
export function mayRunAway(scalar: Scalar): boolean {
  return containsScalar(scalar, (part) => part.kind === 'call' && holdsFor(part, behaviourOf(part).mayRunAway));
}
