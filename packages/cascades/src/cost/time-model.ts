import type { Scalar } from '../scalar/scalar.js';
import type { CostModel, CostStep, RelationShape } from './cost-model.js';
import { completeWeights, type CostWeights } from './weights.js';

/** Nanoseconds to set up one exchange, for each partition. */
const EXCHANGE_SETUP = 2000;
const CACHED_ROWS = 32_768;
const UNCACHED_ROWS = 2_097_152;

/** Of all pairs of rows, those that a range join reads with a bound on one side, and on both. */
const WITHIN_ONE_BOUND = 1 / 3;
const WITHIN_TWO_BOUNDS = 1 / 50;

/**
 * The default cost model with other weights: the nanoseconds that the busiest partition spends on an operator.
 * A cost is linear in the weights, which is what lets them be fitted.
 */
export function timeModel(weights: Partial<CostWeights> = {}): CostModel {
  const complete = completeWeights(weights);
  const model = (step: CostStep): number => fixedCost(complete, step) + streamedCost(complete, step);
  return Object.assign(model, { fixedCost: (step: CostStep) => fixedCost(complete, step) });
}

/** What no filter from above saves: testing a table's rows, holding a join's second input, and starting a pipeline. */
function fixedCost(weights: CostWeights, step: CostStep): number {
  switch (step.operator) {
    case 'HashJoin':
      return buildCost(weights, step, weights.hashBuild + lookupExtra(weights, step, weights.buildMiss));
    case 'MergeJoin':
      return buildCost(weights, step, weights.mergeBuild);
    case 'RangeJoin':
      return buildCost(weights, step, weights.sortRow);
    case 'NestedLoopJoin':
      return buildCost(weights, step, 0);
    case 'Scan': {
      const { details } = step;
      const conditionCount = 'conditions' in details ? details.conditions.length : 0;
      return step.tableRows * step.outputShare * conditionCount * weights.scanCondition + step.declaredCost;
    }
    case 'HashAggregate':
    case 'StreamAggregate':
    case 'Sort':
    case 'TopN':
    case 'Window':
    case 'HashWindow':
    case 'Share':
      return weights.pipeline;
    default:
      return step.declaredCost;
  }
}

function streamedCost(weights: CostWeights, step: CostStep): number {
  switch (step.operator) {
    case 'HashJoin':
      return (
        probeCost(weights, step, weights.hashProbe + lookupExtra(weights, step, weights.probeMiss)) +
        chainCost(weights, step)
      );
    case 'MergeJoin':
      return probeCost(weights, step, weights.mergeProbe);
    case 'NestedLoopJoin':
      return pairs(step) * weights.comparedPair + emitCost(weights, step);
    case 'Scan':
      return (
        outputRows(step) * step.output.columnCount * weights.scanColumn + (step.decodingCost ?? 0) * step.outputShare
      );
    case 'Broadcast':
      return exchangeCost(weights, step, step.inputShare(0) * step.partitions);
    case 'Hash':
    case 'Gather':
      return exchangeCost(weights, step, step.inputShare(0));
    default:
      return costFromDetails(weights, step);
  }
}

