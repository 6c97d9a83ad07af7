import { PlanisphereError } from '../errors.js';
import { cast, commonTypeOf, literalTypeBeside } from '../scalar/conversion.js';
import type { Scalar } from '../scalar/scalar.js';
import { asDecimalType, convertsImplicitly, isExactType, scaleOf, type TypeKind } from '../types/coercion.js';
import { type DataType, decimal, TEXT } from '../types/data-type.js';
import { typeName } from '../types/type-name.js';
import type { Value, ValueOfKind } from '../types/value.js';

/** A kind of type; `any` takes each argument as it is, and `same` casts all such arguments to their common type. */
export type Parameter = TypeKind | 'any' | 'same';

/** A kind of type, that of the `same` arguments, or a DECIMAL that follows from the arguments. */
export type Returns = Exclude<TypeKind, 'decimal'> | 'same' | ((args: readonly Scalar[]) => DataType);

export type ValueOf<Kind> = Kind extends TypeKind ? ValueOfKind[Kind] : Value;
export type ValuesOf<Parameters extends readonly Parameter[]> = {
  -readonly [Index in keyof Parameters]: ValueOf<Parameters[Index]>;
};

export interface Signature {
  readonly parameters: readonly Parameter[];
  readonly returns: Returns;
  /** The last parameter takes one argument or more. */
  readonly variadic?: boolean;
  /** It is chosen for an exact match, or else only when no other signature fits. */
  readonly lastResort?: boolean;
  /** Casts the arguments further, once they have the parameters' kinds. */
  readonly prepare?: (args: readonly Scalar[]) => readonly Scalar[];
}

/** What choosing a signature knows of an argument. `whole` is a DECIMAL without a fraction, `null` an untyped NULL. */
type ArgumentKind = DataType['kind'] | 'whole' | 'null';

const EXACT_KINDS: readonly Parameter[] = ['smallint', 'integer', 'bigint', 'decimal'];
const PREFERRED_KINDS: readonly Parameter[] = ['double', 'timestamptz'];

// PostgreSQL's order of preference, as costs: the fewest conversions, then conversions to preferred types, then the
// likeliest reading of literals. Narrowing to INTEGER is an addition, so that a count can be a length or a day.
const COST = {
  literalAsText: 1,
  literalAsNeighbour: 2,
  literalAsPreferred: 3,
  literal: 4,
  polymorphic: 50,
  toPreferred: 100,
  widening: 110,
  lastResort: 1000,
  narrowing: 2000,
};

function kindOfType(type: DataType): ArgumentKind {
  return type.kind === 'decimal' && scaleOf(type) === 0 ? 'whole' : type.kind;
}

function kindOfArgument(arg: Scalar): ArgumentKind {
  return arg.type.kind === 'unknown' && arg.kind === 'constant' && arg.literal === null ? 'null' : kindOfType(arg.type);
}

function literalCost(kind: ArgumentKind, parameter: TypeKind, neighbours: readonly ArgumentKind[]): number {
  if (parameter === 'text') return COST.literalAsText;
  if (neighbours.includes(parameter)) return COST.literalAsNeighbour;
  const isPreferred = kind === 'null' ? parameter === 'integer' : PREFERRED_KINDS.includes(parameter);
  return isPreferred ? COST.literalAsPreferred : COST.literal;
}

function argumentCost(kind: ArgumentKind, parameter: Parameter, neighbours: readonly ArgumentKind[]): number {
  const from = kind === 'whole' ? 'decimal' : kind;
  if (from === parameter) return 0;
  if (parameter === 'any' || parameter === 'same') return COST.polymorphic;
  if (from === 'null' || from === 'unknown') return literalCost(from, parameter, neighbours);
  if (convertsImplicitly(from, parameter)) {
    return PREFERRED_KINDS.includes(parameter) ? COST.toPreferred : COST.widening + EXACT_KINDS.indexOf(parameter);
  }
  return parameter === 'integer' && (kind === 'bigint' || kind === 'whole') ? COST.narrowing : Infinity;
}

function parameterAt({ parameters }: Signature, index: number): Parameter {
  return parameters[Math.min(index, parameters.length - 1)];
}

