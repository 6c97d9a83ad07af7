import { distinctColumns } from './algebra/builders.js';
import { ColumnSet } from './algebra/column-set.js';
import { IdSource } from './algebra/id-source.js';
import type { LogicalQuery } from './algebra/logical-plan.js';
import { columnOf } from './algebra/plan-structure.js';
import { withUniqueAliases } from './algebra/unique-aliases.js';
import { bindSql } from './binder/bind.js';
import { checkOperators } from './engine/missing-operators.js';
import { withSubqueriesGivingKeys } from './engine/subquery-keys.js';
import { hintComment } from './hints/parse-hints.js';
import { Memo } from './memo/memo.js';
import { extractPlan } from './plan/extract-plan.js';
import { PlanSpace } from './plan/plan-space.js';
import type { Plan } from './plan/plan.js';
import { type SearchView, viewMemo } from './plan/search-view.js';
import { SINGLE } from './properties/distribution.js';
import { requirement } from './properties/requirement.js';
import { rewrite } from './rewrite/rewrite.js';
import { cheapestChoice, type Choice } from './search/choice.js';
import { type OptimizeOptions, refuseMisspeltOptions, type Settings, settingsOf } from './search/options.js';
import { PlanRanking } from './search/plan-ranking.js';
import { Search, type Winner } from './search/search.js';

/** The cheapest plan for one SQL query. It needs no database and reads no data. */
export function optimize(sql: string, options: OptimizeOptions): Plan {
  return bestPlan(searchSql(sql, options));
}

/** The cheapest plan for a bound query. `ids` is the source that its columns came from. */
export function optimizeQuery(query: LogicalQuery, ids: IdSource, options: OptimizeOptions): Plan {
  return bestPlan(searchQuery(query, ids, settingsOf(options)));
}

/** Every plan that the optimizer considers for one SQL query, to count, list or sample. */
export function planSpace(sql: string, options: OptimizeOptions): PlanSpace {
  const searched = searchSql(sql, options);
  const ranking = new PlanRanking(searched.root);
  return new PlanSpace(cheapestChoice(searched.root), ranking, (choice) => toPlan(searched, choice));
}

/** Optimizes one SQL query, and shows the memo and the rules that fired beside the plan. */
export function inspectSearch(sql: string, options: OptimizeOptions): SearchView {
  const fired = new Map<string, number>();
  const onRule = (name: string): void => {
    fired.set(name, (fired.get(name) ?? 0) + 1);
    options.onRule?.(name);
  };
  const searched = searchSql(sql, { ...options, onRule });
  const plan = bestPlan(searched);
  const memo = viewMemo(searched.root, plan);
  return { plan, ...memo, rules: Array.from(fired, ([name, count]) => ({ name, count })) };
}

interface SearchedQuery {
  readonly outputs: LogicalQuery['outputs'];
  readonly root: Winner;
}

function searchSql(sql: string, options: OptimizeOptions): SearchedQuery {
  refuseMisspeltOptions(options);
  const settings = settingsOf(options, hintComment(sql));
  const ids = new IdSource();
  return searchQuery(bindSql(sql, { catalog: settings.catalog, ids, parameters: options.parameters }), ids, settings);
}

function searchQuery(query: LogicalQuery, ids: IdSource, settings: Settings): SearchedQuery {
  const context = { ids, ...settings };
  const { plan, outputs, orderBy } = rewrite(query, context);
  const memo = new Memo(context);
  const prepared = withUniqueAliases(withSubqueriesGivingKeys(plan, settings.access));
  const group = memo.insert(prepared, ColumnSet.of([...outputs, ...orderBy].map(columnOf)));
  const root = new Search(memo, settings).optimize(group, requirement(SINGLE, orderBy));
  return { outputs, root };
}

function bestPlan(searched: SearchedQuery): Plan {
  return toPlan(searched, cheapestChoice(searched.root));
}

function toPlan({ outputs, root: { search } }: SearchedQuery, choice: Choice): Plan {
  const root = extractPlan(choice, distinctColumns(outputs.map(columnOf)));
  const { partitions, operators, hints } = search.settings;
  checkOperators(root, operators);
  return { root, outputs, partitions, search: search.memo.report(), hints: hints.report(choice) };
}
