import { IdSource } from '../../algebra/id-source.js';
import { bindSql } from '../../binder/bind.js';
import { referencedTables } from '../../binder/referenced-tables.js';
import { Catalog } from '../../catalog/catalog.js';
import { checkObject, readList, readText, refuse } from '../../catalog/check-json.js';
import type { SchemaDescription } from '../../catalog/descriptions.js';
import type { CostModelName } from '../../cost/built-in-models.js';
import { PlanisphereError } from '../../errors.js';
import { hintComment } from '../../hints/parse-hints.js';
import { optimizeQuery } from '../../optimize.js';
import type { OperatorName } from '../../plan/physical-plan.js';
import type { Plan } from '../../plan/plan.js';
import { type OptimizeOptions, settingsOf } from '../../search/options.js';
import {
  type Costs,
  type DumpedAccess,
  type Estimates,
  recordAccess,
  recordCosts,
  recordEstimates,
  replayAccess,
  replayCosts,
  replayEstimates,
} from './answers.js';
import { type DumpedParameter, readParameter, writeParameter } from './parameters.js';
import { SchemaExcerpt } from './schema-excerpt.js';

const VERSION = 1;

/** One optimization as plain JSON, with the part of the catalog that it used. */
export interface Dump {
  readonly version: number;
  readonly sql: string;
  readonly parameters?: readonly DumpedParameter[];
  /** What `now()` gave, in milliseconds. */
  readonly now: number;
  readonly schema: SchemaDescription;
  /** Names that a provider answered with a table of another name. */
  readonly synonyms?: Readonly<Record<string, string>>;
  readonly options: {
    readonly partitions?: number;
    /** Null for no limit. */
    readonly budget?: number | null;
    readonly costModel?: CostModelName;
    readonly disabledRules?: readonly string[];
    readonly operators?: readonly OperatorName[];
    readonly hints?: string;
    readonly checkInvariants?: boolean;
  };
  readonly access?: Readonly<Record<string, DumpedAccess>>;
  readonly estimates?: Estimates;
  readonly costs?: Costs;
  /** Whether the cost model had a `fixedCost`, whose answers are among `costs`. */
  readonly hasFixedCost?: boolean;
  /** The names of the caller's rules and properties, which a replay must be given. */
  readonly extensions?: readonly string[];
}

/** Optimizes a query as `optimize` does, and gives all that `replay` needs to do so again without the catalog. */
export function dump(sql: string, given: OptimizeOptions): Dump {
  const options = { ...given, disabledRules: listOf(given?.disabledRules), operators: listOf(given?.operators) };
  settingsOf(options);
  const { estimator, costModel, partitions, budget, disabledRules, operators, hints, checkInvariants } = options;
  const excerpt = new SchemaExcerpt(options.catalog, referencedTables(sql));
  const access = Object.entries(options.access ?? {}).flatMap(([table, own]) =>
    excerpt.has(table) ? [{ table, ...recordAccess(own) }] : [],
  );
  const [now, estimates, costs]: [number, Estimates, Costs] = [Date.now(), {}, []];
  try {
    optimizeAt(now, sql, {
      ...options,
      catalog: excerpt.catalog,
      estimator: estimator && recordEstimates(estimator, estimates),
      costModel: typeof costModel === 'function' ? recordCosts(costModel, costs) : costModel,
      access: Object.fromEntries(access.map((entry) => [entry.table, entry.access])),
    });
  } catch (error) {
    // A fault of the optimizer's own is what a dump is most wanted for.
    if (!(error instanceof PlanisphereError && error.code === 'INTERNAL')) throw error;
  }
  return compacted({
    version: VERSION,
    sql,
    parameters: options.parameters?.map(writeParameter),
    now,
    schema: excerpt.describe(),
    synonyms: excerpt.synonyms.size > 0 ? Object.fromEntries(excerpt.synonyms) : undefined,
    options: {
      partitions,
      budget,
      disabledRules,
      operators,
      hints,
      checkInvariants,
      ...(typeof costModel === 'string' && { costModel }),
    },
    access: access.length > 0 ? Object.fromEntries(access.map((entry) => [entry.table, entry.dumped])) : undefined,
    estimates: estimator && estimates,
    costs: typeof costModel === 'function' ? costs : undefined,
    hasFixedCost: typeof costModel === 'function' ? costModel.fixedCost !== undefined : undefined,
    extensions: extensionNames(options),
  });
}

/** Optimizes a dump's query again. `overrides` take the place of its options, and supply your own rules and properties. */
export function replay(dumped: Dump, overrides: Partial<OptimizeOptions> = {}): Plan {
  checkObject(dumped, 'dump');
  if (dumped.version !== VERSION)
    refuse('dump.version', `is ${dumped.version}, and only version ${VERSION} can be read`);
  if (!Number.isSafeInteger(dumped.now)) refuse('dump.now', 'must be a whole number');
  checkObject(dumped.options, 'dump.options');
  const given = extensionNames(overrides);
  readList(dumped.extensions ?? [], 'dump.extensions', (name) => {
    if (!given.includes(name)) refuse('the dump', `was made with ${name}, which is code; pass it to replay too`);
  });
  const { options, estimates, costs, access = {} } = dumped;
  return optimizeAt(dumped.now, readText(dumped.sql, 'dump.sql'), {
    ...options,
    catalog: catalogOf(dumped),
    parameters: readList(dumped.parameters ?? [], 'dump.parameters', readParameter),
    budget: options.budget === null ? Infinity : options.budget,
    estimator: estimates && replayEstimates(estimates),
    costModel: costs ? replayCosts(costs, dumped.hasFixedCost === true) : options.costModel,
    access: Object.fromEntries(Object.entries(access).map(([table, own]) => [table, replayAccess(own)])),
    ...overrides,
  });
}

function optimizeAt(now: number, sql: string, options: OptimizeOptions): Plan {
  const { catalog, parameters, hints = hintComment(sql) } = options;
  const ids = new IdSource();
  return optimizeQuery(bindSql(sql, { catalog, ids, parameters, now }), ids, { ...options, hints });
}

function catalogOf({ schema, synonyms = {} }: Dump): Catalog {
  return Object.entries(synonyms).reduce(
    (catalog, [name, table]) =>
      catalog.with(catalog.entry(table) ?? refuse(`dump.synonyms.${name}`, 'names no table'), name),
    Catalog.fromObjects(schema),
  );
}

function extensionNames({ rules = [], operatorRules = [], properties = [] }: Partial<OptimizeOptions>): string[] {
  return [...rules, ...operatorRules, ...properties].map(({ name }) => name);
}

/** An iterator can be read only once. */
function listOf<Item>(items: Iterable<Item> | undefined): Item[] | undefined {
  return items && [...items];
}

/** A copy as JSON holds it, without the empty lists that are also the defaults. */
function compacted(dumped: Dump): Dump {
  const isDefault = (key: string, value: unknown): boolean =>
    /^(\w+Keys|views|types|functions|extensions)$/.test(key) && Array.isArray(value) && value.length === 0;
  return JSON.parse(JSON.stringify(dumped, (key, value: unknown) => (isDefault(key, value) ? undefined : value)));
}
