import fc from 'fast-check';
import { configuration } from './configuration.js';
import { Engines, type Verdict } from './engines.js';
import { Cases } from './generator/cases.js';
import { dataset } from './generator/dataset.js';
import { diceFrom } from './generator/dice.js';
import { render } from './generator/fragment.js';

export const QUERIES_IN_A_ROUND = 100;
const SHRINKING_MS = 30_000;

export interface Round {
  readonly verdicts: readonly Verdict['kind'][];
  /** The smallest case found that fails, as a script. */
  readonly failure: string | undefined;
}

/** Runs random queries on one random dataset under one random configuration, up to the first fault. */
export async function runRound(seed: number): Promise<Round> {
  const dice = diceFrom(seed);
  const data = dataset(dice);
  const setup = configuration(
    dice,
    data.tables.some(({ isLarge }) => isLarge),
  );
  const engines = new Engines(setup, data.isExtreme);
  const verdicts: Verdict['kind'][] = [];
  let symptom: string | undefined;
  let failure: string | undefined;
  let deadline = Infinity;
  const property = fc.asyncProperty(new Cases(data), async (made) => {
    if (Date.now() > deadline) return true;
    const verdict = await engines.judge(made);
    if (symptom === undefined) verdicts.push(verdict.kind);
    // Shrinking follows one symptom, so that it does not drift to a query that is merely invalid.
    if (verdict.kind !== 'fault' || verdict.symptom !== (symptom ??= verdict.symptom)) return true;
    deadline = Math.min(deadline, Date.now() + SHRINKING_MS);
    failure = `-- Seed ${seed}: ${symptom}\n-- ${JSON.stringify(setup)}\n${render(made.script)}${verdict.report}`;
    return false;
  });
  await fc.check(property, { seed: ~seed, numRuns: QUERIES_IN_A_ROUND }).finally(() => engines.close());
  return { verdicts, failure };
}
