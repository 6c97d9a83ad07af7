import type { PlotOptions } from '@observablehq/plot';
import type { Chart, Plot } from '../reports/plots.js';
import { intoLanes, meanCounts, type RunningSpan, type Timeline } from './spans.js';

/** Past these, single attempts would be too thin to see and too many for a browser. */
const [MOST_BARS, MOST_WORKERS] = [6000, 60];
const [SLICES, WORKER_GROUPS] = [240, 50];
/** The letters that fit to the left of a chart, and along it. */
const [MARGIN_LETTERS, AXIS_LETTERS] = [21, 160];
const RED = '#d1242f';
/** No red, which marks failures. */
const COLOURS = ['#4269d0', '#efb118', '#6cc5b0', '#3ca951', '#a463f2', '#97bbf5', '#9c6b4e', '#9498a0'];

/** The charts share one time axis, so that they can be read down the page. */
function frame({ seconds }: Timeline, height: number): PlotOptions {
  const x = { domain: [0, seconds], label: 'seconds', grid: true };
  return { width: 1400, height: height + 50, marginTop: 14, marginLeft: 170, marginRight: 20, x };
}

/** Keeps the end, where generated names differ. */
function shortened(name: string, length: number): string {
  return name.length <= length ? name : `…${name.slice(1 - length)}`;
}

export function describeAttempt({ query, task, attempt }: RunningSpan): string {
  return `${query}, task ${task.template}.${task.partition}, attempt ${attempt}`;
}

/** Attempts take their query's colour, or their template's if there is only one query. */
function colouring({ queries }: Timeline): (span: RunningSpan) => string {
  const positions = new Map(queries.map(({ name }, position) => [name, position]));
  return ({ query, task }) => colourAt(queries.length > 1 ? (positions.get(query) ?? 0) : task.template);
}

function colourAt(position: number): string {
  return COLOURS[position % COLOURS.length];
}

function spansByWorker({ workers, running }: Timeline): Map<string, RunningSpan[]> {
  const spans = new Map(workers.map((worker): [string, RunningSpan[]] => [worker, []]));
  for (const span of running) spans.get(span.worker)?.push(span);
  return spans;
}

/** A row for each worker, and a bar for each attempt. */
function attemptBars(timeline: Timeline, plot: Plot): Chart {
  const { workers, losses, queries } = timeline;
  const rows = [...spansByWorker(timeline).values()].map(intoLanes);
  const bars = rows.flatMap((lanes, row) => {
    const thickness = 0.86 / lanes.length;
    return lanes.flatMap((lane, index) => {
      const top = row - 0.43 + index * thickness;
      return lane.map((span) => ({ ...span, top, bottom: top + 0.92 * thickness }));
    });
  });
  const colourOf = colouring(timeline);
  const rowHeight = Math.max(
    workers.length > 20 ? 16 : 36,
    8 * Math.min(12, Math.max(...rows.map((lanes) => lanes.length))),
  );
  const box = { x1: 'start', x2: 'end', y1: 'top', y2: 'bottom' };
  const title = (bar: RunningSpan): string => `${describeAttempt(bar)}: ${bar.reason ?? 'succeeded'}`;
  return {
    caption: `Attempts on each worker, coloured by ${queries.length > 1 ? 'query' : 'template'}. Red ones did not succeed, and × is a worker's loss.`,
    options: {
      ...frame(timeline, rowHeight * workers.length),
      y: rowAxis(workers),
      color: { type: 'identity' },
      marks: [
        // The outline keeps an attempt of no length in sight.
        plot.rect(bars, {
          ...box,
          title,
          fill: (bar) => (bar.reason ? RED : colourOf(bar)),
          stroke: 'currentColor',
          strokeOpacity: 0.5,
          strokeWidth: 0.4,
        }),
        lossMarks(losses, (worker) => workers.indexOf(worker), plot),
      ],
    },
  };
}

