import { PlanisphereError, suggest } from '../errors.js';
import type { FunctionDefinition } from './definition.js';
import { ARITHMETIC_OPERATORS } from './library/arithmetic.js';
import { BINARY_FUNCTIONS } from './library/binary.js';
import { BIT_OPERATORS } from './library/bits.js';
import { CLOCK_FUNCTIONS } from './library/clock.js';
import { CONDITIONAL_FUNCTIONS } from './library/conditions.js';
import { DATE_PART_FUNCTIONS } from './library/date-parts.js';
import { DATE_FUNCTIONS } from './library/dates.js';
import { FORMATTING_FUNCTIONS } from './library/formatting.js';
import { GENERAL_AGGREGATES } from './library/general-aggregates.js';
import { MATHEMATICAL_FUNCTIONS } from './library/mathematics.js';
import { ORDERED_AGGREGATES } from './library/ordered-aggregates.js';
import { PATTERN_FUNCTIONS } from './library/patterns.js';
import { REGEX_FUNCTIONS } from './library/regular-expressions.js';
import { ROUNDING_FUNCTIONS } from './library/rounding.js';
import { SERIES_FUNCTIONS } from './library/series.js';
import { STATISTICAL_AGGREGATES } from './library/statistical-aggregates.js';
import { TEXT_FUNCTIONS } from './library/text.js';
import { WINDOW_FUNCTIONS } from './library/windows.js';

/** Every function, under the heading that the reference gives it. */
export const FUNCTION_GROUPS: Readonly<Record<string, readonly FunctionDefinition[]>> = {
  Arithmetic: ARITHMETIC_OPERATORS,
  Rounding: ROUNDING_FUNCTIONS,
  Mathematics: MATHEMATICAL_FUNCTIONS,
  Bits: BIT_OPERATORS,
  Conditions: CONDITIONAL_FUNCTIONS,
  Text: TEXT_FUNCTIONS,
  Patterns: [...PATTERN_FUNCTIONS, ...REGEX_FUNCTIONS],
  Bytes: BINARY_FUNCTIONS,
  'Dates and times': [...CLOCK_FUNCTIONS, ...DATE_PART_FUNCTIONS, ...DATE_FUNCTIONS, ...SERIES_FUNCTIONS],
  Formatting: FORMATTING_FUNCTIONS,
  Aggregates: [...GENERAL_AGGREGATES, ...ORDERED_AGGREGATES],
  'Statistical aggregates': STATISTICAL_AGGREGATES,
  'Window functions': WINDOW_FUNCTIONS,
};

/** Every function, by each of its names. */
export const DEFINITIONS: ReadonlyMap<string, FunctionDefinition> = new Map(
  Object.values(FUNCTION_GROUPS)
    .flat()
    .flatMap((definition) =>
      [definition.name, ...(definition.aliases ?? [])].map((name) => [name, definition] as const),
    ),
);

const NEEDS_MISSING_TYPE = /^(array_.*|.*_to_array|unnest|cardinality|regexp_match(es)?|jsonb?_.*|.*to_jsonb?)$/;

/** Throws UNSUPPORTED for a function that PostgreSQL has for arrays or JSON. */
export function refuseArrayFunction(name: string): void {
  if (NEEDS_MISSING_TYPE.test(name))
    throw new PlanisphereError('UNSUPPORTED', `function ${name} is not supported, because arrays and JSON are not`);
}

export function definitionOf(name: string, declaredNames: Iterable<string> = []): FunctionDefinition {
  const definition = DEFINITIONS.get(name);
  if (definition !== undefined) return definition;
  refuseArrayFunction(name);
  const documented = [...DEFINITIONS].filter(([, { example }]) => example !== undefined).map(([known]) => known);
  throw new PlanisphereError('UNKNOWN_FUNCTION', `function ${name} does not exist`, {
    suggestion: suggest(name, [...declaredNames, ...documented]),
  });
}
