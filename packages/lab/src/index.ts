export { planPage, type PlanPageOptions } from './viewer/plan-page.js';

export type { ExperimentConfig } from './experiment/config.js';
export type { EstimatorContext, EstimatorMaker, Example, RowEstimator } from './experiment/contenders/row-estimator.js';
export { type ExperimentOptions, exportExperiment, runExperiment } from './experiment/experiment.js';
export { readConfig } from './experiment/read-config.js';
export type { ContenderReport, ExperimentReport, QueryOutcome } from './experiment/report.js';
export { describeStep, type SubPlan } from './experiment/sub-plan.js';
export type { Question } from './experiment/survey.js';
export { SHIPPED_EXPERIMENTS } from './shipped/shipped.js';

export { calibrate } from './calibration/calibrate.js';
export type { ByModel, Calibration, CalibrationOptions, HeldOutQuery } from './calibration/calibrate.js';

export { benchmarkPage } from './reports/benchmark-page.js';
export { calibrationTables } from './reports/calibration-tables.js';
export { experimentPage } from './reports/experiment-page.js';
export { experimentCsv, experimentScope, summaryTables } from './reports/experiment-tables.js';
export type { TextTable } from './reports/figures.js';

export type { SimulationOptions, SimulationSettings } from './simulation/settings.js';
export {
  comparePolicies,
  type SimulatedRun,
  simulateScaling,
  type Study,
  type StudyProgress,
} from './simulation/studies.js';
export { studyPage } from './reports/study-page.js';
export { studyBottleneck, studyScope, studyTable } from './reports/study-tables.js';
export { logLines, readLogs } from './timeline/log-files.js';
export type { NamedLog } from './timeline/spans.js';
export { timelinePage, timelineSummary } from './timeline/timeline-page.js';
