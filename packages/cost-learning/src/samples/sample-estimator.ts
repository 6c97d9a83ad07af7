import {
  asSimpleTest,
  type ColumnId,
  type EstimatorSearch,
  type Hash,
  hashPair,
  linksOf,
  PlanisphereError,
  type Scalar,
  type TableRelation,
} from '@planisphere/cascades';
import type { RecentMap } from '../state/recent-map.js';
import { JoinCounter } from './join-counter.js';
import { joinTreeOf } from './join-tree.js';
import { rareShare } from './rare-conjunction.js';
import type { Sampler, TableSample } from './sampler.js';
import { type Budget, Selection } from './selection.js';
import { skewedColumns } from './skew.js';

/** The work for one scan's own estimate, and for all of one table that a join needs. */
const SCAN_ALLOWANCE = 200_000;
const JOIN_INPUT_ALLOWANCE = 600_000;
/** A scan stops once its estimate has this relative variance: an error of about 2%. */
const ENOUGH_VARIANCE = 1 / 2000;
/** With fewer hits than this, what was expected still matters. */
const FEW_HITS = 12;
/** Keeps logarithms finite. */
export const LEAST_ROWS = 0.05;
const MAX_RARE_ROWS = 8192;
const MAX_RARE_COLUMNS = 16;
const MAX_JOINED_TABLES = 10;
/** Thinner samples of a join are joined only if some of their rows are expected to match. */
const THIN_RATE = 0.01;
/** How far, as a variance of logarithms, the rows tend to be from the statistics' figure and from a chain's. */
const STATISTICS_VARIANCE = 4;
const CHAIN_VARIANCE = 0.55;
/** No hit where this many were due is as likely to mean that there can be none as to be chance. */
const TELLING_MISS = 8;

export interface SampleEstimate {
  readonly rows: number;
  /** Of its logarithm. 0 when the samples were whole tables. */
  readonly variance: number;
}

/** What sampling a step gave, and its work, which is charged again on reuse so that estimates repeat. */
export interface SampleResult {
  readonly estimate: SampleEstimate | undefined;
  readonly work: number;
}

/** The likeliest rows, given `hits` in a share `rate` of them, and a log-normal belief about them beforehand. */
function combine(hits: number, rate: number, prior: SampleEstimate): SampleEstimate {
  if (rate >= 1) return { rows: hits, variance: 0 };
  const expected = Math.log(Math.max(prior.rows, LEAST_ROWS) * rate);
  let mean = hits > 0 ? Math.log(hits) : Math.min(expected, 0);
  for (let round = 0; round < 8; round++) {
    const slope = hits - Math.exp(mean) - (mean - expected) / prior.variance;
    mean += slope / (Math.exp(mean) + 1 / prior.variance);
  }
  const doubt = hits > 0 ? 1 : 1 + Math.exp(expected) / TELLING_MISS;
  const unseen = ((Math.exp(mean) / rate) * (1 - rate)) / doubt;
  return { rows: hits + unseen, variance: (1 - rate) / (Math.exp(mean) + 1 / prior.variance) };
}

const serialNumbers = new WeakMap<TableSample, number>();
let samplesSeen = 0;

function serialNumberOf(sample: TableSample): number {
  if (!serialNumbers.has(sample)) serialNumbers.set(sample, samplesSeen++);
  return serialNumbers.get(sample) ?? 0;
}

/** Estimates the scans and inner joins of one optimization from samples. */
export class SampleEstimator {
  private readonly budget: Budget;
  private readonly selections = new Map<TableRelation, Selection | undefined>();
  private readonly inspected = new Set<TableRelation>();
  private readonly skewed = new Set<ColumnId>();
  private counter: JoinCounter | undefined;

  constructor(
    private readonly sampler: Sampler,
    private readonly search: EstimatorSearch,
    private readonly results: RecentMap<Hash, SampleResult>,
    budget: number,
  ) {
    this.budget = { remaining: budget };
  }

  /** Whether samples can do better than statistics, which assume that keys are evenly spread. */
  isWorthwhile(relations: readonly TableRelation[], conditions: readonly Scalar[]): boolean {
    if (this.budget.remaining <= 0 || relations.length > MAX_JOINED_TABLES) return false;
    if (relations.length === 1) return relations[0].conditions.length > 0 && conditions.length === 0;
    for (const relation of relations) {
      if (this.inspected.has(relation)) continue;
      this.inspected.add(relation);
      for (const id of skewedColumns(relation, this.search.catalog)) this.skewed.add(id);
    }
    return this.skewed.size > 0 && conditions.some((condition) => this.joinsSkewedKey(condition));
  }

