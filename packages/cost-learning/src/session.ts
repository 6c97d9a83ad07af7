import {
  type Block,
  Blocks,
  type EstimatorAnswer,
  type EstimatorStep,
  type Hash,
  type LogicalPlan,
  Signatures,
  signatureText,
} from '@planisphere/cascades';
import { correctSample, correctStatistics, type Examples } from './feedback/correction.js';
import type { SimilarityModel } from './feedback/models.js';
import { type Example, growthSince, type TableState } from './feedback/observation.js';
import type { PlanStore } from './feedback/plan-store.js';
import { qError } from './q-error.js';
import { LEAST_ROWS, type SampleEstimate, SampleEstimator, type SampleResult } from './samples/sample-estimator.js';
import type { Sampler } from './samples/sampler.js';
import type { RecentMap } from './state/recent-map.js';
import { Describer, onlyTables } from './steps/features.js';
import { isKeyLookup } from './steps/key-lookup.js';

/** Where an estimate can come from, besides the statistics. */
export type EstimateSource = 'samples' | 'planStore' | 'neighbours';

/** A sample this certain, an error of 2%, has nothing to gain from neighbours. */
const SETTLED_VARIANCE = 0.0003;
/** An estimate within this factor leaves nothing to learn for similar steps. */
const SURPRISING_FACTOR = 1.1;
/** Naming a step takes time in proportion to its size, and a search of this many relations has thousands of steps. */
const MAX_RELATIONS = 24;

export interface SessionSettings {
  readonly store: PlanStore;
  readonly sampleResults: RecentMap<Hash, SampleResult>;
  readonly sources: readonly EstimateSource[];
  readonly model: SimilarityModel;
  readonly sampler: Sampler | undefined;
  readonly sampleBudget: number;
}

/** Estimates the steps of one optimization, and learns their true rows. */
export class Session {
  private readonly blocks: Blocks;
  private readonly signatures: Signatures;
  private readonly shapes: Signatures;
  private readonly describer: Describer;
  private readonly samples: SampleEstimator | undefined;
  private readonly sampled = new Map<number, SampleEstimate>();
  private readonly tables = new Map<string, TableState>();

  constructor(
    private readonly search: EstimatorStep['search'],
    private readonly settings: SessionSettings,
  ) {
    const { sampler, sources, sampleResults, sampleBudget } = settings;
    this.blocks = new Blocks(search);
    this.signatures = new Signatures(this.blocks, 'exact');
    this.shapes = new Signatures(this.blocks, 'shape');
    this.describer = new Describer(search);
    const samples = sampler && sources.includes('samples');
    this.samples = samples ? new SampleEstimator(sampler, search, sampleResults, sampleBudget) : undefined;
  }

  estimate(step: EstimatorStep): EstimatorAnswer | undefined {
    if (step.relationCount > MAX_RELATIONS) return undefined;
    const { store, sources } = this.settings;
    const { plan } = step;
    const block = this.blocks.of(plan);
    if (isKeyLookup(block)) return undefined;
    const isKnown = store.outlines.has(block.outline);
    const observed = isKnown && sources.includes('planStore') ? this.recall(plan) : undefined;
    if (observed !== undefined) return { rows: observed, source: 'plan store' };
    const sampled = this.sample(step, block);
    if (sampled) this.sampled.set(step.id, sampled);
    const isOpen = isKnown && sources.includes('neighbours') && (sampled?.variance ?? 1) > SETTLED_VARIANCE;
    return (isOpen && this.correct(step, block, sampled)) || (sampled && { rows: sampled.rows, source: 'samples' });
  }

  signatureOf(step: EstimatorStep): string | undefined {
    const identity = step.relationCount > MAX_RELATIONS ? undefined : this.signatures.of(step.plan);
    return identity && signatureText(identity);
  }

  /** Gives false for a step that has no signature. */
  learn(step: EstimatorStep, rows: number): boolean {
    const { plan } = step;
    const signature = step.relationCount > MAX_RELATIONS ? undefined : this.signatures.of(plan)?.hash;
    if (signature === undefined) return false;
    const block = this.blocks.of(plan);
    if ((isWholeTable(block) || isKeyLookup(block)) && this.search.catalog.statistics(step.tables[0])) return true;
    const { store } = this.settings;
    const tables = [...new Set(this.blocks.tablesOf(plan).map(({ scan }) => scan.table.name))].map(this.stateOf);
    const before = store.get(signature);
    if (before?.rows === rows && growthSince(before, this.stateOf) === 1) return true;
    const grows = block.relations.some(({ kind }) => kind === 'table');
    const sampled = this.sampled.get(step.id);
    const surprised = qError(sampled?.rows ?? step.defaultRows, rows) > SURPRISING_FACTOR;
    const example = this.exampleOf(step, block, sampled);
    store.add({ signature, outline: block.outline, rows, grows, surprised, tables, example });
    return true;
  }

  private readonly stateOf = (name: string): TableState => {
    let state = this.tables.get(name);
    if (state) return state;
    const { catalog } = this.search;
    const changedRows = catalog.table(name) && this.settings.sampler?.changedRows?.(name);
    state = { name, rows: catalog.statistics(name)?.rows ?? 0, changedRows: changedRows ?? null };
    this.tables.set(name, state);
    return state;
  };

  private recall(plan: LogicalPlan): number | undefined {
    const identity = this.signatures.of(plan);
    const observation = identity && this.settings.store.get(identity.hash);
    const growth = observation && growthSince(observation, this.stateOf);
    return observation && growth !== undefined ? observation.rows * growth : undefined;
  }

  private sample(step: EstimatorStep, block: Block): SampleEstimate | undefined {
    const relations = this.samples && onlyTables(block);
    if (!relations || !this.samples.isWorthwhile(relations, block.conditions)) return undefined;
    const identity = this.signatures.of(step.plan);
    return identity && this.samples.estimate(relations, block.conditions, identity.hash, step.defaultRows);
  }

  private exampleOf(step: EstimatorStep, block: Block, sampled: SampleEstimate | undefined): Example | null {
    const relations = onlyTables(block);
    const shape = relations && this.shapes.of(step.plan);
    if (!relations || !shape) return null;
    const { tests, constants, anchor } = this.describer.describe(relations, block.conditions, shape);
    const logRows = sampled ? Math.log(Math.max(sampled.rows, LEAST_ROWS)) : null;
    return { shape: shape.hash, tests, constants, anchor, sampled: logRows };
  }

  private correct(step: EstimatorStep, block: Block, sampled?: SampleEstimate): EstimatorAnswer | undefined {
    const { store, model } = this.settings;
    const shape = store.surprisingOutlines.has(block.outline) && onlyTables(block) && this.shapes.of(step.plan);
    if (!shape || !store.surprisingShapes.has(shape.hash) || isWholeTable(block)) return undefined;
    const example = this.exampleOf(step, block, sampled);
    if (!example) return undefined;
    const examples: Examples = (count) =>
      store.examples.latest(example.shape, count).filter((one) => growthSince(one, this.stateOf) !== undefined);
    const rows = sampled
      ? correctSample(example, sampled.variance, examples, model)
      : correctStatistics(example, { rows: step.defaultRows, isJoin: block.relations.length > 1 }, examples, model);
    return rows === undefined ? undefined : { rows, source: sampled ? 'samples and neighbours' : 'neighbours' };
  }
}

function isWholeTable({ relations, conditions }: Block): boolean {
  const [first] = relations;
  return relations.length === 1 && first.kind === 'table' && first.conditions.length + conditions.length === 0;
}
