import { Catalog } from '../catalog/catalog.js';
import { type CostModelName, costModels } from '../cost/built-in-models.js';
import type { CostModel } from '../cost/cost-model.js';
import { PlanisphereError, suggest } from '../errors.js';
import type { RewriteOptions } from '../rewrite/rewrite.js';
import { OPTIONAL_REWRITES } from '../rewrite/rule-set.js';
import type { Estimator } from '../statistics/estimator.js';
import { OPTIONAL_SEARCH_RULES } from './rules.js';

/** The most partitions that a plan can be made for. */
export const MAX_PARTITIONS = 1024;

const DEFAULT_BUDGET = 10_000;

/** How to optimize. Only `catalog` is required. */
export interface OptimizeOptions extends Omit<RewriteOptions, 'ids'> {
  readonly catalog: Catalog;
  /** The number of nodes, sharing nothing, that will run the plan. 1 by default. */
  readonly partitions?: number | undefined;
  /** The values of `$1`, `$2` and so on. */
  readonly parameters?: readonly unknown[] | undefined;
  /** Overrides the rows that the statistics give for a step. */
  readonly estimator?: Estimator | undefined;
  readonly costModel?: CostModelName | CostModel | undefined;
  /** The most join pairs to enumerate for each tree of joins before settling for less. 10,000 by default. */
  readonly budget?: number | undefined;
  /** The names of optional rules, of the rewrites or the search, that must not fire. */
  readonly disabledRules?: Iterable<string> | undefined;
}

export interface Settings extends OptimizeOptions {
  readonly partitions: number;
  readonly estimator: Estimator | undefined;
  readonly costModel: CostModel;
  readonly budget: number;
  readonly disabledRules: ReadonlySet<string>;
}

/** Checks the options, which may come from JavaScript, and fills in their defaults. */
export function settingsOf(options: OptimizeOptions): Settings {
  const { catalog, partitions = 1, estimator, costModel = 'default', budget = DEFAULT_BUDGET, disabledRules } = options;
  if (!(catalog instanceof Catalog)) refuse('catalog', 'a Catalog', catalog);
  if (!Number.isInteger(partitions) || partitions < 1 || partitions > MAX_PARTITIONS) {
    refuse('partitions', `an integer from 1 to ${MAX_PARTITIONS}`, partitions);
  }
  if (estimator !== undefined && typeof estimator !== 'function') refuse('estimator', 'a function', estimator);
  if (typeof costModel !== 'function' && !Object.hasOwn(costModels, costModel)) {
    refuse('costModel', `a function or one of ${Object.keys(costModels).join(', ')}`, costModel);
  }
  if (typeof budget !== 'number' || !(budget >= 0)) refuse('budget', 'a number that is not negative', budget);
  if (typeof disabledRules === 'string') refuse('disabledRules', 'a list of names', disabledRules);
  return {
    catalog,
    rules: options.rules,
    onRule: options.onRule,
    checkInvariants: options.checkInvariants,
    partitions,
    estimator,
    costModel: typeof costModel === 'function' ? costModel : costModels[costModel],
    budget,
    disabledRules: new Set([...(disabledRules ?? [])].map((name) => knownRule(name, options))),
  };
}

function knownRule(name: string, { rules = [] }: OptimizeOptions): string {
  const known = [...OPTIONAL_REWRITES, ...OPTIONAL_SEARCH_RULES, ...rules.map((rule) => rule.name)];
  if (known.includes(name)) return name;
  const suggestion = suggest(String(name), known);
  const hint = suggestion === undefined ? '' : `; did you mean "${suggestion}"?`;
  throw new PlanisphereError('INVALID_ARGUMENT', `no optional rule is named "${name}"${hint}`, { suggestion });
}

function refuse(option: string, expected: string, found: unknown): never {
  const shown = typeof found === 'string' ? `"${found}"` : String(found);
  throw new PlanisphereError('INVALID_ARGUMENT', `the option ${option} must be ${expected}, not ${shown}`);
}
