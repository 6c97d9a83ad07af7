import {
  and,
  type Assignment,
  BOOLEAN,
  type Column,
  evaluateConstant,
  type FrameBound,
  INTEGER,
  isNull,
  not,
  type Scalar,
  type WindowCall,
  type WindowFrame,
  type WindowOperator,
} from '@planisphere/cascades';
import { asText, flag, lastingForm } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { allocateColumns, columnFinder, type StoredColumn } from '../../sources/relation.js';
import { sourceOfRelations } from '../../sources/source.js';
import { exactForm, formOfType, integerForm, type Layout } from '../../values/form.js';
import { inSimplerTerms } from '../aggregate/split.js';
import { sortColumn } from '../sort/sort-words.js';
import type { EdgeSpec, FunctionSpec, TypedColumn } from './compute-window.js';
import { hasWindowDefinition, windowDefinition } from './window-functions.js';

const TASKS_A_THREAD = 4;
/** A window function costs about as much for each row as this many pipeline rows do. */
const WORK_A_ROW = 4;

function simplify(query: Query, call: WindowCall): { calls: readonly WindowCall[]; results: readonly Assignment[] } {
  if (hasWindowDefinition(call.name)) return { calls: [call], results: [] };
  const { calls, results } = inSimplerTerms({ ...call, distinct: false }, query.ids);
  return { calls: calls.map((part) => ({ ...part, frame: call.frame })), results };
}

/** The scalars that the functions read, as columns of the pipeline with their dictionaries resolved. */
function defineInputs(
  query: Query,
  pipeline: Pipeline,
  calls: readonly WindowCall[],
): { scalars: Scalar[]; columns: Column[] } {
  const scalars = calls.flatMap(({ args, filter, frame }) => {
    const targets = [frame.start, frame.end].flatMap((bound) =>
      frame.unit === 'range' && bound.kind === 'offset' ? bound.value : [],
    );
    return [...args, ...(filter ? [filter] : []), ...targets];
  });
  const define = (scalar: Scalar): Column => {
    const column = query.ids.column('input', scalar.type);
    const isText = formOfType(scalar.type).kind === 'string';
    const vectors = isText
      ? pipeline.compute('project', (scope) => asText(scope.kernel, pipeline.emit(scope, scalar)))
      : pipeline.vectorsOf(scalar);
    pipeline.columns.addVectors(column.id, vectors);
    return column;
  };
  const distinct = [...new Set(scalars)];
  return { scalars: distinct, columns: distinct.map(define) };
}

function edgeSpec(
  { unit }: WindowFrame,
  bound: FrameBound,
  farthest: number,
  input: (scalar: Scalar) => TypedColumn,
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
  inputs: readonly Column[],
): void {
  const [value, absent] = [query.ids.column('picked', call.column.type), query.ids.column('absent', BOOLEAN)];
  const marks = pipeline.compute('findAbsent', (scope) =>
    flag(`+(${scope.read(picked).code} === ${scope.kernel.number('spare', pipeline.sourceRows)})`),
  );
  pipeline.columns.addVectors(absent.id, marks);
  pipeline.columns.addStored(value.id, values, pipeline.vectorsOf(picked).vectors[0], marks.vectors[0]);
  const [, distance, fallback] = inputs;
  const branches = fallback && [{ when: and([absent, not(isNull(distance))]), then: fallback }];
  pipeline.define(call.column, branches ? { kind: 'case', branches, otherwise: value, type: value.type } : value);
}

/** Runs a sorted pipeline, computes the functions over its stored rows, and starts another pipeline over those. */
export async function applyWindow(
  query: Query,
  pipeline: Pipeline,
  columns: readonly Column[],
  node: WindowOperator,
): Promise<Pipeline> {
  const simplified = node.functions.map((call) => simplify(query, call));
  const calls = simplified.flatMap((part) => part.calls);
  const inputs = defineInputs(query, pipeline, calls);
  const stored = [...columns, ...inputs.columns];
  const relation = await collect(query, pipeline, stored);
  const { rowCount } = relation;
  const storedOf = columnFinder(relation, stored);

  const columnOf = (scalar: Scalar): Column => inputs.columns[inputs.scalars.indexOf(scalar)];
  const input = (scalar: Scalar): TypedColumn => ({ column: storedOf(columnOf(scalar)), type: scalar.type });

  const memory = query.newArena();
  const outputs = allocateColumns(
    memory,
    calls.map((call) => outputLayout(call, call.args[0] && input(call.args[0]).column, rowCount)),
    rowCount,
  );
  const functions = calls.map(({ name, column, args, filter, frame }, position): FunctionSpec => ({
    name,
    type: column.type,
    args: args.map(input),
    filter: filter && input(filter).column,
    start: edgeSpec(frame, frame.start, -rowCount, input),
    end: edgeSpec(frame, frame.end, rowCount, input),
    output: outputs[position],
  }));
  const partitionBy = node.partitionBy.map((column) => sortColumn(storedOf(column)));
  const orderBy = node.orderBy.map(({ column, descending, nullsFirst }) =>
    sortColumn(storedOf(column), descending, nullsFirst),
  );
  const isOpenEnded = calls.some(({ name }) => !hasWindowDefinition(name));
  const work = isOpenEnded ? rowCount ** 2 : WORK_A_ROW * rowCount * calls.length;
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
    if (picksRow(call))
      definePicked(query, next, call, results[position], input(call.args[0]).column, call.args.map(columnOf));
  });
  for (const { column, value } of simplified.flatMap((part) => part.results)) next.define(column, value);
  return next;
}
