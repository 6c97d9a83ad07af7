import { type Call, constant, PlanisphereError, Regex, type Scalar, TEXT } from '@planisphere/cascades';
import { asText, flag, type Operand, orZero } from '../codegen/operand.js';
import { compileLike } from '../values/like.js';
import { definitionOf, valueIfConstant } from './calls.js';
import type { Emit, Scope } from './scope.js';

/** Fewer rows do not repay the making of a regular expression's table. */
const MIN_ROWS_FOR_TABLE = 4096;

/** A column of plain text, in any case. Computing it cannot fail. */
function isPlainColumn(scope: Scope, text: Scalar): boolean {
  const source = text.kind === 'call' && (text.name === 'lower' || text.name === 'upper') ? text.args[0] : text;
  return source.kind === 'column' && scope.layoutOf(source).form.kind === 'text';
}

export function emitLike(scope: Scope, { args: [subject, written] }: Call, emit: Emit): Operand | undefined {
  const pattern = valueIfConstant(written);
  // Whether a dangling escape is an error depends on the text, so it is left to the definition.
  if (typeof pattern !== 'string' || pattern.endsWith('\\')) return undefined;
  const searched = isPlainColumn(scope, subject) ? scope.search?.(subject, pattern) : undefined;
  if (searched) return searched;
  const { kernel } = scope;
  const { code, length, isNull } = asText(kernel, emit(subject));
  return flag(
    kernel.constant('matches', `matchLike(${kernel.value('pattern', compileLike(pattern))}, ${code}, ${length})`),
    isNull,
  );
}

function tableOf(pattern: string, flags: string): Int32Array | undefined {
  try {
    return new Regex(pattern, flags).toAsciiTable();
  } catch (error) {
    // A bad pattern is an error only once a row reaches it.
    if (error instanceof PlanisphereError) return undefined;
    throw error;
  }
}

export function emitRegexTest({ kernel, rowCount }: Scope, call: Call, emit: Emit): Operand | undefined {
  const [pattern, flags] = [call.args[1], call.args[2] ?? constant('', TEXT)].map(valueIfConstant);
  if (typeof pattern !== 'string' || typeof flags !== 'string' || rowCount < MIN_ROWS_FOR_TABLE) return undefined;
  const table = tableOf(pattern, flags);
  if (!table) return undefined;
  const { code, length, isNull } = asText(kernel, emit(call.args[0]));
  const matches = kernel.variable('matches', orZero(`matchTable(${kernel.table(table)}, ${code}, ${length})`, isNull));
  const args = [`readText(${code}, ${length})`, kernel.value('pattern', pattern), kernel.value('flags', flags)];
  kernel.line(`if (${matches} === UNUSUAL) ${matches} = +${definitionOf(kernel, call)}(${args.join(', ')});`);
  return flag(matches, isNull);
}
