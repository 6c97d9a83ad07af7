import { Learner, type LearnerOptions, mlKnnModel } from '@planisphere/cost-learning';
import type { Database } from '@planisphere/database';
import type { Example, EstimatorMaker, RowEstimator } from './row-estimator.js';

function learnerOf(db: Database, options: LearnerOptions): RowEstimator {
  const learner = new Learner(options);
  const { catalog } = db;
  const train = (examples: readonly Example[]): void => {
    for (const { sql, rows } of examples) learner.observe(sql, rows, { catalog });
  };
  return {
    train,
    estimate: learner.estimator,
    get modelBytes() {
      return learner.modelBytes;
    },
  };
}

export const BUILT_IN_ESTIMATORS = {
  histograms: () => ({ estimate: (step) => step.defaultRows }),
  samples: ({ db }) => ({ estimate: new Learner({ sources: ['samples'], sampler: db.learning.sampler }).estimator }),
  planStore: ({ db }) => learnerOf(db, { sources: ['planStore'] }),
  knn: ({ db }) => learnerOf(db, { sources: ['neighbours'] }),
  mlKnn: async ({ db }) => learnerOf(db, { sources: ['neighbours'], model: await mlKnnModel() }),
  learning: ({ db }) => learnerOf(db, { sources: ['planStore', 'neighbours'] }),
  combined: ({ db }) => learnerOf(db, { sampler: db.learning.sampler }),
  oracle: ({ oracle }) => ({ estimate: oracle }),
} satisfies Record<string, EstimatorMaker>;
