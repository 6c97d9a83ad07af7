import {
  type Estimator,
  type EstimatorStep,
  type Hash,
  optimize,
  type OptimizeOptions,
  PlanisphereError,
} from '@planisphere/cascades';
import { type SimilarityModel, weightedNeighbours } from './feedback/models.js';
import { PlanStore } from './feedback/plan-store.js';
import type { SampleResult } from './samples/sample-estimator.js';
import type { Sampler } from './samples/sampler.js';
import { type EstimateSource, Session, type SessionSettings } from './session.js';
import { RecentMap } from './state/recent-map.js';
import { readState, writeState } from './state/saved-state.js';
import { checkRows, StatementLearner } from './statement.js';

const ALL_SOURCES: readonly EstimateSource[] = ['samples', 'planStore', 'neighbours'];
const DEFAULT_CAPACITY = 20_000;
const DEFAULT_SAMPLE_BUDGET = 8_000_000;
const KEPT_SAMPLE_RESULTS = 10_000;

/** How to estimate. An option that is left out has its default. */
export interface EstimateOptions {
  /** The sources that may answer. All by default. */
  readonly sources?: readonly EstimateSource[] | undefined;
  /** How neighbours make an estimate. `weightedNeighbours` by default. */
  readonly model?: SimilarityModel | undefined;
  /** Without one, there are no estimates from samples. */
  readonly sampler?: Sampler | undefined;
  /** The work that sampling may take in one optimization, where testing one number is 1. 8,000,000 by default. */
  readonly sampleBudget?: number | undefined;
}

/** What `new Learner` takes. */
export interface LearnerOptions extends EstimateOptions {
  /** The most observations that are kept; the oldest go first. 20,000 by default. */
  readonly capacity?: number | undefined;
}

function checkOptions({ sources = [], model, sampler, sampleBudget = 0, capacity = 1 }: LearnerOptions): void {
  const demand = (holds: boolean, option: string, expected: string): void => {
    if (!holds) throw new PlanisphereError('INVALID_ARGUMENT', `the option ${option} must be ${expected}`);
  };
  const areSources = Array.isArray(sources) && sources.every((source) => ALL_SOURCES.includes(source));
  demand(areSources, 'sources', `a list of any of ${ALL_SOURCES.join(', ')}`);
  demand(model === undefined || typeof model === 'function', 'model', 'a function');
  demand(sampler === undefined || typeof sampler?.sample === 'function', 'sampler', 'an object with a sample method');
  demand(typeof sampleBudget === 'number' && sampleBudget >= 0, 'sampleBudget', 'a number that is not negative');
  demand(Number.isInteger(capacity) && capacity >= 1, 'capacity', 'a whole number of at least 1');
}

/** Estimates rows from samples and from the true counts that it is told. It needs no database. */
export class Learner {
  readonly #options: LearnerOptions;
  readonly #sessions = new WeakMap<EstimatorStep['search'], Session>();
  readonly #sampleResults = new RecentMap<Hash, SampleResult>(KEPT_SAMPLE_RESULTS);
  #store: PlanStore;

  constructor(options: LearnerOptions = {}) {
    checkOptions(options);
    this.#options = options;
    this.#store = this.#emptyStore();
  }

  /** For the `estimator` option of any number of optimizations. It leaves to the statistics what it knows nothing of. */
  readonly estimator: Estimator = (step) => {
    let session = this.#sessions.get(step.search);
    if (!session) this.#sessions.set(step.search, (session = new Session(step.search, this.#settings())));
    return session.estimate(step);
  };

  /** The size of what has been learned, as `save` writes it. */
  get modelBytes(): number {
    return new TextEncoder().encode(this.save()).length;
  }

  /** Learns a query's true rows. Gives false if they tell nothing of any step, as under a LIMIT. */
  observe(sql: string, rows: number, options: OptimizeOptions): boolean {
    checkRows(rows);
    const statement = this.statement();
    return statement.observe(optimize(sql, { ...options, estimator: statement.estimator }), rows);
  }

  /** For an engine that reports the rows at each node. The answers of `override` come before all others. */
  statement(options: EstimateOptions = {}, override?: Estimator): StatementLearner {
    checkOptions(options);
    return new StatementLearner(() => this.#settings(options), override);
  }

  /** Drops every observation of a table. */
  forget(table: string): void {
    this.#store.forget(table);
  }

  /** Drops every observation. */
  clear(): void {
    this.#store = this.#emptyStore();
  }

  /** What has been learned, as versioned JSON. It holds numbers from the conditions of queries. */
  save(): string {
    return writeState(this.#store.all());
  }

  /** Replaces what has been learned with a text from `save`. One that is damaged or newer changes nothing. */
  load(text: string): void {
    const observations = readState(text);
    this.clear();
    for (const observation of observations) this.#store.add(observation);
  }

  #emptyStore(): PlanStore {
    return new PlanStore(this.#options.capacity ?? DEFAULT_CAPACITY);
  }

  #settings(given: EstimateOptions = {}): SessionSettings {
    const own = this.#options;
    return {
      store: this.#store,
      sampleResults: this.#sampleResults,
      sources: given.sources ?? own.sources ?? ALL_SOURCES,
      model: given.model ?? own.model ?? weightedNeighbours,
      sampler: given.sampler ?? own.sampler,
      sampleBudget: given.sampleBudget ?? own.sampleBudget ?? DEFAULT_SAMPLE_BUDGET,
    };
  }
}
