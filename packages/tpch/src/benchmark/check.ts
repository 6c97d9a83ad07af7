import { PlanisphereError } from '@planisphere/database';
import { scaleOf } from '../generator/scale.js';
import { type Answer, type Digest, difference, digestOf } from '../queries/digest.js';
import { KNOWN_ANSWERS } from '../queries/known-answers.js';
import { definitionOf, type Query } from '../queries/query.js';
import type { Run } from './engine.js';
import type { BenchmarkSettings, Check, Standard } from './report.js';

/** The state of `orders` and `lineitem`: as generated, after the same refreshes on both engines, or amid refreshes. */
type Sales = 'fresh' | 'refreshed' | 'changing';

/** Checks runs of a query against the known answer and against DuckDB's run, as far as there are any. */
export function checkRuns(
  query: Query,
  runs: readonly Run[],
  peerRun: Run | undefined,
  { scaleFactor, seed }: Pick<BenchmarkSettings, 'scaleFactor' | 'seed'>,
  sales: Sales = 'fresh',
): Check {
  const state = /\b(orders|lineitem)\b/i.test(query.sql) ? sales : 'fresh';
  const digest = (run: Run): Digest => digestOf(run.readAnswer(), definitionOf(query.number));
  const known = seed === undefined && state === 'fresh' ? KNOWN_ANSWERS.get(scaleOf(scaleFactor).factor) : undefined;
  const expectations = new Map<Standard, Digest>();
  if (known) expectations.set('known answers', known[query.number - 1]);
  if (peerRun && state !== 'changing') expectations.set('DuckDB', digest(peerRun));
  if (expectations.size === 0) return { status: 'not checked' };
  for (const actual of runs.map(digest)) {
    for (const [standard, expected] of expectations) {
      const found = difference(actual, expected);
      if (found) return { status: 'wrong', against: [standard], difference: `Q${query.number}: ${found}` };
    }
  }
  return { status: 'ok', against: [...expectations.keys()] };
}

/** One verdict on many: the first that is wrong, or else how many were right. */
export function worstCheck(checks: readonly Check[]): Check {
  const checked = checks.filter((check) => check.status !== 'not checked');
  if (checked.length === 0) return { status: 'not checked' };
  const against = [...new Set(checked.flatMap((check) => check.against))];
  const unchecked = checks.length - checked.length;
  return (
    checked.find(({ status }) => status === 'wrong') ?? { status: 'ok', against, ...(unchecked > 0 && { unchecked }) }
  );
}

/** How any engine's answer to a query with the validation parameters departs from the known one, if it does. */
export function checkAnswer(number: number, scaleFactor: number, answer: Answer): string | undefined {
  const digest = digestOf(answer, definitionOf(number));
  const known = KNOWN_ANSWERS.get(scaleOf(scaleFactor).factor);
  if (known) return difference(digest, known[number - 1]);
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `answers are known at scale factors ${[...KNOWN_ANSWERS.keys()].join(', ')}`,
  );
}
