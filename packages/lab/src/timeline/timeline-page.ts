import { countRecoveries } from '@planisphere/distributed';
import { type Markup, markup } from '../html/markup.js';
import { counted, htmlPage, htmlTable } from '../html/page.js';
import { decimal } from '../reports/figures.js';
import { CHART_STYLE, drawCharts } from '../reports/plots.js';
import { type NamedLog, type RunningSpan, type Timeline, timelineOf } from './spans.js';
import { describeAttempt, timelineCharts } from './timeline-charts.js';

const MOST_LISTED = 200;

/** The logs' counts, in a sentence. */
export function timelineSummary(logs: readonly NamedLog[], timeline: Timeline = timelineOf(logs)): string {
  const { queries, running, workers, losses, seconds } = timeline;
  const recoveries = logs.map(({ log }) => countRecoveries(log));
  const retries = recoveries.reduce((sum, counts) => sum + counts.retries, 0);
  const reruns = recoveries.reduce((sum, counts) => sum + counts.reruns, 0);
  return (
    `${counted(queries.length, 'query', 'queries')} in ${decimal(seconds)} s: ${counted(running.length, 'attempt')} on ` +
    `${counted(workers.length, 'worker')}, ${counted(losses.size, 'worker')} lost, ${counted(retries, 'retry', 'retries')}, ` +
    `of which ${counted(reruns, 'rerun')} for a lost output.`
  );
}

function failureList({ running }: Timeline): Markup | false {
  const failures = running.filter(({ reason }) => reason).sort((left, right) => left.end - right.end);
  const table = htmlTable<RunningSpan>(
    [
      { heading: 'second', cell: ({ end }) => end.toFixed(3), numeric: true },
      { heading: 'attempt', cell: describeAttempt },
      { heading: 'worker', cell: ({ worker }) => worker },
      { heading: 'why it ended', cell: ({ reason }) => reason },
    ],
    failures.slice(0, MOST_LISTED),
  );
  const rest = failures.length > MOST_LISTED && `, of which these are the first ${MOST_LISTED}`;
  return (
    failures.length > 0 &&
    markup`<details><summary>${counted(failures.length, 'attempt')} did not succeed${rest}</summary>${table}</details>`
  );
}

export async function timelineSection(logs: readonly NamedLog[]): Promise<Markup> {
  const timeline = timelineOf(logs);
  return markup`<p>${timelineSummary(logs, timeline)}</p>
${await drawCharts((plot) => timelineCharts(timeline, plot))}
${failureList(timeline)}`;
}

/** One HTML page that shows when and where the tasks of some queries ran. It has no scripts and loads nothing. */
export async function timelinePage(logs: readonly NamedLog[]): Promise<string> {
  return htmlPage('Timeline', await timelineSection(logs), CHART_STYLE);
}
