import { PlanisphereError } from '@planisphere/database';
import { type BenchmarkSettings, type QueryReport, REPORT_VERSION, settledMs } from './report.js';

type BaselineQuery = Pick<QueryReport, 'query' | 'planDigest' | 'intermediateRows' | 'firstMs' | 'warmMs'>;

/** The part of an earlier report that a later one is compared with. */
export interface Baseline {
  readonly queries: readonly BaselineQuery[];
}

/** What counts as a regression. */
export interface RegressionLimit {
  /** Intermediate row counts do not depend on the machine or its load; times do. */
  readonly measure: 'rows' | 'time';
  /** The growth allowed in any one query. */
  readonly percent: number;
}

/** One query beside its baseline. */
export interface QueryChange {
  readonly query: number;
  readonly planChanged: boolean;
  readonly before: number;
  readonly after: number;
  readonly regressed: boolean;
}

/** With other values of these, the two runs did different work. */
const SETTINGS_THAT_MUST_MATCH = ['scaleFactor', 'partitions', 'seed', 'files'] as const;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function isBaselineQuery(value: unknown): value is BaselineQuery {
  if (!isRecord(value) || typeof value.planDigest !== 'string') return false;
  return [value.query, value.intermediateRows, value.firstMs, value.warmMs ?? 0].every(Number.isFinite);
}

function unusable(reason: string): PlanisphereError {
  return new PlanisphereError('BAD_FILE', `The baseline ${reason}`);
}

/** Takes an earlier report, as parsed JSON, and makes sure that it can stand beside a run of these queries. */
export function toBaseline(report: unknown, settings: BenchmarkSettings, chosen: readonly number[]): Baseline {
  if (!isRecord(report) || report.version === undefined) throw unusable('is not a benchmark report');
  const { version, settings: earlier, queries } = report;
  if (version !== REPORT_VERSION)
    throw unusable(`has version ${version}, and this release reads version ${REPORT_VERSION}`);
  if (!isRecord(earlier) || !Array.isArray(queries) || !queries.every(isBaselineQuery)) {
    throw unusable('lacks its settings or some figures of its queries');
  }
  const changed = SETTINGS_THAT_MUST_MATCH.find((name) => earlier[name] !== settings[name]);
  if (changed)
    throw unusable(`has ${changed} ${earlier[changed] ?? 'unset'}, and this run ${settings[changed] ?? 'unset'}`);
  const missing = chosen.filter((number) => !queries.some(({ query }) => query === number));
  if (missing.length > 0) throw unusable(`has no figures for Q${missing.join(', Q')}`);
  return { queries };
}

/** Sets each query beside its baseline. */
export function compareWithBaseline(
  queries: readonly BaselineQuery[],
  baseline: Baseline,
  { measure, percent }: RegressionLimit,
): QueryChange[] {
  const valueOf = (query: BaselineQuery): number => (measure === 'rows' ? query.intermediateRows : settledMs(query));
  return queries.flatMap((current) => {
    const earlier = baseline.queries.find(({ query }) => query === current.query);
    if (!earlier) return [];
    const [before, after] = [valueOf(earlier), valueOf(current)];
    const planChanged = current.planDigest !== earlier.planDigest;
    return { query: current.query, planChanged, before, after, regressed: 100 * after > (100 + percent) * before };
  });
}
