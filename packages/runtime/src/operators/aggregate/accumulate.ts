import {
  type AggregateCall,
  constantValue,
  rankingOf,
  type Scalar,
  scalarKey,
  statisticOf,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import {
  anyNull,
  asText,
  fromValue,
  lasting,
  nullableValue,
  type Operand,
  orZero,
  unless,
} from '../../codegen/operand.js';
import type { AccumulatorSpec, MomentsSpec, NumbersSpec } from '../../pipeline/program.js';
import { FLOAT, type Form, LASTING_TEXT } from '../../values/form.js';
import type { PhasedCall } from './split.js';
import type { Result } from './states.js';

/** The number of the group whose record is at `at`. */
const GROUP = '(at / state.accumulators.stride) | 0';

/** Where a row that passed an aggregate's filter is added. `values` are the arguments, and then the sort keys. */
interface Site {
  readonly kernel: KernelBuilder;
  readonly specs: AccumulatorSpec[];
  readonly call: PhasedCall;
  readonly values: readonly Operand[];
}

function isOneNumber({ kind }: Form): boolean {
  return kind === 'integer' || kind === 'float' || kind === 'code';
}

function addStore({ specs }: Site, spec: AccumulatorSpec): string {
  return `state.accumulators.stores[${specs.push(spec) - 1}]`;
}

/** Aggregates that keep the same of the same inputs fill one store, and each is a reader of it. */
function sharedStore<Spec extends MomentsSpec | NumbersSpec>(
  site: Site,
  spec: Spec,
  inputs: readonly Scalar[],
  fill: (store: string) => void,
): { store: string; readers: Spec['readers'] } {
  const { filter } = site.call;
  return site.kernel.remember(JSON.stringify([spec.kind, inputs.map(scalarKey), filter && scalarKey(filter)]), () => {
    const store = addStore(site, spec);
    site.kernel.when(unless(anyNull(site.kernel, site.values)), () => fill(store));
    return { store, readers: spec.readers };
  });
}

function appendRow(kernel: KernelBuilder, store: string, fields: readonly string[]): void {
  const row = kernel.constant('row', `${store}.append(${GROUP})`);
  const doubles = kernel.constant('doubles', `${store}.doubles`);
  fields.forEach((field, position) => kernel.line(`${doubles}[${row} + ${position}] = ${field};`));
}

function inMoments(site: Site): Result | undefined {
  const { kernel, call, values } = site;
  const { name, args, merges, moment } = call;
  const argumentTypes = merges ?? args.map(({ type }) => type);
  if (!statisticOf(name, argumentTypes) || call.orderBy?.length) return undefined;
  const codes = values.map(({ code }) => code);
  const update = merges ? `merge(${GROUP}, ${codes.join(', ')})` : `add(${GROUP}, ${codes[0]}, ${codes.at(-1)})`;
  const spec: MomentsSpec = { kind: 'moments', readers: [] };
  const { store, readers } = sharedStore(site, spec, args, (store) => kernel.line(`${store}.${update};`));
  if (moment !== undefined)
    return (emit) => ({ form: FLOAT, code: emit.constant('moment', `${store}.moment(${GROUP}, ${moment})`) });
  const reader = readers.push({ name, argumentTypes }) - 1;
  return (emit) => fromValue(emit, emit.constant('result', `${store}.result(${GROUP}, ${reader})`), call.column.type);
}

function inNumbers(site: Site): Result | undefined {
  const { name, args, orderBy } = site.call;
  const argumentTypes = args.map(({ type }) => type);
  const ranked = rankingOf(name, argumentTypes)?.rankedArgument;
  if (ranked === undefined || orderBy?.length) return undefined;
  const { form, code } = site.values[ranked];
  const constants = args.map((argument) => (argument.kind === 'constant' ? constantValue(argument) : null));
  if (!isOneNumber(form) || constants.some((value, position) => value === null && position !== ranked))
    return undefined;
  const spec: NumbersSpec = { kind: 'numbers', readers: [] };
  const { store, readers } = sharedStore(site, spec, [args[ranked]], (store) => appendRow(site.kernel, store, [code]));
  const reader = readers.push({ name, argumentTypes, constants }) - 1;
  const isInt32 = form.kind === 'code' || (form.kind === 'integer' && form.lane === 'int32');
  return (emit) => {
    const result = emit.constant('result', `${store}.result(${GROUP}, ${reader})`);
    const value = emit.constant('value', `(${result} ?? 0)${isInt32 ? ' | 0' : ''}`);
    return { form, code: value, isNull: emit.constant('isNull', `+(${result} === null)`) };
  };
}

function inTexts(site: Site): Result | undefined {
  const { kernel, call } = site;
  const [text, separator, ...keys] = site.values;
  if (call.name !== 'string_agg' || keys.some(({ form }) => form.kind === 'wide' || form.kind === 'interval'))
    return undefined;
  const orderBy = (call.orderBy ?? []).map(({ descending, nullsFirst }, position) => ({
    descending,
    nullsFirst,
    isText: !isOneNumber(keys[position].form),
  }));
  const store = addStore(site, { kind: 'texts', orderBy });
  const placeOf = (operand: Operand): string[] => {
    const { code, length = '0', isNull } = asText(kernel, lasting(kernel, operand));
    return [code, orZero(length, isNull)];
  };
  const keyFields = (key: Operand): string[] => [
    key.isNull ?? '0',
    ...(isOneNumber(key.form) ? [key.code, '0'] : placeOf(key)),
  ];
  kernel.when(unless(text.isNull), () =>
    appendRow(kernel, store, [...placeOf(separator), ...placeOf(text), ...keys.flatMap(keyFields)]),
  );
  return (emit) => {
    const length = emit.constant('length', `${store}.lengthOf(${GROUP}, ${emit.textWriter('query')}) | 0`);
    const isNull = emit.constant('isNull', `+(${length} < 0)`);
    const code = emit.constant('text', orZero(`${store}.addressOf(${GROUP}, ${length})`, isNull));
    return { form: LASTING_TEXT, code, length: emit.constant('length', orZero(length, isNull)), isNull };
  };
}

/** Passes the row to the aggregate's definition, which keeps its state as a JavaScript object. */
function inValues(site: Site): Result {
  const { kernel, call, values } = site;
  const { name, args, column, distinct, orderBy = [] } = call;
  const argumentTypes = args.map(({ type }) => type);
  const store = addStore(site, { kind: 'values', name, argumentTypes, type: column.type, distinct, orderBy });
  const types = [...argumentTypes, ...orderBy.map(({ column }) => column.type)];
  const passed = values.map((value, position) => nullableValue(kernel, value, types[position]));
  kernel.line(`${store}.of(${GROUP}).add(${passed.join(', ')});`);
  return (emit) => fromValue(emit, emit.constant('result', `${store}.of(${GROUP}).result()`), column.type);
}

/** Adds the row to an aggregate whose state is not in the group's record, and lists in `specs` what holds it. */
export function accumulate(
  kernel: KernelBuilder,
  specs: AccumulatorSpec[],
  call: AggregateCall,
  values: readonly Operand[],
): Result {
  const site = { kernel, specs, call, values };
  return call.distinct ? inValues(site) : (inMoments(site) ?? inNumbers(site) ?? inTexts(site) ?? inValues(site));
}
