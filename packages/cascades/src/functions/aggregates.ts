import type { IdSource } from '../algebra/id-source.js';
import { PlanisphereError } from '../errors.js';
import { compileScalar } from '../scalar/compile.js';
import { constant } from '../scalar/constant.js';
import { cast } from '../scalar/conversion.js';
import type { AggregateCall, Column, Constant, Scalar } from '../scalar/scalar.js';
import { BOOLEAN, type DataType } from '../types/data-type.js';
import type { Value } from '../types/value.js';
import { callByName } from './calls.js';
import type {
  AccumulatedOverload,
  Accumulator,
  AggregateFunction,
  Caller,
  ComposedOverload,
  Ranking,
} from './definition.js';
import { definitionOf, DEFINITIONS } from './registry.js';
import { chooseOverload, overloadOfTypes, resultType, type Signature } from './signature.js';

/** An aggregate or window function under its own name, with its arguments cast. */
export interface ResolvedCall {
  readonly name: string;
  readonly args: readonly Scalar[];
  readonly type: DataType;
}

/** The sort key of `WITHIN GROUP (ORDER BY ...)`. */
export interface WithinGroup {
  readonly value: Scalar;
  readonly descending: boolean;
}

/** An aggregate in two phases: `finals` read the columns of `partials`, and `result` reads those of `finals`. */
export interface SplitAggregate {
  readonly partials: AggregateCall[];
  readonly finals: AggregateCall[];
  readonly result: Scalar;
}

/** What a name in lower case stands for, if anything. */
export function functionKind(name: string): 'scalar' | 'aggregate' | 'window' | undefined {
  const definition = DEFINITIONS.get(name);
  return definition && (definition.kind ?? 'scalar');
}

function aggregateFunction(name: string): AggregateFunction {
  const definition = definitionOf(name);
  if (definition.kind !== 'aggregate')
    throw new PlanisphereError('INVALID_QUERY', `${name} is not an aggregate function`);
  return definition;
}

function resolve(
  definition: { name: string; overloads: readonly Signature[] },
  given: readonly Scalar[],
): ResolvedCall {
  const { overload, args } = chooseOverload(definition, given);
  return { name: definition.name, args, type: resultType(overload, args) };
}

/** Chooses an aggregate's overload. WITHIN GROUP turns into arguments, so the rows may then come in any order. */
export function resolveAggregate(name: string, args: readonly Scalar[], withinGroup?: WithinGroup): ResolvedCall {
  const definition = aggregateFunction(name);
  if (Boolean(definition.withinGroup) !== Boolean(withinGroup)) {
    throw new PlanisphereError(
      'INVALID_QUERY',
      `${name} ${withinGroup ? 'does not take' : 'needs'} WITHIN GROUP (ORDER BY ...)`,
    );
  }
  return resolve(
    definition,
    withinGroup ? [...args, withinGroup.value, constant(withinGroup.descending, BOOLEAN)] : args,
  );
}

/** Chooses the overload of a window function, or of an aggregate used as one. */
export function resolveWindowFunction(name: string, args: readonly Scalar[]): ResolvedCall {
  const definition = definitionOf(name);
  if (definition.kind === 'window') return resolve(definition, args);
  if (definition.kind === 'aggregate') return resolveAggregate(name, args);
  throw new PlanisphereError(
    'INVALID_QUERY',
    `${name} is neither a window function nor an aggregate, so it does not take OVER`,
  );
}

function typesOf(args: readonly Scalar[]): DataType[] {
  return args.map((arg) => arg.type);
}

function slot(id: number, type: DataType): Column {
  return { kind: 'column', id, name: '', type };
}

function compileOnSlots(scalar: Scalar): (row: readonly Value[]) => Value {
  return compileScalar(scalar, (column) => column.id);
}

function composedAccumulators({ compose }: ComposedOverload, argTypes: readonly DataType[]): () => Accumulator {
  const parts: { create: () => Accumulator; args: ReturnType<typeof compileOnSlots>[] }[] = [];
  const addPart: Caller = (name, ...given) => {
    const { args, type } = resolveAggregate(name, given);
    parts.push({ create: implementAggregate(name, typesOf(args), type), args: args.map(compileOnSlots) });
    return slot(parts.length - 1, type);
  };
  const finish = compileOnSlots(
    compose(
      argTypes.map((type, i) => slot(i, type)),
      addPart,
      callByName,
    ),
  );
  return () => {
    const states = parts.map(({ create }) => create());
    return {
      add: (...values) => states.forEach((state, i) => state.add(...parts[i].args.map((arg) => arg(values)))),
      result: () => finish(states.map((state) => state.result())),
    };
  };
}

