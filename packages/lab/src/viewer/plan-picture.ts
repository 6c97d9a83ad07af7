import { OperatorPrinter, type Plan, type PlanNode } from '@planisphere/cascades';
import type { NodeProfile, Profile } from '@planisphere/database';
import { type Markup, markup } from '../html/markup.js';
import { figure } from '../html/page.js';
import { layOutTree, type Placed } from './tree-layout.js';

const BOX_WIDTH = 290;
const COLUMN_WIDTH = BOX_WIDTH + 16;
const LINE_HEIGHT = 15;
const PADDING = 7;
const LEVEL_GAP = 24;
const LINE_CHARACTERS = 41;
const MOST_DETAIL_LINES = 3;
/** An estimate that is off by this factor is marked. */
export const MISESTIMATE_FACTOR = 10;

export const PICTURE_STYLE = `
.picture { overflow-x: auto; }
.picture svg { display: block; margin: auto; font: 11px ui-monospace, monospace; fill: var(--ink); }
.picture rect { fill: var(--panel); stroke: var(--rule); }
.picture path { fill: none; stroke: var(--faint); opacity: .55; }
.picture .operator { font: bold 13px system-ui, sans-serif; }
.picture .detail, .picture .time { fill: var(--faint); }
.picture .exchange rect { stroke: var(--accent); stroke-dasharray: 5 3; }
.picture .misestimated rect { stroke: var(--warning); stroke-width: 2; }
.picture .misestimated .rows { fill: var(--warning); font-weight: bold; }
`;

interface Line {
  readonly style: 'operator' | 'detail' | 'rows' | 'fact';
  readonly text: string;
}

/** Breaks at spaces where it can. What does not fit is in the box's tooltip and in the plan's text. */
function wrap(text: string): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${LINE_CHARACTERS - 1}}(?=\\s|$)|\\S{${LINE_CHARACTERS}}`, 'gsu')) ?? [];
  if (lines.length <= MOST_DETAIL_LINES) return lines;
  return [
    ...lines.slice(0, MOST_DETAIL_LINES - 1),
    `${[...lines[MOST_DETAIL_LINES - 1]].slice(0, LINE_CHARACTERS - 1).join('')}…`,
  ];
}

/** A scan's estimate does not count on the filters that joins pass down to it. */
function isMisestimated({ estimatedRows }: PlanNode, actual: NodeProfile): boolean {
  const estimate = Math.max(1, estimatedRows);
  const [fewest, most] = [actual.rows, actual.rows + (actual.rowsFilteredByJoins ?? 0)].map((rows) =>
    Math.max(1, rows),
  );
  return estimate >= most * MISESTIMATE_FACTOR || fewest >= estimate * MISESTIMATE_FACTOR;
}

function linesOf(
  node: PlanNode,
  details: string,
  placement: string | undefined,
  actual: NodeProfile | undefined,
): Line[] {
  const estimate = `${figure(node.estimatedRows)} estimated`;
  const facts = [
    `cost ${figure(node.cost)}`,
    placement && wrap(placement)[0],
    actual?.rowsFilteredByJoins && `${figure(actual.rowsFilteredByJoins)} dropped by join filters`,
    actual?.movedRows !== undefined &&
      `moved ${figure(actual.movedRows)} rows, ${figure(actual.movedBytes ?? 0)} bytes`,
  ];
  return [
    { style: 'operator', text: node.operator },
    ...wrap(details).map((text): Line => ({ style: 'detail', text })),
    { style: 'rows', text: actual ? `rows ${estimate}, ${figure(actual.rows)} actual` : `rows ${estimate}` },
    ...facts.flatMap((text): Line[] => (text ? [{ style: 'fact', text }] : [])),
  ];
}

interface Box {
  readonly description: string;
  readonly lines: readonly Line[];
  readonly height: number;
  readonly actual: NodeProfile | undefined;
}

function drawBox(node: PlanNode, { description, lines, height, actual }: Box, x: number, y: number): Markup {
  const isExchange = node.operator === 'Hash' || node.operator === 'Broadcast' || node.operator === 'Gather';
  const classes = ['node', isExchange && 'exchange', actual && isMisestimated(node, actual) && 'misestimated'];
  const baseline = (line: number): number => PADDING + (line + 0.75) * LINE_HEIGHT;
  const time = actual?.milliseconds;
  return markup`<g class="${classes.filter(Boolean).join(' ')}" transform="translate(${x - BOX_WIDTH / 2} ${y})">
<title>${description}</title><rect width="${BOX_WIDTH}" height="${height}" rx="5"/>
${lines.map(({ style, text }, line) => markup`<text class="${style}" x="${PADDING}" y="${baseline(line)}">${text}</text>`)}
${time !== undefined && markup`<text class="time" x="${BOX_WIDTH - PADDING}" y="${baseline(0)}" text-anchor="end">${time.toFixed(1)} ms</text>`}
</g>`;
}

/** The plan as a tree of boxes, root at the top. An edge's width grows with the logarithm of the rows on it. */
export function planPicture(plan: Plan, profile: Profile | undefined): Markup {
  const printer = new OperatorPrinter(plan.root);
  const places = layOutTree(plan.root);
  const levelHeights: number[] = [];
  const boxes = places.map(({ node, depth }): Box => {
    const [description, actual] = [printer.describe(node), profile?.nodes.get(node)];
    const placement = plan.partitions > 1 ? printer.distribution(node.distribution) : undefined;
    const lines = linesOf(node, description.slice(node.operator.length), placement, actual);
    const height = 2 * PADDING + lines.length * LINE_HEIGHT;
    levelHeights[depth] = Math.max(levelHeights[depth] ?? 0, height);
    return { description, lines, height, actual };
  });
  const tops = [1];
  for (const height of levelHeights) tops.push(tops[tops.length - 1] + height + LEVEL_GAP);
  const centreOf = ({ x }: Placed<PlanNode>): number => (x + 0.5) * COLUMN_WIDTH;

  const edges = places.flatMap((parent, index) =>
    parent.children.map((child) => {
      const rows = profile?.nodes.get(child.node)?.rows ?? child.node.estimatedRows;
      const [from, to] = [tops[parent.depth] + boxes[index].height, tops[child.depth]];
      const route = `M${centreOf(parent)} ${from}V${to - LEVEL_GAP}Q${centreOf(parent)} ${to - LEVEL_GAP / 2} ${(centreOf(parent) + centreOf(child)) / 2} ${to - LEVEL_GAP / 2}T${centreOf(child)} ${to}`;
      return markup`<path d="${route}" stroke-width="${(1 + Math.min(8, Math.log10(1 + rows))).toFixed(1)}"/>`;
    }),
  );
  const width = places.reduce((most, place) => Math.max(most, centreOf(place)), 0) + COLUMN_WIDTH / 2;
  const drawn = places.map((place, index) => drawBox(place.node, boxes[index], centreOf(place), tops[place.depth]));
  return markup`<div class="picture"><svg width="${width}" height="${tops[tops.length - 1]}" role="img" aria-label="The plan as a tree">${edges}${drawn}</svg></div>`;
}
