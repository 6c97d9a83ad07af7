import {
  type BenchmarkReport,
  type BenchmarkSettings,
  type Check,
  type Power,
  type PowerReport,
  type QueryChange,
  type QueryReport,
  type RegressionLimit,
  settledMs,
  type Throughput,
  type ThroughputReport,
  type Timing,
} from '@planisphere/tpch';
import { countOf, formatCount, formatDuration } from '../terminal/output.js';

const MEASURE_NAMES = { rows: 'intermediate rows', time: 'time' };

function tableLine(label: string, cells: readonly string[], answer: string): string {
  return `${label.padEnd(5)}${cells.map((cell) => cell.padStart(10)).join('')}  ${answer}`.trimEnd();
}

function timeCells(own: Omit<Timing, 'runsMs'>, peer: Omit<Timing, 'runsMs'> | undefined): string[] {
  const cells = [own.firstMs.toFixed(1), own.warmMs?.toFixed(1) ?? '-'];
  return peer ? [...cells, ...timeCells(peer, undefined), `${(settledMs(peer) / settledMs(own)).toFixed(2)}x`] : cells;
}

function total(timings: readonly Timing[]): Omit<Timing, 'runsMs'> {
  const sum = (timeOf: (timing: Timing) => number): number => timings.reduce((time, next) => time + timeOf(next), 0);
  return { firstMs: sum(({ firstMs }) => firstMs), warmMs: timings[0].warmMs && sum(settledMs) };
}

function verdict(check: Check): string {
  return check.status === 'wrong' ? 'WRONG' : check.status;
}

function names(queries: readonly { query: number }[]): string {
  return queries.map(({ query }) => `Q${query}`).join(', ');
}

export function headingLines(
  { scaleFactor, threads, partitions, runs, seed, learning, files, durable }: BenchmarkSettings,
  compare: boolean,
): string[] {
  const facts = [
    `TPC-H at scale factor ${scaleFactor}`,
    ...(files ? [`${files} files in place`] : []),
    ...(durable ? ['on disk'] : []),
    countOf(threads, 'thread'),
    ...(partitions > 1 ? [countOf(partitions, 'partition')] : []),
    countOf(runs, 'run'),
    seed === undefined ? 'validation parameters' : `seed ${seed}`,
    ...(learning ? ['learning'] : []),
  ];
  const peerCells = compare ? ['DuckDB', 'DuckDB', ''] : [];
  return [
    facts.join(', '),
    '',
    ...(compare ? [tableLine('', ['', '', ...peerCells], '')] : []),
    tableLine(
      'query',
      ['first ms', 'warm ms', ...(compare ? ['first ms', 'warm ms', 'speed-up'] : []), 'rows'],
      'answer',
    ),
  ];
}

export function queryLine(report: QueryReport): string {
  return tableLine(
    `Q${report.query}`,
    [...timeCells(report, report.duckdb), formatCount(report.rows)],
    verdict(report.check),
  );
}

function answersLine(queries: readonly QueryReport[]): string {
  const checked = queries.flatMap(({ check }) => (check.status === 'not checked' ? [] : check));
  if (checked.length === 0) {
    return 'Answers not checked: the known ones are for scale factors 0.01 and 1 without --seed. Try --compare.';
  }
  const right = checked.filter(({ status }) => status === 'ok');
  const standards = new Set(checked.flatMap(({ against }) => against));
  return `${right.length} of ${queries.length} answers right, checked against ${[...standards].join(' and ')}.`;
}

function streamVerdict(check: Check, answers: number): string {
  if (check.status !== 'ok' || !check.unchecked) return `answers ${verdict(check)}`;
  return `${countOf(answers - check.unchecked, 'answer')} ok, and ${check.unchecked} on changed tables not checked`;
}

function powerLines(report: PowerReport): string[] {
  const times = ({ refreshes: [first, second], queries }: Power): string =>
    [first, { name: 'queries', ms: queries.reduce((sum, { ms }) => sum + ms, 0) }, second]
      .map(({ name, ms }) => `${name} ${formatDuration(ms)}`)
      .join(', ');
  return [
    `Power test: ${times(report)}; ${streamVerdict(report.check, report.queries.length)}.`,
    ...(report.duckdb ? [`DuckDB's power test: ${times(report.duckdb)}.`] : []),
  ];
}