function costFromDetails(weights: CostWeights, step: CostStep): number {
  const { details } = step;
  switch (details.operator) {
    case 'IndexScan':
      return (weights.indexLookup + step.tableRows * weights.indexedRow) * step.outputShare;
    case 'LookupJoin':
      return (
        (step.inputs[0].rows * weights.indexLookup + step.tableRows * weights.indexedRow) * step.inputShare(0) +
        emitCost(weights, step)
      );
    case 'Custom':
      return 0;
    case 'Filter':
      return inputRows(step, 0) * details.conditions.length * weights.expression;
    case 'Project':
      return inputRows(step, 0) * details.assignments.length * weights.expression;
    case 'RangeJoin': {
      const read = pairs(step) * (details.bounds.length > 1 ? WITHIN_TWO_BOUNDS : WITHIN_ONE_BOUND);
      const searching = inputRows(step, 0) * weights.rangeProbe + read * weights.comparedPair;
      return searching + emitCost(weights, step);
    }
    case 'HashAggregate':
    case 'StreamAggregate':
      return aggregateCost(weights, step, details.keys, details.aggregates.length);
    case 'Window':
      return holdCost(weights, step, 0, details.functions.length * weights.aggregateRow);
    case 'HashWindow': {
      const finding = weights.aggregateRow + weights.hashProbe + weights.groupMiss;
      return holdCost(weights, step, 0, finding + details.functions.length * weights.aggregateRow);
    }
    case 'Sort':
      return holdCost(weights, step, 0, weights.sortRow + step.inputs[0].width * weights.sortByte);
    case 'TopN': {
      const kept = Math.min(details.offset + details.count, inputRows(step, 0));
      return (inputRows(step, 0) - kept) * weights.topRow + kept * rowCost(weights, step.inputs[0], weights.sortRow);
    }
    case 'Share':
      return holdCost(weights, step, 0, 0);
    default:
      return outputRows(step) * weights.scanColumn;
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

function rowCost(weights: CostWeights, relation: RelationShape, base: number): number {
  return base + relation.columnCount * weights.heldColumn;
}

function holdCost(weights: CostWeights, step: CostStep, position: number, base: number): number {
  return inputRows(step, position) * rowCost(weights, step.inputs[position], base);
}

function emitCost(weights: CostWeights, step: CostStep): number {
  return outputRows(step) * Math.max(step.output.columnCount, 1) * weights.outputColumn;
}

/** The share of random reads of a table that miss the cache. */
function missShare(tableRows: number): number {
  if (tableRows <= CACHED_ROWS) return 0;
  return Math.min(Math.log(tableRows / CACHED_ROWS) / Math.log(UNCACHED_ROWS / CACHED_ROWS), 1);
}

/** One key can index an array. Several are hashed, and compared again. */
function lookupExtra(weights: CostWeights, step: CostStep, missCost: number): number {
  return missCost * missShare(inputRows(step, 1)) + (step.keyCount > 1 ? step.keyCount * weights.compositeKey : 0);
}

function buildCost(weights: CostWeights, step: CostStep, base: number): number {
  const filtering = step.filterShare < 1 ? inputRows(step, 0) * weights.filteredProbe : 0;
  return weights.pipeline + holdCost(weights, step, 1, base) + filtering;
}

function probeCost(weights: CostWeights, step: CostStep, lookupCost: number): number {
  return inputRows(step, 0) * step.filterShare * lookupCost + emitCost(weights, step);
}

/** A probe row's matches after the first are found one from another, so their cache misses cannot overlap. */
function chainCost(weights: CostWeights, step: CostStep): number {
  const laterMatches = outputRows(step) - inputRows(step, 0);
  if (laterMatches <= 0) return 0;
  return laterMatches * (weights.chainedRow + weights.chainMiss * missShare(inputRows(step, 1)));
}

function aggregateCost(weights: CostWeights, step: CostStep, keys: readonly Scalar[], aggregateCount: number): number {
  const accumulating = inputRows(step, 0) * (weights.aggregateRow + aggregateCount * weights.expression);
  if (keys.length === 0 || step.operator === 'StreamAggregate') return accumulating + emitCost(weights, step);
  // Input that is ordered on one of the keys keeps few groups open at a time.
  const isClustered = step.inputOrder(0).length > 0;
  const groups = outputRows(step);
  const textKeys = keys.filter((key) => key.type.kind === 'text').length;
  const lookup =
    (isClustered ? 0 : weights.groupMiss * missShare(groups)) +
    keys.length * weights.expression +
    textKeys * weights.textKey;
  const newGroup =
    (isClustered ? weights.clusteredGroup : weights.newGroup) + (keys.length + aggregateCount) * weights.groupColumn;
  return accumulating + inputRows(step, 0) * lookup + groups * newGroup + emitCost(weights, step);
}

/** The busiest sender sends `sentShare` of the rows, and then the busiest receiver takes its own. */
function exchangeCost(weights: CostWeights, step: CostStep, sentShare: number): number {
  const { rows, width } = step.output;
  const perRow = weights.exchangeRow + width * weights.exchangeByte;
  return step.partitions * EXCHANGE_SETUP + rows * perRow * (sentShare + step.outputShare);
}
