import { type AggregateCall } from '@planisphere/cascades';
import { comparison } from '../../codegen/compare.js';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { type Operand, storable, valueLanes, WIDE_PARTS } from '../../codegen/operand.js';
import { exactForm, formOfType, FLOAT, integerForm, isTransient, WIDE } from '../../values/form.js';
import { addField, type Field, readField, recordLane, type RecordLayout, writeField } from './group-lookup.js';

/** Emits an aggregate's result from the record at `at`. */
export type Result = (kernel: KernelBuilder) => Operand;

/** Where a state is updated, for a row that passed the aggregate's filter and whose argument is not NULL. */
export interface Update {
  readonly kernel: KernelBuilder;
  readonly record: RecordLayout;
  readonly rowBound: number;
  /** Whether a group may have no such row. */
  readonly mayBeEmpty: boolean;
  lane(offset: number): string;
  /** The offset of the number of such rows before this one. */
  counter(): number;
}

type State = (update: Update, value: Operand, call: AggregateCall) => Result;

const count: State = ({ counter, rowBound }) => {
  const [offset, form] = [counter(), integerForm(0, rowBound)];
  return (kernel) => readField(kernel, { layout: { form, nullable: false }, offsets: [offset] });
};

function nullWhenEmpty({ mayBeEmpty, counter }: Update, result: Result): Result {
  if (!mayBeEmpty) return result;
  const offset = counter();
  return (kernel) => ({ ...result(kernel), isNull: kernel.constant('isNull', `+(${recordLane(offset)} === 0)`) });
}

/** Adds in the low double for as long as that is exact, and carries into the other two only when it is not. */
const wideSum: State = ({ kernel, record, lane }, value, { column: { type } }) => {
  const field = addField(record, { form: WIDE, nullable: false });
  const lanes = field.offsets.map((offset) => lane(offset));
  const takeParts = (targets: readonly string[]): string =>
    targets.map((target, part) => `${target} = ${WIDE_PARTS[part]};`).join(' ');
  const [low, middle = '0', high = '0'] = valueLanes(kernel, value);
  const total = kernel.constant('total', `${lanes[0]} + ${low}`);
  const isNarrow = value.form.kind === 'wide' ? ` && ${middle} === 0 && ${high} === 0` : '';
  kernel.line(`if (Math.abs(${total}) <= ${Number.MAX_SAFE_INTEGER}${isNarrow}) ${lanes[0]} = ${total};`);
  kernel.line(`else { addToWide(${[...lanes, low, middle, high].join(', ')}); ${takeParts(lanes)} }`);
  return (emit) => {
    const kept = field.offsets.map((offset) => recordLane(offset));
    const settle = emit.bind('settle', { kind: 'wideResult', type });
    emit.line(`if (${kept[1]} !== 0 || ${kept[2]} !== 0) { ${settle}(${kept.join(', ')}); ${takeParts(kept)} }`);
    return readField(emit, field);
  };
};

const sum: State = (update, value, call) => {
  const { kernel, record, rowBound, lane } = update;
  const { form } = value;
  const total =
    form.kind === 'integer'
      ? exactForm(Math.min(form.min, form.min * rowBound), Math.max(form.max, form.max * rowBound))
      : form;
  if (total.kind === 'wide') return nullWhenEmpty(update, wideSum(update, value, call));
  const field = addField(record, { form: total, nullable: false });
  kernel.line(`${lane(field.offsets[0])} += ${value.code};`);
  return nullWhenEmpty(update, (emit) => readField(emit, field));
};

function writeLasting({ kernel, lane }: Update, field: Field, value: Operand): void {
  writeField(kernel, field, value, lane);
}

/** Writes over the field's text while there is room, so that a group does not keep every text that it has held. */
function overwriteText({ kernel, record, lane }: Update, { offsets }: Field, value: Operand): void {
  const [address, length] = offsets.map((offset) => lane(offset));
  const room = lane(addField(record, { form: FLOAT, nullable: false }).offsets[0]);
  const more = `${room} = Math.max(${value.length}, 2 * ${room})`;
  kernel.line(`if (${value.length} > ${room}) ${address} = ${kernel.textWriter('query')}.reserve(${more});`);
  kernel.line(`moveText(${value.code}, ${address}, ${value.length});`);
  kernel.line(`${length} = ${value.length};`);
}

/** Keeps the first value, and then each that beats it. */
function extreme(beats: '<' | '>' | undefined): State {
  return (update, given) => {
    const { kernel, record, lane, counter } = update;
    const value = storable(kernel, given);
    const field = addField(record, { form: value.form, nullable: false });
    const isBetter = beats ? ` || ${comparison(kernel, beats, value, readField(kernel, field, lane))}` : '';
    const write = beats && isTransient(value.form) ? overwriteText : writeLasting;
    kernel.block(`if (${lane(counter())} === 0${isBetter})`, () => write(update, field, value));
    return nullWhenEmpty(update, (emit) => readField(emit, field));
  };
}

function bitwise(operator: '&' | '|' | '^'): State {
  return (update, { code }, { column }) => {
    const { kernel, record, lane, counter } = update;
    const field = addField(record, { form: formOfType(column.type), nullable: false });
    const bits = lane(field.offsets[0]);
    kernel.line(`${bits} = ${lane(counter())} === 0 ? ${code} : ${bits} ${operator} ${code};`);
    return nullWhenEmpty(update, (emit) => readField(emit, field));
  };
}

/** For arguments of up to 32 bits. */
const BITWISE_STATES = new Map<string, State>([
  ['bit_and', bitwise('&')],
  ['bit_or', bitwise('|')],
  ['bit_xor', bitwise('^')],
]);

const STATES = new Map<string, State>([
  ['count', count],
  ['sum', sum],
  ['min', extreme('<')],
  ['max', extreme('>')],
  ['any_value', extreme(undefined)],
]);

/** The emitter for an aggregate whose state is a few doubles of the record. */
export function nativeState({ name, args, distinct, orderBy }: AggregateCall): State | undefined {
  const isPlain = !distinct && !orderBy?.length && !(name === 'sum' && args[0].type.kind === 'interval');
  if (!isPlain) return undefined;
  return STATES.get(name) ?? (args[0].type.kind === 'bigint' ? undefined : BITWISE_STATES.get(name));
}
