import { LOGICAL_KINDS } from '../algebra/logical-kinds.js';
import { MAX_PARTITIONS } from '../binder/limits.js';
import { Catalog } from '../catalog/catalog.js';
import { type CostModelName, costModels } from '../cost/built-in-models.js';
import type { CostModel } from '../cost/cost-model.js';
import type { OperatorRule, PhysicalProperty } from '../engine/operator-rule.js';
import { type Access, resolveAccess, type TableAccess } from '../engine/table-access.js';
import { PlanisphereError, suggest } from '../errors.js';
import { Hints } from '../hints/hints.js';
import { OPERATOR_NAMES } from '../plan/operator-names.js';
import type { OperatorName } from '../plan/physical-plan.js';
import type { RewriteOptions } from '../rewrite/rewrite.js';
import { OPTIONAL_REWRITES } from '../rewrite/rule-set.js';
import type { Estimator } from '../statistics/estimator.js';
import { OPTIONAL_SEARCH_RULES } from './rules.js';

const DEFAULT_BUDGET = 10_000;
const NO_ACCESS = new Map<string, Access>();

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
  /** Hints in pg_hint_plan's syntax, without the comment around them. They take the place of those in the SQL. */
  readonly hints?: string | undefined;
  /** The built-in operators that the engine has. All of them by default. */
  readonly operators?: Iterable<OperatorName> | undefined;
  /** Indexes, accepted filters, required keys and call costs, by table. */
  readonly access?: Readonly<Record<string, TableAccess>> | undefined;
  /** Rules that propose operators of your own. */
  readonly operatorRules?: readonly OperatorRule[] | undefined;
  /** Physical properties of your own, which those operators may require of their inputs. */
  readonly properties?: readonly PhysicalProperty[] | undefined;
}

const OPTION_NAMES: readonly string[] = [
  'catalog',
  'partitions',
  'parameters',
  'estimator',
  'costModel',
  'budget',
  'rules',
  'disabledRules',
  'hints',
  'operators',
  'access',
  'operatorRules',
  'properties',
  'onRule',
  'checkInvariants',
] satisfies (keyof OptimizeOptions)[];

export interface Settings extends Omit<OptimizeOptions, 'access' | 'hints' | 'parameters'> {
  readonly partitions: number;
  readonly estimator: Estimator | undefined;
  readonly costModel: CostModel;
  readonly budget: number;
  readonly disabledRules: ReadonlySet<string>;
  readonly hints: Hints;
  readonly operators: ReadonlySet<OperatorName> | undefined;
  readonly access: ReadonlyMap<string, Access>;
  readonly operatorRules: readonly OperatorRule[];
  readonly properties: readonly PhysicalProperty[];
}

/** Checks the options, which may come from JavaScript, and fills in their defaults. */
export function settingsOf(options: OptimizeOptions, hintsInSql?: string): Settings {
  if (typeof options !== 'object' || options === null) refuse('catalog', 'a Catalog', options);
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
  const { hints: comment = hintsInSql, access, operatorRules = [], properties = [] } = options;
  if (comment !== undefined && typeof comment !== 'string') refuse('hints', 'text', comment);
  checkExtensions('rules', options.rules ?? [], 'apply');
  checkExtensions('operatorRules', operatorRules, 'implement');
  checkExtensions('properties', properties, 'enforce');
  const hints = comment ? new Hints(comment) : Hints.NONE;
  const operators =
    options.operators && new Set<OperatorName>(['Custom', ...[...options.operators].map(knownOperator)]);
  const disabled = [...(disabledRules ?? [])].map((name) => knownRule(name, options));
  // An optional rule that is named for an operator goes with it, so that the rules that it would outdo step in.
  const lacking = operators
    ? OPERATOR_NAMES.filter((name) => !operators.has(name) && OPTIONAL_SEARCH_RULES.includes(name))
    : [];
  return {
    catalog,
    rules: options.rules,
    onRule: options.onRule,
    checkInvariants: options.checkInvariants,
    partitions,
    estimator: hints.correcting(estimator),
    costModel: costModelOf(costModel),
    budget,
    disabledRules: new Set(disabled.concat(lacking)),
    hints,
    operators,
    access: access ? resolveAccess(access, catalog) : NO_ACCESS,
    operatorRules,
    properties,
  };
}

export function costModelOf(model: OptimizeOptions['costModel'] = 'default'): CostModel {
  return typeof model === 'function' ? model : costModels[model];
}

function knownRule(name: string, { rules = [], operatorRules = [] }: OptimizeOptions): string {
  const own = [...rules, ...operatorRules].map((rule) => rule.name);
  return oneOf('optional rule', name, [...OPTIONAL_REWRITES, ...OPTIONAL_SEARCH_RULES, ...own]);
}

function knownOperator(name: OperatorName): OperatorName {
  return oneOf('operator', name, OPERATOR_NAMES);
}

function oneOf<Name extends string>(what: string, name: Name, known: readonly Name[]): Name {
  if (known.includes(name)) return name;
  const suggestion = suggest(String(name), known);
  const hint = suggestion === undefined ? '' : `; did you mean "${suggestion}"?`;
  throw new PlanisphereError('INVALID_ARGUMENT', `no ${what} is named "${name}"${hint}`, { suggestion });
}

function checkExtensions(option: string, extensions: unknown, method: string): void {
  if (!Array.isArray(extensions)) refuse(option, 'an array', extensions);
  const isRule = method !== 'enforce';
  for (const extension of extensions) {
    const hasMethod = typeof extension?.name === 'string' && typeof extension[method] === 'function';
    if (!hasMethod || (isRule && !Array.isArray(extension.on))) {
      refuse(
        option,
        `an array of objects with name${isRule ? ', on' : ''} and ${method}`,
        extension?.name ?? extension,
      );
    }
    if (isRule) for (const kind of extension.on) oneOf(`kind of operator for ${extension.name}`, kind, LOGICAL_KINDS);
  }
}

/** Other options are let through, so that one object can serve a database and the optimizer. */
export function refuseMisspeltOptions(options: OptimizeOptions): void {
  for (const name in options)
    if (!OPTION_NAMES.includes(name) && suggest(name, OPTION_NAMES)) oneOf('option', name, OPTION_NAMES);
}

function refuse(option: string, expected: string, found: unknown): never {
  const shown = typeof found === 'string' ? `"${found}"` : String(found);
  throw new PlanisphereError('INVALID_ARGUMENT', `the option ${option} must be ${expected}, not ${shown}`);
}
