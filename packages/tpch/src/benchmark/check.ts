import { PlanisphereError } from '@planisphere/database';
import { scaleOf } from '../generator/scale.js';
import { type Answer, type Digest, difference, digestOf } from '../queries/digest.js';
import { KNOWN_ANSWERS } from '../queries/known-answers.js';
import { definitionOf, type Query } from '../queries/query.js';
import type { Run } from './engine.js';
import type { BenchmarkSettings, Check, Standard } from './report.js';

/** Checks runs of a query against the known answer and against DuckDB's run, as far as there are any. */
export function checkRuns(
  query: Query,
  runs: readonly Run[],
  peerRun: Run | undefined,
  { scaleFactor, seed }: Pick<BenchmarkSettings, 'scaleFactor' | 'seed'>,
): Check {
  const digest = (run: Run): Digest => digestOf(run.readAnswer(), definitionOf(query.number));
  const known = seed === undefined ? KNOWN_ANSWERS.get(scaleOf(scaleFactor).factor) : undefined;
  const expectations = new Map<Standard, Digest>();
  if (known) expectations.set('known answers', known[query.number - 1]);
  if (peerRun) expectations.set('DuckDB', digest(peerRun));
  if (expectations.size === 0) return { status: 'not checked' };
  for (const actual of runs.map(digest)) {
    for (const [standard, expected] of expectations) {
      const found = difference(actual, expected);
      if (found) return { status: 'wrong', against: [standard], difference: `Q${query.number}: ${found}` };
    }
  }
  return { status: 'ok', against: [...expectations.keys()] };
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
