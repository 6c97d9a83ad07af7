import {
  type Case,
  type Coalesce,
  type Comparison,
  type Constant,
  constantValue,
  type InList,
  type Junction,
} from '@planisphere/cascades';
import { comparison, notDistinct } from '../codegen/compare.js';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import {
  anyNull,
  convert,
  flag,
  isTrue,
  type Operand,
  placeholder,
  presentValue,
  storable,
  unless,
} from '../codegen/operand.js';
import { commonForm } from '../values/form.js';
import type { Emit } from './scope.js';

/** A longer list is looked up in a set. */
const MAX_COMPARED_VALUES = 12;

/** Plain text is told from most constants by its length and first four bytes, which are read once for them all. */
function equalsConstant(kernel: KernelBuilder, operand: Operand, constant: Constant, emit: Emit): string {
  const equal = (): string => comparison(kernel, '=', operand, emit(constant));
  if (operand.form.kind !== 'text' || typeof constant.literal !== 'string') return equal();
  const bytes = Buffer.from(constant.literal);
  const head = kernel.remember(operand, () =>
    kernel.constant('head', `textWord(${operand.code}, ${operand.length}, 0) | 0`),
  );
  const wanted = kernel.number('head', Buffer.concat([bytes], 4).readInt32BE());
  const tests = [`${head} === ${wanted}`, `${operand.length} === ${kernel.number('length', bytes.length)}`];
  return `(${[...tests, ...(bytes.length > 4 ? [equal()] : [])].join(' && ')})`;
}

export function emitComparison(kernel: KernelBuilder, { operator, left, right }: Comparison, emit: Emit): Operand {
  const operands = [emit(left), emit(right)] as const;
  if (operator === 'is not distinct from')
    return flag(kernel.constant('holds', `+${notDistinct(kernel, ...operands)}`));
  return flag(kernel.constant('holds', `+${comparison(kernel, operator, ...operands)}`), anyNull(kernel, operands));
}

/** Stops at the first operand that decides the result. */
export function emitJunction(kernel: KernelBuilder, { kind, operands }: Junction, emit: Emit): Operand {
  const decisive = kind === 'or' ? 1 : 0;
  const result = kernel.variable('holds', String(decisive));
  const sawNull = kernel.variable('sawNull', '0');
  const label = kernel.name(kind);
  let nullable = false;
  kernel.block(`${label}:`, () => {
    for (const scalar of operands) {
      const { code, isNull } = emit(scalar);
      nullable ||= isNull !== undefined;
      kernel.line(
        `${isNull ? `if (${isNull}) ${sawNull} = 1; else ` : ''}if (${code} === ${decisive}) break ${label};`,
      );
    }
    kernel.line(`${result} = ${1 - decisive};`);
  });
  return flag(result, nullable ? kernel.constant('isNull', `${sawNull} & (${result} ^ ${decisive})`) : undefined);
}

export function emitInList(kernel: KernelBuilder, { operand: subject, values }: InList, emit: Emit): Operand {
  const emitted = emit(subject);
  if (values.length > MAX_COMPARED_VALUES && emitted.form.kind !== 'interval') {
    const set = kernel.value('set', new Set(values.map(constantValue)));
    return flag(
      kernel.constant('found', `+${set}.has(${presentValue(kernel, emitted, subject.type)})`),
      emitted.isNull,
    );
  }
  const operand = storable(kernel, emitted);
  const tests = values.map((value) => equalsConstant(kernel, operand, value, emit));
  return flag(kernel.constant('found', `+(${tests.join(' || ') || 'false'})`), operand.isNull);
}

interface Outcome {
  readonly operand: Operand;
  readonly write: (body: () => void) => void;
}

/**
 * Joins code paths that each end with an operand. `paths` calls `give` at the end of each. The result's form is known
 * only after the last, so the declarations and assignments are filled in then.
 */
function emitChoice(kernel: KernelBuilder, paths: (give: (operand: Operand) => void) => void): Operand {
  const declare = kernel.gap();
  const label = kernel.name('choice');
  const outcomes: Outcome[] = [];
  kernel.block(`${label}:`, () =>
    paths((operand) => {
      outcomes.push({ operand, write: kernel.gap() });
      kernel.line(`break ${label};`);
    }),
  );
  const valued = outcomes.filter(({ operand }) => operand.isNull !== '1');
  const form = commonForm((valued.length > 0 ? valued : outcomes).map(({ operand }) => operand.form));
  const nullable = outcomes.some(({ operand }) => operand.isNull);
  const result = {
    form,
    code: kernel.name('chosen'),
    length: form.kind === 'text' ? kernel.name('length') : undefined,
    isNull: nullable ? kernel.name('isNull') : undefined,
  };
  declare(() => {
    kernel.line(`let ${result.code} = ${placeholder(form)};`);
    if (result.length) kernel.line(`let ${result.length} = 0;`);
    if (result.isNull) kernel.line(`let ${result.isNull} = 1;`);
  });
  for (const { operand, write } of valued) {
    write(() => {
      const { code, length, isNull = '0' } = convert(kernel, operand, form);
      kernel.line(`${result.code} = ${code};`);
      if (result.length) kernel.line(`${result.length} = ${length};`);
      if (result.isNull) kernel.line(`${result.isNull} = ${isNull};`);
    });
  }
  return result;
}

export function emitCase(kernel: KernelBuilder, { branches, otherwise }: Case, emit: Emit): Operand {
  return emitChoice(kernel, (give) => {
    for (const { when, then } of branches) kernel.when(isTrue(emit(when)), () => give(emit(then)));
    give(emit(otherwise));
  });
}

export function emitCoalesce(kernel: KernelBuilder, { operands }: Coalesce, emit: Emit): Operand {
  return emitChoice(kernel, (give) => {
    for (const [index, scalar] of operands.entries()) {
      const operand = emit(scalar);
      if (index === operands.length - 1 || !operand.isNull) return give(operand);
      kernel.when(unless(operand.isNull), () => give({ ...operand, isNull: undefined }));
    }
  });
}
