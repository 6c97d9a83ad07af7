import type { Scalar } from '../scalar/scalar.js';
import type { CostStep, RelationShape } from './cost-model.js';

/** Nanoseconds for each row, on one thread. */
const WEIGHTS = {
  scanCondition: 0.3,
  scanColumn: 0.5,
  indexLookup: 50,
  indexedRow: 10,
  expression: 1,
  outputColumn: 1,
  heldColumn: 1.5,
  hashBuild: 8,
  hashProbe: 2,
  /** A probe row that the filter made from the build side's keys drops in its scan. */
  filteredProbe: 1,
  /** On top of a lookup, once a table is far larger than the cache. */
  cacheMiss: 8,
  mergeRow: 3,
  rangeProbe: 15,
  comparedPair: 1.5,
  aggregateRow: 2,
  textKey: 4,
  newGroup: 25,
  clusteredGroup: 10,
  sortRow: 30,
  topRow: 3,
  exchangeRow: 4,
  exchangeByte: 1,
};

/** Nanoseconds to set up one exchange, for each partition. */
const EXCHANGE_SETUP = 2000;
const CACHED_ROWS = 32_768;
const UNCACHED_ROWS = 2_097_152;

/** Of all pairs of rows, those that a range join reads with a bound on one side, and on both. */
const WITHIN_ONE_BOUND = 1 / 3;
const WITHIN_TWO_BOUNDS = 1 / 50;

/** Probe rows that match each row of a build side whose own rows are the result. */
const MATCHES_PER_BUILD_ROW = 4;

/** The time that the busiest partition spends on the operator, in nanoseconds. */
export function timeCost(step: CostStep): number {
  switch (step.operator) {
    case 'HashJoin':
      return hashJoinCost(step) + emitCost(step);
    case 'MergeJoin':
      return inputRows(step, 0) * WEIGHTS.mergeRow + holdCost(step, 1, WEIGHTS.mergeRow) + emitCost(step);
    case 'NestedLoopJoin':
      return holdCost(step, 1, 0) + pairs(step) * WEIGHTS.comparedPair + emitCost(step);
    case 'Broadcast':
      return exchangeCost(step, step.inputShare(0) * step.partitions);
    case 'Hash':
    case 'Gather':
      return exchangeCost(step, step.inputShare(0));
    default:
      return costFromDetails(step) + step.declaredCost;
  }
}

function costFromDetails(step: CostStep): number {
  const { details } = step;
  switch (details.operator) {
    case 'Scan': {
      const filtering = step.tableRows * details.conditions.length * WEIGHTS.scanCondition;
      return (filtering + step.output.rows * step.output.columnCount * WEIGHTS.scanColumn) * step.outputShare;
    }
    case 'IndexScan':
      return (WEIGHTS.indexLookup + step.tableRows * WEIGHTS.indexedRow) * step.outputShare;
    case 'LookupJoin':
      return (step.inputs[0].rows * WEIGHTS.indexLookup + step.tableRows * WEIGHTS.indexedRow) * step.inputShare(0) + emitCost(step);
    case 'Custom':
      return 0;
    case 'Filter':
      return inputRows(step, 0) * details.conditions.length * WEIGHTS.expression;
    case 'Project':
      return inputRows(step, 0) * details.assignments.length * WEIGHTS.expression;
    case 'RangeJoin': {
      const read = pairs(step) * (details.bounds.length > 1 ? WITHIN_TWO_BOUNDS : WITHIN_ONE_BOUND);
      const searching = inputRows(step, 0) * WEIGHTS.rangeProbe + read * WEIGHTS.comparedPair;
      return holdCost(step, 1, WEIGHTS.sortRow) + searching + emitCost(step);
    }
    case 'HashAggregate':
    case 'StreamAggregate':
      return aggregateCost(step, details.keys, details.aggregates.length);
    case 'Window':
      return holdCost(step, 0, details.functions.length * WEIGHTS.aggregateRow);
    case 'Sort':
      return holdCost(step, 0, WEIGHTS.sortRow);
    case 'TopN': {
      const kept = Math.min(details.offset + details.count, inputRows(step, 0));
      return (inputRows(step, 0) - kept) * WEIGHTS.topRow + kept * rowCost(step.inputs[0], WEIGHTS.sortRow);
    }
    case 'Share':
      return holdCost(step, 0, 0);
    default:
      return outputRows(step) * WEIGHTS.scanColumn;
  }
}

function inputRows(step: CostStep, position: number): number {
  return step.inputs[position].rows * step.inputShare(position);
}

function outputRows(step: CostStep): number {
  return step.output.rows * step.outputShare;
}

function pairs(step: CostStep): number {
  return inputRows(step, 0) * inputRows(step, 1);
}

function rowCost(relation: RelationShape, base: number): number {
  return base + relation.columnCount * WEIGHTS.heldColumn;
}

function holdCost(step: CostStep, position: number, base: number): number {
  return inputRows(step, position) * rowCost(step.inputs[position], base);
}

function emitCost(step: CostStep): number {
  return outputRows(step) * Math.max(step.output.columnCount, 1) * WEIGHTS.outputColumn;
}

function cacheMissCost(tableRows: number): number {
  if (tableRows <= CACHED_ROWS) return 0;
  return WEIGHTS.cacheMiss * Math.min(Math.log(tableRows / CACHED_ROWS) / Math.log(UNCACHED_ROWS / CACHED_ROWS), 1);
}

function hashJoinCost(step: CostStep): number {
  const probeRows = inputRows(step, 0);
  const miss = cacheMissCost(inputRows(step, 1));
  const lookups = Math.min(probeRows, rowsPastFilter(step));
  const probing = lookups * (WEIGHTS.hashProbe + miss) + (probeRows - lookups) * WEIGHTS.filteredProbe;
  return holdCost(step, 1, WEIGHTS.hashBuild + miss) + probing;
}

/** A join that drops its unmatched probe rows filters them out before they are looked up. */
function rowsPastFilter(step: CostStep): number {
  switch (step.joinType) {
    case 'inner':
    case 'semi':
    case 'right':
      return outputRows(step);
    case 'rightSemi':
    case 'rightAnti':
      return inputRows(step, 1) * MATCHES_PER_BUILD_ROW;
    default:
      return Infinity;
  }
}

function aggregateCost(step: CostStep, keys: readonly Scalar[], aggregateCount: number): number {
  const accumulating = inputRows(step, 0) * (WEIGHTS.aggregateRow + aggregateCount * WEIGHTS.expression);
  if (keys.length === 0 || step.operator === 'StreamAggregate') return accumulating + emitCost(step);
  // Input that is ordered on one of the keys keeps few groups open at a time.
  const isClustered = step.inputOrder(0).length > 0;
  const groups = outputRows(step);
  const textKeys = keys.filter((key) => key.type.kind === 'text').length;
  const lookup =
    (isClustered ? 0 : cacheMissCost(groups)) + keys.length * WEIGHTS.expression + textKeys * WEIGHTS.textKey;
  const newGroup = isClustered ? WEIGHTS.clusteredGroup : WEIGHTS.newGroup;
  return accumulating + inputRows(step, 0) * lookup + groups * newGroup + emitCost(step);
}

/** The busiest sender sends `sentShare` of the rows, and then the busiest receiver takes its own. */
function exchangeCost(step: CostStep, sentShare: number): number {
  const { rows, width } = step.output;
  const perRow = WEIGHTS.exchangeRow + width * WEIGHTS.exchangeByte;
  return step.partitions * EXCHANGE_SETUP + rows * perRow * (sentShare + step.outputShare);
}