/** A row for each group of workers, shaded by how busy they are. */
function loadMap(timeline: Timeline, plot: Plot): Chart {
  const { workers, losses, seconds } = timeline;
  const spans = spansByWorker(timeline);
  const size = Math.ceil(workers.length / WORKER_GROUPS);
  const groups = Array.from({ length: Math.ceil(workers.length / size) }, (_, row) =>
    workers.slice(row * size, (row + 1) * size),
  );
  const cells = groups.flatMap((group, row) =>
    meanCounts(
      group.flatMap((worker) => spans.get(worker) ?? []),
      seconds,
      SLICES,
    )
      .filter(({ count }) => count > 0)
      .map(({ start, end, count }) => ({ start, end, top: row - 0.5, bottom: row + 0.5, load: count / group.length })),
  );
  const rowHeight = groups.length > 20 ? 9 : 24;
  return {
    caption: `Running tasks for each worker${size > 1 ? `, in rows of ${size} workers` : ''}. × is a worker's loss.`,
    options: {
      ...frame(timeline, rowHeight * groups.length),
      y: rowAxis(
        groups.map(([first]) => first),
        rowHeight < 16 ? 2 : 1,
      ),
      opacity: { zero: true },
      marks: [
        plot.rect(cells, {
          x1: 'start',
          x2: 'end',
          y1: 'top',
          y2: 'bottom',
          fill: COLOURS[0],
          fillOpacity: 'load',
          shapeRendering: 'crispEdges',
        }),
        lossMarks(losses, (worker) => Math.floor(workers.indexOf(worker) / size), plot),
      ],
    },
  };
}

function rowAxis(names: readonly string[], step = 1): PlotOptions['y'] {
  const ticks = [...names.keys()].filter((row) => row % step === 0);
  return {
    domain: [names.length - 0.5, -0.5],
    ticks,
    tickFormat: (row: number) => shortened(names[row], MARGIN_LETTERS),
    label: null,
  };
}

function lossMarks(losses: Timeline['losses'], rowOf: (worker: string) => number, plot: Plot): ReturnType<Plot['dot']> {
  const marks = Array.from(losses, ([worker, at]) => ({ at, row: rowOf(worker), title: `${worker} lost` }));
  return plot.dot(marks, { x: 'at', y: 'row', title: 'title', symbol: 'times', r: 5, strokeWidth: 2 });
}

function taskCounts(timeline: Timeline, plot: Plot): Chart {
  const { running, ready, seconds } = timeline;
  const counts = Object.entries({ running, ready }).flatMap(([state, spans]) =>
    meanCounts(spans, seconds, SLICES).map((slice) => ({ ...slice, state })),
  );
  return {
    caption: 'Tasks that run, and tasks that wait for a worker',
    options: {
      ...frame(timeline, 130),
      color: { legend: true, domain: ['running', 'ready'], range: COLOURS },
      y: { label: null, grid: true },
      marks: [plot.rectY(counts, { x1: 'start', x2: 'end', y: 'count', fill: 'state', shapeRendering: 'crispEdges' })],
    },
  };
}

function queryBars(timeline: Timeline, plot: Plot): Chart {
  const lanes = intoLanes(timeline.queries.map((query, position) => ({ ...query, colour: colourAt(position) })));
  const bars = lanes.flatMap((lane, row) => lane.map((query) => ({ ...query, row })));
  const labels = bars.flatMap(({ name, start, end, row }) => {
    const room = Math.floor((AXIS_LETTERS * (end - start)) / timeline.seconds);
    return lanes.length <= 24 && room >= Math.min(name.length, 9) ? { start, row, text: shortened(name, room) } : [];
  });
  return {
    caption: 'Queries',
    options: {
      ...frame(timeline, Math.min(480, 20 * lanes.length)),
      y: { type: 'band', axis: null, round: false },
      color: { type: 'identity' },
      marks: [
        plot.barX(bars, {
          x1: 'start',
          x2: 'end',
          y: 'row',
          fill: 'colour',
          fillOpacity: 0.7,
          title: 'name',
          insetRight: 1,
        }),
        plot.text(labels, { x: 'start', y: 'row', text: 'text', textAnchor: 'start', dx: 3 }),
      ],
    },
  };
}

export function timelineCharts(timeline: Timeline, plot: Plot): (Chart | false)[] {
  const { queries, workers, running } = timeline;
  const workerChart = running.length <= MOST_BARS && workers.length <= MOST_WORKERS ? attemptBars : loadMap;
  return [
    queries.length > 1 && queryBars(timeline, plot),
    running.length > 0 && workerChart(timeline, plot),
    taskCounts(timeline, plot),
  ];
}
