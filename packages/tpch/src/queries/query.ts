import { PlanisphereError } from '@planisphere/database';
import { scaleOf } from '../generator/scale.js';
import { DEFINITIONS, type QueryDefinition } from './definitions.js';
import { KNOWN_ANSWERS } from './known-answers.js';
import { drawParameters, stockFraction } from './parameters.js';

/** 1 to 22. */
export const QUERY_NUMBERS: readonly number[] = DEFINITIONS.map((_, index) => index + 1);

/** What decides a query's parameters. */
export interface QueryOptions {
  /** 1 by default. */
  readonly scaleFactor?: number;
  /** Draws the parameters as TPC's `qgen` does. Without it, they are the specification's validation parameters. */
  readonly seed?: number;
}

/** A query with its parameters filled in. */
export interface Query {
  readonly number: number;
  readonly title: string;
  readonly parameters: readonly string[];
  readonly sql: string;
}

const STOCK_QUERY = 11;
const INDENTATION = /^ {6}/gm;

export function definitionOf(number: number): QueryDefinition {
  if (QUERY_NUMBERS.includes(number)) return DEFINITIONS[number - 1];
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `TPC-H has queries 1 to ${DEFINITIONS.length}, and no query ${number}`,
  );
}

function parametersOf(number: number, { scaleFactor = 1, seed }: QueryOptions): readonly string[] {
  const { factor } = scaleOf(scaleFactor);
  if (seed !== undefined) return drawParameters(number, seed, factor);
  const { validation } = definitionOf(number);
  // Unscaled, this fraction would leave the query with no rows on large data.
  return number === STOCK_QUERY && !KNOWN_ANSWERS.has(factor) ? [validation[0], stockFraction(factor)] : validation;
}

/** One of the 22 queries, ready to run. */
export function tpchQuery(number: number, options: QueryOptions = {}): Query {
  const { title, sql, limit } = definitionOf(number);
  const parameters = parametersOf(number, options);
  const text = sql(parameters).replace(INDENTATION, '').trim();
  return { number, title, parameters, sql: limit === undefined ? text : `${text}\nLIMIT ${limit}` };
}
