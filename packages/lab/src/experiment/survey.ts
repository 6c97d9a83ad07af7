import { type Catalog, type Estimator, type EstimatorStep, optimize, PlanisphereError } from '@planisphere/cascades';
import { messageOf } from '../files/read-files.js';
import { describeStep, type SubPlan } from './sub-plan.js';
import type { TrueCounts } from './true-counts.js';
import type { WorkloadQuery } from './workload.js';

/** A sub-plan, with the step as an estimator is shown it. */
export interface Question extends SubPlan {
  readonly step: EstimatorStep;
}

export interface SurveyedQuery extends WorkloadQuery {
  /** The sub-plans that every contender is asked, whatever it answers, less the obvious. Only these are scored. */
  readonly scored: readonly Question[];
  /** Those, and the sub-plans of rewritten forms that the search tries when it knows the true counts. */
  readonly questions: readonly Question[];
}

/** Every join order is in the memo, so that any contender's choice can be priced under the true counts. */
export const EXHAUSTIVE = { budget: Infinity };

/** Without these rules, what the search asks does not depend on the answers. */
export const FIXED_QUESTIONS = { ...EXHAUSTIVE, disabledRules: ['PruneByCost', 'AggregateEagerly'] };

/** Says where it was, if the work goes wrong. */
export async function naming<Value>(place: string, work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof PlanisphereError ? error.code : 'INVALID_ARGUMENT';
    throw Object.assign(new PlanisphereError(code, `${place}: ${messageOf(error)}`), { cause: error });
  }
}

/** A whole table, or an aggregate without keys. Scoring these would flatter every contender. */
function isObvious({ plan }: EstimatorStep): boolean {
  return plan.kind === 'scan' || (plan.kind === 'aggregate' && plan.keys.length === 0);
}

/** Finds the sub-plans that the search asks about, and has them counted. */
export async function surveyQuery(query: WorkloadQuery, catalog: Catalog, truth: TrueCounts): Promise<SurveyedQuery> {
  const questions = new Map<string, Question>();
  const estimator: Estimator = (step) => {
    const subPlan = describeStep(step);
    if (subPlan && !questions.has(subPlan.id)) questions.set(subPlan.id, { ...subPlan, step });
    return truth.rowsOf(subPlan?.id);
  };
  const countNew = async (): Promise<boolean> => {
    let hasNew = false;
    for (const { id, step } of questions.values()) hasNew = (await truth.add(id, step)) || hasNew;
    return hasNew;
  };
  optimize(query.sql, { catalog, estimator, ...FIXED_QUESTIONS });
  const scored = [...questions.values()].filter(({ step }) => !isObvious(step));
  await countNew();
  // New counts can lead the search to new questions.
  do optimize(query.sql, { catalog, estimator, ...EXHAUSTIVE, disabledRules: ['PruneByCost'] });
  while (await countNew());
  return { ...query, scored, questions: [...questions.values()] };
}

export function distinctQuestions(queries: readonly SurveyedQuery[]): Question[] {
  return [...new Map(queries.flatMap(({ questions }) => questions).map((each) => [each.id, each])).values()];
}
