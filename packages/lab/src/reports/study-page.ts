import { PHASES, sharesOf } from '@planisphere/distributed';
import { markup } from '../html/markup.js';
import { figure, htmlPage } from '../html/page.js';
import type { SimulatedRun, Study } from '../simulation/studies.js';
import { timelineSection } from '../timeline/timeline-page.js';
import { tableMarkup } from './figures.js';
import { type Chart, CHART_STYLE, drawCharts, LOG_AXIS, type Plot } from './plots.js';
import { speedUp, studyBottleneck, studyScope, studyTable } from './study-tables.js';

function latencyChart({ runs }: Study, plot: Plot): Chart {
  const points = runs.flatMap(({ policy, latenciesMs }) =>
    latenciesMs.map((ms, index) => ({ policy, seconds: ms / 1000, share: (index + 1) / latenciesMs.length })),
  );
  return {
    caption: 'The share of queries that finish within a time',
    options: {
      height: 300,
      color: { legend: true, domain: runs.map(({ policy }) => policy) },
      x: { ...LOG_AXIS, label: 'simulated seconds' },
      y: { label: null, grid: true, tickFormat: '%' },
      marks: [plot.line(points, { x: 'seconds', y: 'share', stroke: 'policy', curve: 'step-after' })],
    },
  };
}

function speedUpChart(study: Study, plot: Plot): Chart {
  return {
    caption: 'Simulated speed-up, beside a linear one',
    options: {
      height: 300,
      x: { ...LOG_AXIS, label: 'workers' },
      y: { ...LOG_AXIS, label: 'speed-up' },
      marks: [
        plot.line(study.runs, { x: 'workers', y: 'workers', strokeDasharray: '4', strokeOpacity: 0.5 }),
        plot.line(study.runs, { x: 'workers', y: (run) => speedUp(study, run), stroke: 'steelblue', marker: true }),
      ],
    },
  };
}

function phaseChart({ of, runs }: Study, plot: Plot): Chart {
  const nameOf = ({ policy, workers }: SimulatedRun): string => (of === 'policies' ? policy : figure(workers));
  const parts = runs.flatMap((run) =>
    sharesOf(run.spent).map(({ phase, share }) => ({ run: nameOf(run), phase: PHASES[phase], share })),
  );
  const phases = Object.values(PHASES);
  return {
    caption: "Where the queries' time goes",
    options: {
      height: 260,
      marginLeft: 70,
      color: { legend: true, domain: phases, columns: '190px' },
      x: { label: null, tickFormat: '%' },
      y: { label: of === 'policies' ? null : 'workers', domain: runs.map(nameOf), type: 'band' },
      marks: [plot.barX(parts, { x: 'share', y: 'run', fill: 'phase', order: phases })],
    },
  };
}

/** One HTML page with a study's figures, its model, and the timeline of its last run. */
export async function studyPage(study: Study): Promise<string> {
  const { policy, workers } = study.runs[study.runs.length - 1];
  const isScaling = study.of === 'scaling';
  const model = Object.entries(study.settings.model).map(([name, value]) => `${name} ${value}`);
  const body = markup`<p>${studyScope(study)}</p>
${tableMarkup(studyTable(study))}
<p>${studyBottleneck(study)}</p>
${await drawCharts((plot) => [(isScaling ? speedUpChart : latencyChart)(study, plot), phaseChart(study, plot)])}
<p class="faint">The model: ${model.join(', ')}.</p>
<h2>Simulated timeline ${isScaling ? `of the cluster of ${figure(workers)}` : `under ${policy}`}</h2>
${await timelineSection(study.logs)}`;
  return htmlPage(isScaling ? 'Simulated scaling' : 'Simulated scheduling policies', body, CHART_STYLE);
}
