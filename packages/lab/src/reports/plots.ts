import type * as ObservablePlot from '@observablehq/plot';
import { Markup, markup } from '../html/markup.js';

export type Plot = typeof ObservablePlot;

export interface Chart {
  readonly caption: string;
  readonly options: ObservablePlot.PlotOptions;
}

export const CHART_STYLE = `
.charts { display: flex; flex-wrap: wrap; gap: 1.5rem 2.5rem; margin: 1rem 0; }
.charts figure { margin: 0; max-width: 100%; }
figcaption { font-weight: 600; margin-bottom: .25rem; }
.wide { overflow-x: auto; }
`;

export const LOG_AXIS: ObservablePlot.ScaleOptions = { type: 'log', grid: true, ticks: 5, tickFormat: '~g' };

/** Draws charts as static SVG, side by side. The libraries load on first use. */
export async function drawCharts(chartsOf: (plot: Plot) => (Chart | false)[]): Promise<Markup> {
  const [plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<!doctype html><html></html>');
  const figures = chartsOf(plot).map((chart) => {
    if (!chart) return false;
    const drawn = plot.plot({
      document,
      width: 600,
      marginLeft: 50,
      marginTop: 28,
      marginBottom: 36,
      style: { fontSize: '12px' },
      ...chart.options,
    });
    return markup`<figure><figcaption>${chart.caption}</figcaption>${new Markup(drawn.outerHTML)}</figure>`;
  });
  return markup`<div class="charts">${figures}</div>`;
}