/** A maker of one accumulator for each group. An accumulator takes every row's arguments, NULLs too. */
export function implementAggregate(name: string, argTypes: readonly DataType[], type: DataType): () => Accumulator {
  const definition = aggregateFunction(name);
  const overload = overloadOfTypes(definition, argTypes);
  if (overload.compose) return composedAccumulators(overload, argTypes);
  const create = overload.accumulate(argTypes, type);
  return () => {
    const { add, result } = create();
    return {
      add: (...values) => {
        if (definition.seesLaterNulls ? values[0] !== null : !values.includes(null)) add(...values);
      },
      result,
    };
  };
}

/** The aggregate's value when it has no rows. */
export function emptyValue({ name, args, column }: AggregateCall): Constant {
  return constant(implementAggregate(name, typesOf(args), column.type)().result(), column.type);
}

/** The aggregate as two phases that give the same result for any division of the rows, if there are such. */
export function splitAggregate(call: AggregateCall, ids: IdSource): SplitAggregate | undefined {
  if (call.orderBy?.length || (call.distinct && !aggregateFunction(call.name).ignoresRepeats)) return undefined;
  const partials: AggregateCall[] = [];
  const finals: AggregateCall[] = [];
  let isSplittable = true;
  const phase = ({ name, args, type }: ResolvedCall): AggregateCall => ({
    column: ids.column(name, type),
    name,
    args,
    distinct: false,
  });
  const split = (whole: ResolvedCall): Scalar => {
    const overload = overloadOfTypes(aggregateFunction(whole.name), typesOf(whole.args));
    if (overload.compose)
      return overload.compose(whole.args, (name, ...args) => split(resolveAggregate(name, args)), callByName);
    const partial = call.filter ? { ...phase(whole), filter: call.filter } : phase(whole);
    if (overload.mergedBy === undefined) {
      isSplittable = false;
      return partial.column;
    }
    const final = phase(resolveAggregate(overload.mergedBy, [partial.column]));
    partials.push(partial);
    finals.push(final);
    const merged = cast(final.column, whole.type);
    const empty = emptyValue(partial);
    return empty.literal === null ? merged : callByName('coalesce', merged, empty);
  };
  const result = split({ name: call.name, args: call.args, type: call.column.type });
  return isSplittable ? { partials, finals, result } : undefined;
}

/** A formula over other aggregates as the simplest of those, and the scalar that gives its value from their columns. */
export function decomposeAggregate(
  call: AggregateCall,
  ids: IdSource,
): { calls: AggregateCall[]; result: Scalar } | undefined {
  if (accumulatedOverload(call.name, typesOf(call.args))) return undefined;
  const calls: AggregateCall[] = [];
  const decompose = ({ name, args, type }: ResolvedCall): Scalar => {
    const { compose } = overloadOfTypes(aggregateFunction(name), typesOf(args));
    if (compose) return compose(args, (part, ...given) => decompose(resolveAggregate(part, given)), callByName);
    const column = ids.column(name, type);
    calls.push({ ...call, column, name, args });
    return column;
  };
  return { calls, result: decompose({ ...call, type: call.column.type }) };
}

function accumulatedOverload(name: string, argTypes: readonly DataType[]): AccumulatedOverload | undefined {
  const overload = overloadOfTypes(aggregateFunction(name), argTypes);
  return overload.compose ? undefined : overload;
}

/** Whether an aggregate's state grows with each row, so that an engine must count its memory. */
export function keepsValues(name: string, argTypes: readonly DataType[]): boolean {
  return accumulatedOverload(name, argTypes)?.keepsValues === true;
}

/** How an aggregate follows from the moments of its arguments, if it does. */
export function statisticOf(name: string, argTypes: readonly DataType[]): AccumulatedOverload['statistic'] {
  return accumulatedOverload(name, argTypes)?.statistic;
}

/** How an aggregate follows from the order of an argument's values, if it does. */
export function rankingOf(name: string, argTypes: readonly DataType[]): Ranking | undefined {
  return accumulatedOverload(name, argTypes)?.ranking;
}
