import {
  and,
  type Assignment,
  BOOLEAN,
  type Column,
  constant,
  evaluateConstant,
  type FrameBound,
  INTEGER,
  isNull,
  not,
  type PlanNode,
  type Scalar,
  type WindowCall,
  type WindowFrame,
  type WindowOperator,
} from '@planisphere/cascades';
import { asText, flag, lastingForm } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { allocateColumns, columnFinder, type StoredColumn, withoutDictionary } from '../../sources/relation.js';
import { sourceOfRelations } from '../../sources/source.js';
import { exactForm, formOfType, integerForm, type Layout } from '../../values/form.js';
import { inSimplerTerms } from '../aggregate/split.js';
import { sortColumn } from '../sort/sort-words.js';
import type { EdgeSpec, FunctionSpec, InputSpec } from './compute-window.js';
import { hasWindowDefinition, windowDefinition } from './window-functions.js';

export type WindowNode = PlanNode & WindowOperator;

const TASKS_A_THREAD = 4;

/** `sum(x) FILTER (WHERE c)` as `sum(CASE WHEN c THEN x END)`. */
function withoutFilter(call: WindowCall): WindowCall {
  if (!call.filter || !hasWindowDefinition(call.name)) return call;
  const [value = constant(true, BOOLEAN)] = call.args;
  const { type } = value;
  const branches = [{ when: call.filter, then: value }];
  return { ...call, filter: undefined, args: [{ kind: 'case', branches, otherwise: constant(null, type), type }] };
}

function simplify(query: Query, call: WindowCall): { calls: readonly WindowCall[]; results: readonly Assignment[] } {
  if (hasWindowDefinition(call.name)) return { calls: [withoutFilter(call)], results: [] };
  const { calls, results } = inSimplerTerms({ ...call, distinct: false }, query.ids);
  return { calls: calls.map((part) => withoutFilter({ ...part, frame: call.frame })), results };
}

function readsPeers({ name, frame: { unit, start, end, exclude } }: WindowCall): boolean {
  const { reads } = windowDefinition(name);
  if (reads !== 'frame') return reads === 'peers';
  if (exclude === 'group' || exclude === 'ties') return true;
  return unit !== 'rows' && (start.kind !== 'unbounded' || end.kind !== 'unbounded');
}

/** The scalars that the functions read, as columns of the pipeline. Only a first argument is stored if it is constant. */
function defineInputs(query: Query, pipeline: Pipeline, calls: readonly WindowCall[]): Map<Scalar, Column> {
  const inputs = new Map<Scalar, Column>();
  // An aggregate's definition needs the text itself, and the other functions only compare codes or choose rows.
  const spelled = new Set(calls.flatMap(({ name, args }) => (hasWindowDefinition(name) ? [] : args)));
  const define = (scalar: Scalar): Column => {
    const isSpelled = spelled.has(scalar) && formOfType(scalar.type).kind === 'string';
    if (scalar.kind === 'column' && !isSpelled) return scalar;
    const column = query.ids.column('input', scalar.type);
    const vectors = isSpelled
      ? pipeline.compute('project', (scope) => asText(scope.kernel, pipeline.emit(scope, scalar)))
      : pipeline.vectorsOf(scalar);
    pipeline.columns.addVectors(column.id, vectors);
    return column;
  };
  for (const { args, filter, frame } of calls) {
    const targets = [frame.start, frame.end].flatMap((bound) =>
      frame.unit === 'range' && bound.kind === 'offset' ? bound.value : [],
    );
    for (const scalar of [...args, ...(filter ? [filter] : []), ...targets]) {
      if (!inputs.has(scalar) && (scalar.kind !== 'constant' || scalar === args[0])) inputs.set(scalar, define(scalar));
    }
  }
  return inputs;
}

function edgeSpec(
  { unit }: WindowFrame,
  bound: FrameBound,
  farthest: number,
  input: (scalar: Scalar) => InputSpec,
): EdgeSpec {
  if (bound.kind === 'unbounded') return { unit: 'rows', distance: farthest };
  if (bound.kind === 'current') return { unit: unit === 'rows' ? unit : 'groups', distance: 0 };
  return unit === 'range'
    ? { unit, target: input(bound.value) }
    : { unit, distance: Number(evaluateConstant(bound.value)) };
}

function outputLayout({ name, column }: WindowCall, argument: StoredColumn | undefined, rowCount: number): Layout {
  if (windowDefinition(name).output !== 'value') return { form: integerForm(0, rowCount), nullable: false };
  const added = name === 'sum' && argument?.layout.form.kind === 'integer' ? argument.layout.form : undefined;
  const form = added
    ? exactForm(Math.min(0, added.min * rowCount), Math.max(0, added.max * rowCount))
    : lastingForm(formOfType(column.type));
  return { form, nullable: true };
}

