import { PlanisphereError } from '../../errors.js';
import { constant } from '../../scalar/constant.js';
import { compare } from '../../scalar/conversion.js';
import { choose } from '../../scalar/logic.js';
import type { Scalar } from '../../scalar/scalar.js';
import { TEXT } from '../../types/data-type.js';
import { comparatorFor } from '../../types/order.js';
import { typeName } from '../../types/type-name.js';
import type { Operation, Value } from '../../types/value.js';
import { expansion, overload, type ScalarFunction, typedOverload } from '../definition.js';

function extreme(direction: 1 | -1): ScalarFunction['overloads'] {
  const pick = typedOverload(['same'], 'same', (_, type) => {
    const order = comparatorFor(type);
    return (...values: Value[]) =>
      values.reduce((best, value) =>
        best === null || (value !== null && order(value, best) * direction > 0) ? value : best,
      );
  });
  return [{ ...pick, variadic: true }];
}

function counter(isCounted: (value: Value) => boolean): ScalarFunction['overloads'] {
  return [{ ...overload(['any'], 'integer', (...values: Value[]) => values.filter(isCounted).length), variadic: true }];
}

function nullIf(order: Operation<number>): Operation {
  return (value, other) => (value !== null && other !== null && order(value, other) === 0 ? null : value);
}

/** A CASE says more to the optimizer and runs faster, but it names the value twice. */
function nullIfAsCase([value, other]: readonly Scalar[]): Scalar | undefined {
  return value.kind === 'column' ? choose(compare('=', value, other), constant(null, value.type), value) : undefined;
}

export const CONDITIONAL_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'coalesce',
    aliases: ['ifnull'],
    description: 'The first argument that is not NULL. Those after it are not evaluated.',
    example: ['coalesce(NULL, 2, 3)', '2'],
    seesNulls: true,
    overloads: [
      {
        ...expansion(['same'], 'same', (operands) =>
          operands.length === 1 ? operands[0] : { kind: 'coalesce', operands, type: operands[0].type },
        ),
        variadic: true,
      },
    ],
  },
  {
    name: 'nullif',
    description: 'NULL if the two are equal, and otherwise the first.',
    example: ['nullif(1, 1)', 'NULL'],
    seesNulls: true,
    overloads: [
      { ...typedOverload(['same', 'same'], 'same', (_, type) => nullIf(comparatorFor(type))), expand: nullIfAsCase },
    ],
  },
  {
    name: 'greatest',
    description: 'The largest argument that is not NULL.',
    example: ['greatest(1, NULL, 3)', '3'],
    seesNulls: true,
    overloads: extreme(1),
  },
  {
    name: 'least',
    description: 'The smallest argument that is not NULL.',
    example: ['least(1, NULL, 3)', '1'],
    seesNulls: true,
    overloads: extreme(-1),
  },
  {
    name: 'num_nulls',
    description: 'How many arguments are NULL.',
    example: ['num_nulls(1, NULL, 2)', '1'],
    seesNulls: true,
    overloads: counter((value) => value === null),
  },
  {
    name: 'num_nonnulls',
    description: 'How many arguments are not NULL.',
    example: ['num_nonnulls(1, NULL, 2)', '2'],
    seesNulls: true,
    overloads: counter((value) => value !== null),
  },
  {
    name: 'pg_typeof',
    aliases: ['typeof'],
    description: "The name of the argument's type.",
    example: ['pg_typeof(1.50)', 'DECIMAL(3,2)'],
    seesNulls: true,
    overloads: [expansion(['any'], 'text', ([{ type }]) => constant(typeName(type), TEXT))],
  },
  {
    name: 'assert_single_row',
    description: 'The value of a scalar subquery, given how many rows it has.',
    seesNulls: true,
    mayFail: true,
    overloads: [
      overload(['bigint', 'same'], 'same', (rows, value) => {
        if (rows > 1)
          throw new PlanisphereError(
            'CARDINALITY_VIOLATION',
            'more than one row returned by a subquery used as an expression',
          );
        return value;
      }),
    ],
  },
];