function throughputLines(report: ThroughputReport): string[] {
  const rate = ({ elapsedMs, queriesPerHour }: Throughput): string =>
    `${formatDuration(elapsedMs)}, ${formatCount(Math.round(queriesPerHour))} queries an hour`;
  const streams = countOf(report.streams.length, 'stream') + (report.refreshes ? ' and refreshes' : '');
  return [
    `Throughput with ${streams}: ${rate(report)}; ${streamVerdict(report.check, report.streams.flat().length)}.`,
    ...(report.duckdb ? [`DuckDB's throughput: ${rate(report.duckdb)}.`] : []),
  ];
}

function metricLines({ power, throughput, qphH }: BenchmarkReport): string[] {
  if (!qphH) return [];
  const line = (label: string, cells: readonly string[]): string =>
    label.padEnd(16) + cells.map((cell) => cell.padStart(12)).join('');
  const figures = (label: string, own = 0, peer?: number): string => {
    const values = (peer ? [own, peer] : [own]).map((value) => formatCount(Math.round(value)));
    return line(label, peer ? [...values, `${(own / peer).toFixed(2)}x`] : values);
  };
  return [
    '',
    line('not audited', qphH.duckdb ? ['Planisphere', 'DuckDB', 'ratio'] : []).trimEnd(),
    figures('Power@Size', power?.atSize, power?.duckdb?.atSize),
    figures('Throughput@Size', throughput?.atSize, throughput?.duckdb?.atSize),
    figures('QphH@Size', qphH.own, qphH.duckdb),
  ];
}

export function summaryLines(report: BenchmarkReport): string[] {
  const { settings, queries, loadMs, reused, power, throughput } = report;
  const peerTimings = queries.flatMap(({ duckdb }) => duckdb ?? []);
  const loading = reused ? 'Reused the tables, and undid their refreshes' : 'Generated and loaded the tables';
  return [
    tableLine('total', timeCells(total(queries), peerTimings.length > 0 ? total(peerTimings) : undefined), ''),
    '',
    `${settings.files ? 'Opened the files' : loading} in ${formatDuration(loadMs)}.`,
    answersLine(queries),
    ...(power ? powerLines(power) : []),
    ...(throughput ? throughputLines(throughput) : []),
    ...metricLines(report),
  ];
}

export function baselineLines(changes: readonly QueryChange[], { measure, percent }: RegressionLimit): string[] {
  const replanned = changes.filter(({ planChanged }) => planChanged);
  const regressed = changes.filter((change) => change.regressed);
  const format = measure === 'rows' ? formatCount : formatDuration;
  return [
    '',
    replanned.length > 0
      ? `Plans changed since the baseline: ${names(replanned)}.`
      : 'No plan changed since the baseline.',
    ...regressed.map(
      ({ query, before, after }) =>
        `Q${query}: ${MEASURE_NAMES[measure]} grew from ${format(before)} to ${format(after)}.`,
    ),
    ...(regressed.length === 0 ? [`No query's ${MEASURE_NAMES[measure]} grew by more than ${percent}%.`] : []),
  ];
}

/** The reasons, if any, to exit with an error. */
export function failureMessages(
  { queries, power, throughput }: BenchmarkReport,
  changes: readonly QueryChange[],
  { measure, percent }: RegressionLimit,
): string[] {
  const checks = [...queries, power, throughput].flatMap((part) => part?.check ?? []);
  const wrong = checks.flatMap((check) =>
    check.status === 'wrong' ? `wrong answer to ${check.difference} (${check.against})` : [],
  );
  const regressed = changes.filter((change) => change.regressed);
  return regressed.length > 0
    ? [...wrong, `${MEASURE_NAMES[measure]} grew by more than ${percent}% in ${names(regressed)}`]
    : wrong;
}