/** Defines the result of a function that chose a row: its first argument there, or for `lag` and `lead` their default. */
function definePicked(
  query: Query,
  pipeline: Pipeline,
  call: WindowCall,
  picked: Column,
  values: StoredColumn,
  inputs: readonly Scalar[],
): void {
  const [value, absent] = [query.ids.column('picked', call.column.type), query.ids.column('absent', BOOLEAN)];
  const marks = pipeline.compute('findAbsent', (scope) =>
    flag(`+(${scope.read(picked).code} === ${scope.kernel.number('spare', pipeline.sourceRows)})`),
  );
  pipeline.columns.addVectors(absent.id, marks);
  pipeline.columns.addStored(value.id, values, pipeline.vectorsOf(picked).vectors[0], marks.vectors[0]);
  const [, distance, fallback] = inputs;
  const hasFallback = fallback && !(fallback.kind === 'constant' && fallback.literal === null);
  const branches = hasFallback && [{ when: and([absent, not(isNull(distance))]), then: fallback }];
  pipeline.define(call.column, branches ? { kind: 'case', branches, otherwise: value, type: value.type } : value);
}

/** Runs a sorted pipeline, computes the functions over its stored rows, and starts another pipeline over those. */
export async function applyWindow(query: Query, pipeline: Pipeline, node: WindowNode): Promise<Pipeline> {
  const simplified = node.functions.map((call) => simplify(query, call));
  const calls = simplified.flatMap((part) => part.calls);
  const inputs = defineInputs(query, pipeline, calls);
  const peerKeys = calls.some(readsPeers) ? node.orderBy : [];
  const passed = node.columns.filter(({ id }) => !node.functions.some(({ column }) => column.id === id));
  const stored = [...passed, ...node.partitionBy, ...peerKeys.map(({ column }) => column), ...inputs.values()];
  const relation = await collect(query, pipeline, stored);
  const { rowCount } = relation;
  const storedOf = columnFinder(relation, stored);

  const firstArgument = ({ args: [scalar] }: WindowCall): StoredColumn | undefined => {
    const column = inputs.get(scalar);
    return column && storedOf(column);
  };
  const input = (scalar: Scalar): InputSpec => {
    const [column, { type }] = [inputs.get(scalar), scalar];
    return column ? { type, column: withoutDictionary(storedOf(column)) } : { type, value: evaluateConstant(scalar) };
  };

  const memory = query.newArena();
  const outputs = allocateColumns(
    memory,
    calls.map((call) => outputLayout(call, firstArgument(call), rowCount)),
    rowCount,
  );
  const functions = calls.map(({ name, column, args, filter, frame }, position): FunctionSpec => ({
    name,
    type: column.type,
    args: args.map(input),
    filter: filter && input(filter),
    start: edgeSpec(frame, frame.start, -rowCount, input),
    end: edgeSpec(frame, frame.end, rowCount, input),
    exclude: frame.exclude,
    output: outputs[position],
  }));
  const partitionBy = node.partitionBy.map((column) => withoutDictionary(storedOf(column)));
  const orderBy = peerKeys.map(({ column, descending, nullsFirst }) =>
    sortColumn(storedOf(column), descending, nullsFirst),
  );
  const isOpenEnded = calls.some(({ name }) => !hasWindowDefinition(name));
  const work = isOpenEnded ? rowCount ** 2 : rowCount * calls.length;
  const parts = partitionBy.length === 0 || query.isSmall(work) ? 1 : TASKS_A_THREAD * query.threads;
  const cut = (part: number): number => Math.floor((rowCount * part) / parts);
  const tasks = Array.from({ length: parts }, (_, part) => ({
    rowCount,
    partitionBy,
    orderBy,
    functions,
    from: cut(part),
    to: cut(part + 1),
  }));
  await query.run(
    'computeWindow',
    tasks.filter(({ from, to }) => from < to),
    work,
  );

  const picksRow = ({ name }: WindowCall): boolean => windowDefinition(name).output === 'row';
  const results = calls.map((call) => (picksRow(call) ? query.ids.column('row', INTEGER) : call.column));
  const source = sourceOfRelations(
    [{ ...relation, columns: [...relation.columns, ...outputs] }],
    [...stored, ...results],
  );
  const next = new Pipeline({ ...source, memory: [...source.memory, memory] }, query.uploads);
  calls.forEach((call, position) => {
    const [values, args] = [firstArgument(call), call.args.map((scalar) => inputs.get(scalar) ?? scalar)];
    if (values && picksRow(call)) definePicked(query, next, call, results[position], values, args);
  });
  for (const { column, value } of simplified.flatMap((part) => part.results)) next.define(column, value);
  return next;
}
