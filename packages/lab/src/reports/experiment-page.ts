import type { ContenderReport, ExperimentReport } from '../experiment/report.js';
import { type Markup, markup } from '../html/markup.js';
import { htmlPage } from '../html/page.js';
import { experimentScope, summaryTables } from './experiment-tables.js';
import { machineText, tableMarkup, type TextColumn, type TextTable, textTable } from './figures.js';
import { type Chart, CHART_STYLE, drawCharts, LOG_AXIS, type Plot } from './plots.js';

const ROW_HEIGHT = 26;
const LABEL_WIDTH = 110;

/** The contenders' lists as one, with each item's contender. */
function pooled<Item>(
  { contenders }: ExperimentReport,
  listOf: (contender: ContenderReport) => readonly Item[],
): (Item & { contender: string })[] {
  return contenders.flatMap((contender) => listOf(contender).map((item) => ({ ...item, contender: contender.name })));
}

function costChart({ name, sampledPlans }: ContenderReport, plot: Plot): Chart | false {
  const isPositive = sampledPlans.every(({ cost }) => cost > 0);
  const options = {
    width: 400,
    height: 280,
    x: { ...(isPositive && LOG_AXIS), ticks: 4, tickFormat: '~s', label: 'cost' },
    y: { ...LOG_AXIS, label: 'ms' },
    marks: [plot.dot(sampledPlans, { x: 'cost', y: 'ms', stroke: 'query', title: 'query' })],
  };
  return sampledPlans.length > 0 && { caption: `${name}: sampled plans, coloured by query`, options };
}

function chartsOf(report: ExperimentReport, plot: Plot): (Chart | false)[] {
  const names = report.contenders.map(({ name }) => name);
  const line = (caption: string, points: readonly object[], x: string, label: string): Chart | false =>
    points.length > 0 && {
      caption,
      options: {
        color: { domain: names, legend: true },
        height: 280,
        x: { label, type: 'point', padding: 0.2 },
        y: { ...LOG_AXIS, label: 'q-error, p95' },
        marks: [plot.ruleY([1]), plot.line(points, { x, y: 'p95', stroke: 'contender', marker: 'dot' })],
      },
    };
  const outcomes = pooled(report, ({ queries }) => queries);
  const strip = (caption: string, field: 'pError' | 'runMs', label: string): Chart | false =>
    outcomes.some((outcome) => outcome[field]) && {
      caption,
      options: {
        color: { domain: names },
        height: 70 + ROW_HEIGHT * names.length,
        marginLeft: LABEL_WIDTH,
        x: { ...LOG_AXIS, label, inset: 10 },
        y: { domain: names, label: null },
        marks: [
          plot.dot(outcomes, { x: field, y: 'contender', fill: 'contender', fillOpacity: 0.5, r: 4, title: 'query' }),
        ],
      },
    };
  return [
    line(
      'Estimates by the number of joins',
      pooled(report, ({ qErrorByJoins }) => qErrorByJoins),
      'joins',
      'joins',
    ),
    line(
      'Learning curves',
      pooled(report, ({ learningCurve }) => learningCurve),
      'trainingQueries',
      'training queries',
    ),
    strip("Each query's true cost over the best plan's", 'pError', 'P-error'),
    strip("Each query's time", 'runMs', 'ms'),
    ...report.contenders.map((contender) => costChart(contender, plot)),
  ];
}

function joinTable(report: ExperimentReport): TextTable {
  const rows = pooled(report, ({ qErrorByJoins }) => qErrorByJoins).sort((left, right) => left.joins - right.joins);
  type Row = (typeof rows)[number];
  const spread = (['p50', 'p90', 'p95', 'p99', 'max'] as const).map((name): TextColumn<Row> => [
    name,
    (row) => row[name],
  ]);
  return textTable<Row>(
    [
      ['contender', (row) => row.contender],
      ['joins', (row) => String(row.joins)],
      ['sub-plans', (row) => String(row.count)],
      ...spread,
    ],
    rows,
  );
}

function queryDetails({ contenders, testQueries }: ExperimentReport): Markup[] {
  return testQueries.map(({ name, sql }, index) => {
    const table = textTable<ContenderReport>(
      [
        ['contender', (contender) => contender.name],
        ['largest q-error', ({ queries }) => queries[index].maxQError],
        ['P-error', ({ queries }) => queries[index].pError],
        ['planning ms', ({ queries }) => queries[index].planningMs],
        ['run ms', ({ queries }) => queries[index].failure ?? queries[index].runMs],
        ['cost-time rank', ({ queries }) => queries[index].rankCorrelation],
        ['plan', ({ queries }) => queries[index].planDigest],
      ],
      contenders,
    );
    return markup`<details><summary>${name}</summary><pre>${sql}</pre>${tableMarkup(table)}</details>`;
  });
}

/** One HTML page with the report's tables and plots. It has no scripts and loads nothing. */
export async function experimentPage(report: ExperimentReport): Promise<string> {
  const body = markup`<p class="faint">${experimentScope(report)} ${machineText(report.machine)}.</p>
${summaryTables(report).map(tableMarkup)}
<p class="faint">q-error is the factor between an estimate and the true rows. Delegated estimates were left to the
histograms. P-error is the true cost of the chosen plan over that of the best.</p>
${await drawCharts((plot) => chartsOf(report, plot))}
<h2>q-error by the number of joins</h2>
${tableMarkup(joinTable(report))}
<h2>Test queries</h2>
${queryDetails(report)}`;
  return htmlPage(report.title, body, CHART_STYLE);
}
