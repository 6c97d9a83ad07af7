export { type EstimateOptions, Learner, type LearnerOptions } from './learner.js';
export type { EstimateSource } from './session.js';
export type { CapturedStep, NodeCount, StatementLearner } from './statement.js';
export { mlKnnModel, type Neighbour, type SimilarityModel, weightedNeighbours } from './feedback/models.js';
export type { SampleColumn, Sampler, TableSample } from './samples/sampler.js';
export { qError } from './q-error.js';

export { fitWeights, type TimedPlan, type WeightFit } from './calibration/fit-weights.js';
export { type Percentiles, percentilesOf } from './metrics/percentiles.js';
export { rankCorrelation } from './metrics/rank-correlation.js';
