import { filter, join } from '../../algebra/builders.js';
import type { Filter } from '../../algebra/logical-plan.js';
import { outputOf } from '../../algebra/logical-properties.js';
import { cast, commonTypeOf, compare } from '../../scalar/conversion.js';
import { scalarKey } from '../../scalar/key.js';
import type { Constant, Scalar } from '../../scalar/scalar.js';
import { conjunctsOf, isFunctionOf } from '../expressions.js';
import type { Rule } from '../rule.js';
import { membershipOf } from '../scalar-rules/logic.js';

/** Fewer rows than this are tested faster one after another than by a hash table. */
const MIN_ROWS = 32;

interface RowList {
  readonly operands: readonly Scalar[];
  readonly rows: readonly (readonly Constant[])[];
}

/**
 *     WHERE (a, b) IN ((1, 2), (3, 4), ...)  =>  SEMI JOIN (VALUES (1, 2), (3, 4), ...) v(x, y) ON a = x AND b = y
 *
 * Both keep a row when some listed row equals it, and the join takes one lookup however long the list is.
 */
export const joinLongRowList: Rule<Filter> = {
  name: 'JoinLongRowList',
  on: ['filter'],
  apply({ input, conditions }, { ids }) {
    for (const condition of conditions) {
      const list = rowListOf(condition);
      if (!list?.operands.every((operand) => isFunctionOf(operand, outputOf(input)))) continue;
      const columns = list.operands.map((_, at) =>
        ids.column(
          'listed',
          commonTypeOf(
            list.rows.map((row) => row[at]),
            'IN',
          ),
        ),
      );
      const rows = list.rows.map((row) => row.map((value, at) => cast(value, columns[at].type)));
      const equalities = list.operands.map((operand, at) => compare('=', operand, columns[at]));
      const others = conditions.filter((other) => other !== condition);
      return join('semi', filter(input, others), { kind: 'values', columns, rows }, equalities);
    }
    return undefined;
  },
};

/** Reads a long OR in which each branch equates the same expressions, in the same order, with constants. */
function rowListOf(condition: Scalar): RowList | undefined {
  if (condition.kind !== 'or' || condition.operands.length < MIN_ROWS) return undefined;
  const operands = conjunctsOf(condition.operands[0]).flatMap((test) => membershipOf(test)?.operand ?? []);
  const keys = operands.map(scalarKey);
  const rows: Constant[][] = [];
  for (const branch of condition.operands) {
    const tests = conjunctsOf(branch);
    const row = tests.flatMap((test, at) => {
      const membership = membershipOf(test);
      return membership?.values.length === 1 && scalarKey(membership.operand) === keys[at] ? membership.values : [];
    });
    if (row.length !== tests.length || row.length !== keys.length) return undefined;
    rows.push(row);
  }
  return { operands, rows };
}
