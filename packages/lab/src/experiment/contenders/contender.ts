import { resolve } from 'node:path';
import { type CostModel, costModels, timeModel } from '@planisphere/cascades';
import { z } from 'zod';
import { badFile, readJson, readJsonLines } from '../../files/read-files.js';
import type { Settings } from '../config.js';
import { stepId } from '../sub-plan.js';
import { BUILT_IN_ESTIMATORS } from './built-in-estimators.js';
import { postgresEstimator } from './postgres.js';
import type { EstimatorMaker } from './row-estimator.js';

const ROWS_LINE = z
  .object({ id: z.string(), rows: z.number().nonnegative() })
  .transform(({ id, rows }) => ({ id, value: rows }));
const SCORE_LINE = z.object({ id: z.string(), score: z.number() }).transform(({ id, score }) => ({ id, value: score }));
const WEIGHTS_FILE = z.object({ version: z.literal(1), weights: z.record(z.string(), z.number().nonnegative()) });

/** A contender's answers by id, from a file. */
export class Answers {
  private readonly values = new Map<string | undefined, number>();

  constructor(
    private readonly path: string,
    line: z.ZodType<{ id: string; value: number }>,
  ) {
    for (const { id, value } of readJsonLines(path, line)) {
      if ((this.values.get(id) ?? value) !== value) throw badFile(`${path} has two different answers for the id ${id}`);
      this.values.set(id, value);
    }
  }

  get(id: string | undefined): number | undefined {
    return this.values.get(id);
  }

  require(asked: readonly { readonly id: string }[]): void {
    const missing = asked.filter(({ id }) => !this.values.has(id));
    if (missing.length === 0) return;
    throw badFile(
      `${this.path} lacks ${missing.length} of the test part's ${asked.length} ids, such as ${missing[0].id}`,
    );
  }
}

/** One that chooses plans, or one that only scores the sampled plans. */
export type Contender =
  | {
      readonly kind: 'planner';
      readonly name: string;
      readonly makeEstimator: EstimatorMaker;
      readonly costModel: CostModel;
    }
  | { readonly kind: 'scores'; readonly name: string; readonly scores: Answers };

type Entry = Settings['contenders'][number];

function makerOf(
  { rowsFile, postgres, estimator = 'histograms' }: Entry,
  timeoutMs: number,
  folder: string,
): EstimatorMaker {
  if (postgres) return () => postgresEstimator(postgres, timeoutMs);
  if (!rowsFile) return typeof estimator === 'function' ? estimator : BUILT_IN_ESTIMATORS[estimator];
  const answers = new Answers(resolve(folder, rowsFile), ROWS_LINE);
  return () => ({ prepare: (questions) => answers.require(questions), estimate: (step) => answers.get(stepId(step)) });
}

function costModelOf({ weightsFile, costModel = 'default' }: Entry, folder: string): CostModel {
  if (weightsFile) return timeModel(readJson(resolve(folder, weightsFile), WEIGHTS_FILE).weights);
  return typeof costModel === 'function' ? costModel : costModels[costModel];
}

/** Reads the contenders' files, so that a bad one is refused before any work is done. */
export function readContenders({ contenders, timeoutMs }: Settings, folder: string): Contender[] {
  return contenders.map((entry) => {
    const { name, scoresFile } = entry;
    if (scoresFile) return { kind: 'scores', name, scores: new Answers(resolve(folder, scoresFile), SCORE_LINE) };
    return {
      kind: 'planner',
      name,
      makeEstimator: makerOf(entry, timeoutMs, folder),
      costModel: costModelOf(entry, folder),
    };
  });
}
