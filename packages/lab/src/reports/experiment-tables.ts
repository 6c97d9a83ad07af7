import { csvField, looksLikeFormula } from '@planisphere/database';
import type { ContenderReport, ExperimentReport, QueryOutcome } from '../experiment/report.js';
import { figure } from '../html/page.js';
import { decimal, type TextTable, textTable } from './figures.js';

const CSV_FIELDS = [
  'subPlans',
  'delegated',
  'medianQError',
  'maxQError',
  'pError',
  'planDigest',
  'planningMs',
  'runMs',
  'failure',
  'rankCorrelation',
] as const satisfies readonly (keyof QueryOutcome)[];

const whole = (value: number | undefined, unit = ''): string | undefined =>
  value === undefined ? undefined : figure(value) + unit;

/** The query on which a contender's plan gains most on the first contender's. */
function bestGain(
  { queries }: ContenderReport,
  { contenders: [first], settings }: ExperimentReport,
): string | undefined {
  const gains = queries.flatMap(({ query, runMs }, index) => {
    const { runMs: before, failure } = first.queries[index];
    const baseMs = failure === 'timeout' ? settings.timeoutMs : before;
    return runMs && baseMs && baseMs > runMs ? { query, gain: baseMs / runMs } : [];
  });
  const best = gains.sort((left, right) => right.gain - left.gain).at(0);
  return best && `${decimal(best.gain)}x on ${best.query}`;
}

/** A row for each contender, in two tables: its estimates, and the plans that they lead to. */
export function summaryTables(report: ExperimentReport): TextTable[] {
  const estimates = textTable<ContenderReport>(
    [
      ['contender', ({ name }) => name],
      ['q-error p50', ({ qError }) => qError?.p50],
      ['p95', ({ qError }) => qError?.p95],
      ['p99', ({ qError }) => qError?.p99],
      ['max', ({ qError }) => qError?.max],
      ['delegated', ({ delegatedShare: share }) => whole(share && 100 * share, '%')],
      ['training ms', ({ trainingMs }) => trainingMs],
      ['model bytes', ({ modelBytes }) => whole(modelBytes)],
    ],
    report.contenders,
  );
  const plans = textTable<ContenderReport>(
    [
      ['contender', ({ name }) => name],
      ['P-error p50', ({ pError }) => pError?.p50],
      ['max', ({ pError }) => pError?.max],
      ['planning ms', ({ planningMs }) => planningMs],
      ['run ms', ({ runMs }) => runMs],
      ['unfinished', ({ queries }) => whole(queries.filter(({ failure }) => failure).length || undefined)],
      ['cost-time rank', ({ rankCorrelation }) => rankCorrelation],
      ['best gain on the first', (contender) => bestGain(contender, report)],
    ],
    report.contenders,
  );
  return [estimates, plans];
}

/** What the figures were measured on. */
export function experimentScope({
  trainingQueries,
  testQueries,
  settings,
  uncountedSubPlans,
}: ExperimentReport): string {
  const scope = `Training queries: ${trainingQueries}. Test queries: ${testQueries.length}. Seed: ${settings.seed}.`;
  return uncountedSubPlans === 0
    ? scope
    : `${scope} Sub-plans left out because their count did not finish: ${uncountedSubPlans}.`;
}

function cellOf(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  return csvField(looksLikeFormula(value) ? `'${value}` : value);
}

/** A row for each query and contender. */
export function experimentCsv({ contenders }: ExperimentReport): string {
  const rows = contenders.flatMap(({ name, queries }) =>
    queries.map((outcome) => [outcome.query, name, ...CSV_FIELDS.map((field) => outcome[field])]),
  );
  return [['query', 'contender', ...CSV_FIELDS], ...rows].map((row) => `${row.map(cellOf).join(',')}\n`).join('');
}