function signatureCost(signature: Signature, kinds: readonly ArgumentKind[]): number {
  const { parameters, variadic, lastResort } = signature;
  if (variadic ? kinds.length < parameters.length : kinds.length !== parameters.length) return Infinity;
  const cost = kinds.reduce((sum, kind, i) => sum + argumentCost(kind, parameterAt(signature, i), kinds), 0);
  return lastResort && cost >= COST.polymorphic ? cost + COST.lastResort : cost;
}

/** A signature as people read it, such as `substring(TEXT, INTEGER)` or `DATE + INTEGER`. */
function describeCall(name: string, types: readonly string[]): string {
  if (/^\w/.test(name)) return `${name}(${types.join(', ')})`;
  return types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `);
}

export function describeParameter(parameter: Parameter | Returns): string {
  if (typeof parameter === 'function') return 'DECIMAL';
  return parameter === 'same' ? 'T' : parameter.toUpperCase();
}

export function describeSignature(name: string, { parameters, variadic }: Signature): string {
  return describeCall(name, [...parameters.map(describeParameter), ...(variadic ? ['...'] : [])]);
}

interface Overloaded<Overload> {
  readonly name: string;
  readonly overloads: readonly Overload[];
}

function noSignature({ name, overloads }: Overloaded<Signature>, types: readonly DataType[]): PlanisphereError {
  const known = overloads.map((overload) => describeSignature(name, overload)).join(', ');
  return new PlanisphereError(
    'TYPE_MISMATCH',
    `${describeCall(name, types.map(typeName))} does not exist. Add a cast to reach one of: ${known}`,
  );
}

function cheapest<Overload extends Signature>(
  overloads: readonly Overload[],
  kinds: readonly ArgumentKind[],
): Overload | undefined {
  let best: Overload | undefined;
  let bestCost = Infinity;
  for (let i = 0; i < overloads.length && bestCost > 0; i++) {
    const cost = signatureCost(overloads[i], kinds);
    if (cost < bestCost) {
      best = overloads[i];
      bestCost = cost;
    }
  }
  return best;
}

/** The overload that runs a call whose arguments are already cast. */
export function overloadOfTypes<Overload extends Signature>(
  definition: Overloaded<Overload>,
  types: readonly DataType[],
): Overload {
  const overload = cheapest(definition.overloads, types.map(kindOfType));
  if (overload === undefined) throw noSignature(definition, types);
  return overload;
}

const NARROWEST_DECIMAL = decimal(1, 0);

function castToKind(arg: Scalar, kind: TypeKind | 'any'): Scalar {
  if (kind === 'any') return arg.type.kind === 'unknown' ? cast(arg, TEXT) : arg;
  if (arg.type.kind === kind) return arg;
  if (kind !== 'decimal') return cast(arg, { kind });
  return cast(arg, isExactType(arg.type) ? asDecimalType(arg.type) : literalTypeBeside(arg, NARROWEST_DECIMAL));
}

function castArguments(name: string, signature: Signature, args: readonly Scalar[]): readonly Scalar[] {
  let common: DataType | undefined;
  const converted = args.map((arg, i) => {
    const parameter = parameterAt(signature, i);
    if (parameter !== 'same') return castToKind(arg, parameter);
    common ??= commonTypeOf(
      args.filter((_, j) => parameterAt(signature, j) === 'same'),
      name,
    );
    return cast(arg, common);
  });
  return signature.prepare?.(converted) ?? converted;
}

/** The overload that fits best, with the arguments cast for it. */
export function chooseOverload<Overload extends Signature>(
  definition: Overloaded<Overload>,
  args: readonly Scalar[],
): { readonly overload: Overload; readonly args: readonly Scalar[] } {
  const overload = cheapest(definition.overloads, args.map(kindOfArgument));
  if (overload === undefined)
    throw noSignature(
      definition,
      args.map((arg) => arg.type),
    );
  return { overload, args: castArguments(definition.name, overload, args) };
}

export function resultType({ parameters, returns }: Signature, args: readonly Scalar[]): DataType {
  if (typeof returns === 'function') return returns(args);
  return returns === 'same' ? args[parameters.indexOf('same')].type : { kind: returns };
}
