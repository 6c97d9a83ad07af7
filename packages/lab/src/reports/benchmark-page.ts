import { type BenchmarkReport, type QueryReport, settledMs } from '@planisphere/tpch';
import { markup } from '../html/markup.js';
import { figure, htmlPage } from '../html/page.js';
import { machineText, tableMarkup, textTable } from './figures.js';
import { type Chart, CHART_STYLE, drawCharts, LOG_AXIS, type Plot } from './plots.js';

const speedUp = (query: QueryReport): number | undefined => query.duckdb && settledMs(query.duckdb) / settledMs(query);
const megabytes = ({ peakBytes }: QueryReport): number => peakBytes / 2 ** 20;

function chartsOf({ queries }: BenchmarkReport, plot: Plot): (Chart | false)[] {
  const byQuery = { height: 260, x: { label: 'query', type: 'band' } } as const;
  const times = queries.flatMap(({ query, duckdb, ...own }) => [
    { query, engine: 'Planisphere', ms: settledMs(own) },
    ...(duckdb ? [{ query, engine: 'DuckDB', ms: settledMs(duckdb) }] : []),
  ]);
  const errors = queries.flatMap(({ query, qErrors }) => qErrors.map((qError) => ({ query, qError })));
  const bars = (
    caption: string,
    label: string,
    y: (query: QueryReport) => number | undefined,
    rule: number,
  ): Chart => ({
    caption,
    options: {
      ...byQuery,
      y: { label, grid: true },
      marks: [plot.barY(queries, { x: 'query', y, fill: 'steelblue' }), plot.ruleY([rule])],
    },
  });
  const engines = [...new Set(times.map(({ engine }) => engine))];
  return [
    {
      caption: 'Time',
      options: {
        height: 260,
        color: { legend: true, domain: engines },
        fx: { label: 'query', axis: 'bottom', padding: 0.15 },
        x: { axis: null, padding: 0, domain: engines },
        y: { label: 'ms', grid: true },
        marks: [plot.barY(times, { fx: 'query', x: 'engine', y: 'ms', fill: 'engine' })],
      },
    },
    queries.some(speedUp) && bars("DuckDB's time over Planisphere's", 'ratio', speedUp, 1),
    bars('Peak memory above the tables', 'MB', megabytes, 0),
    {
      caption: "The error of each operator's row estimate",
      options: {
        height: 260,
        x: {
          label: 'query',
          type: 'point',
          domain: queries.map(({ query }) => query).sort((left, right) => left - right),
        },
        y: { ...LOG_AXIS, label: 'q-error' },
        marks: [plot.dot(errors, { x: 'query', y: 'qError', fill: 'steelblue', fillOpacity: 0.5 })],
      },
    },
  ];
}

/** One HTML page with a TPC-H run's times, ratios, memory and estimate errors. It has no scripts and loads nothing. */
export async function benchmarkPage(report: BenchmarkReport): Promise<string> {
  const { settings, machine, notice, queries, throughput, qphH } = report;
  const table = textTable<QueryReport>(
    [
      ['query', ({ query }) => `Q${query}`],
      ['first ms', ({ firstMs }) => firstMs],
      ['warm ms', ({ warmMs }) => warmMs],
      ['DuckDB first ms', ({ duckdb }) => duckdb?.firstMs],
      ['DuckDB warm ms', ({ duckdb }) => duckdb?.warmMs],
      ['ratio', speedUp],
      ['peak MB', megabytes],
      ['intermediate rows', ({ intermediateRows }) => figure(intermediateRows)],
      ['largest q-error', ({ qErrors }) => Math.max(1, ...qErrors)],
      ['answer', ({ check }) => check.status],
    ],
    queries,
  );
  const peerRate = throughput?.duckdb && `; DuckDB ${figure(throughput.duckdb.queriesPerHour)}`;
  const peerQphH = qphH?.duckdb ? `; DuckDB ${figure(qphH.duckdb)}` : '';
  const body = markup`<p class="faint">Threads: ${settings.threads}. Partitions: ${settings.partitions}. Runs: ${settings.runs}.
Learning: ${settings.learning ? 'on' : 'off'}. ${machineText(machine)}. ${notice}</p>
${await drawCharts((plot) => chartsOf(report, plot))}
${tableMarkup(table)}
${throughput && markup`<p>Queries an hour in ${settings.streams} streams: ${figure(throughput.queriesPerHour)}${peerRate}.</p>`}
${qphH?.own ? markup`<p>QphH@Size, not audited: ${figure(qphH.own)}${peerQphH}.</p>` : ''}`;
  return htmlPage(`TPC-H at scale factor ${settings.scaleFactor}`, body, CHART_STYLE);
}