  estimate(
    relations: readonly TableRelation[],
    conditions: readonly Scalar[],
    signature: Hash,
    expectedRows: number,
  ): SampleEstimate | undefined {
    const samples = relations.flatMap(({ scan }) => this.sampler.sample(scan.table.name) ?? []);
    if (samples.length < relations.length || samples.some(({ rowCount }) => rowCount === 0)) return undefined;
    const key = samples.map(serialNumberOf).sort().reduce(hashPair, signature);
    let result = this.results.get(key);
    if (result) this.budget.remaining -= result.work;
    else {
      const before = this.budget.remaining;
      const estimate = this.sample(relations, samples, conditions, expectedRows);
      this.results.set(key, (result = { estimate, work: before - this.budget.remaining }));
    }
    const growths = relations.map(
      ({ scan }, i) => (this.search.catalog.statistics(scan.table.name)?.rows ?? 0) / samples[i].tableRows,
    );
    return result.estimate && withGrowth(result.estimate, Math.max(...growths) || 1);
  }

  private joinsSkewedKey(condition: Scalar): boolean {
    const isSkewed = (side: Scalar): boolean => side.kind === 'column' && this.skewed.has(side.id);
    return condition.kind === 'comparison' && (isSkewed(condition.left) || isSkewed(condition.right));
  }

  private sample(
    relations: readonly TableRelation[],
    samples: readonly TableSample[],
    conditions: readonly Scalar[],
    expectedRows: number,
  ): SampleEstimate | undefined {
    const prior = { rows: expectedRows, variance: STATISTICS_VARIANCE };
    try {
      const selections = relations.flatMap((relation, i) => this.select(relation, samples[i]) ?? []);
      if (selections.length < relations.length) return undefined;
      return relations.length === 1
        ? this.sampleScan(selections[0], prior)
        : this.sampleJoin(relations, selections, conditions, prior);
    } catch (error) {
      // A condition that fails on a sampled row may never meet that row when the query runs.
      if (error instanceof PlanisphereError) return undefined;
      throw error;
    }
  }

  private select(relation: TableRelation, sample: TableSample): Selection | undefined {
    if (!this.selections.has(relation)) this.selections.set(relation, Selection.of(relation, sample));
    return this.selections.get(relation);
  }

  private sampleScan(selection: Selection, prior: SampleEstimate): SampleEstimate {
    const isEnough = (): boolean => 1 / selection.passed - 1 / (selection.tested + 1) < ENOUGH_VARIANCE;
    selection.extend(this.budget, SCAN_ALLOWANCE, isEnough);
    const { passed, rate } = selection;
    return combine(passed, rate, (passed < FEW_HITS && rate < 1 && this.chained(selection)) || prior);
  }

  private chained(selection: Selection): SampleEstimate | undefined {
    const groups = selection.groupsByColumn();
    if (groups.length < 2 || groups.length > MAX_RARE_COLUMNS) return undefined;
    const cost = groups.reduce((sum, { filter }) => sum + filter.cost, 0);
    const rowCount = Math.min(selection.tested, MAX_RARE_ROWS, Math.ceil(SCAN_ALLOWANCE / cost));
    this.budget.remaining -= rowCount * cost;
    const rowsWith = (conditions: readonly Scalar[]): number =>
      this.search.scanRows(selection.compiler.scan, conditions);
    const conjuncts = groups.map(({ conditions, filter }) => ({
      filter,
      share: conditions.every(asSimpleTest) ? rowsWith(conditions) / rowsWith([]) : undefined,
    }));
    return { rows: rareShare(conjuncts, rowCount) * selection.sample.tableRows, variance: CHAIN_VARIANCE };
  }

  private sampleJoin(
    relations: readonly TableRelation[],
    selections: readonly Selection[],
    conditions: readonly Scalar[],
    prior: SampleEstimate,
  ): SampleEstimate | undefined {
    const { classes, others } = linksOf(conditions);
    const partial = selections.map(({ sample }) => sample).filter(({ rowCount, tableRows }) => rowCount < tableRows);
    const bestRate = partial.reduce((rate, { rowCount, tableRows }) => (rate * rowCount) / tableRows, 1);
    // In a join of a partial sample with itself, a row meets itself far too often.
    if (others.length > 0 || new Set(partial).size < partial.length) return undefined;
    if (bestRate < THIN_RATE && bestRate * prior.rows < 1) return undefined;
    for (const selection of selections) selection.extend(this.budget, JOIN_INPUT_ALLOWANCE, () => false);
    const selectionOf = (relation: TableRelation): Selection => this.selections.get(relation) ?? selections[0];
    const smallestFirst = relations.toSorted((a, b) => selectionOf(a).passed - selectionOf(b).passed);
    const tree = this.budget.remaining > 0 && joinTreeOf(smallestFirst, classes);
    if (!tree) return undefined;
    const { rows: hits, squares } = (this.counter ??= new JoinCounter(selectionOf, this.budget)).count(tree);
    const rate = selections.reduce((product, selection) => product * selection.rate, 1);
    const { rows, variance } = combine(hits, rate, prior);
    return { rows, variance: Math.max(variance, hits > 0 ? ((1 - rate) * squares) / hits ** 2 : 0) };
  }
}

function withGrowth(estimate: SampleEstimate, growth: number): SampleEstimate {
  return growth === 1 ? estimate : { rows: estimate.rows * growth, variance: estimate.variance + (growth - 1) ** 2 };
}
