import type { AlternativeView, GoalReference, GoalView, GroupView, SearchView } from '@planisphere/cascades';
import { type Content, type Markup, markup } from '../html/markup.js';
import { figure, htmlTable } from '../html/page.js';

const MOST_EXPRESSIONS = 20;

export const MEMO_STYLE = `
.group { border-bottom: 1px solid var(--rule); padding: .25rem 0; }
.group > div { margin-left: 1.2rem; }
.group h4 { margin: .8rem 0 0; }
.goal:target { outline: 2px solid var(--accent); outline-offset: 4px; }
.goal table { width: 100%; table-layout: fixed; }
.goal th { width: 8rem; }
.goal th:first-child { width: auto; }
.goal td { overflow-wrap: anywhere; }
.goal tbody tr:first-child { background: var(--panel); font-weight: 600; }
.chosen { color: var(--accent); }
`;

function anchorOf({ group, goal }: GoalReference): string {
  return `g${group}-${goal}`;
}

/** The goals whose winners make up the plan, from the root down. */
function chosenGoals({ root, groups }: SearchView): Map<string, GoalReference> {
  const byId = new Map(groups.map((group) => [group.id, group]));
  const chosen = new Map([[anchorOf(root), root]]);
  for (const { group, goal } of chosen.values()) {
    for (const input of byId.get(group)?.goals[goal].alternatives[0]?.inputs ?? []) chosen.set(anchorOf(input), input);
  }
  return chosen;
}

function alternativesTable(alternatives: readonly AlternativeView[]): Markup {
  const [winner] = alternatives;
  const link = (input: GoalReference): Markup => markup`<a href="#${anchorOf(input)}">G${input.group}</a> `;
  const ratio = ({ cost }: AlternativeView): Content => winner.cost > 0 && `${(cost / winner.cost).toFixed(2)}×`;
  return htmlTable<AlternativeView>(
    [
      { heading: 'operator', cell: ({ description }) => markup`<code>${description}</code>` },
      { heading: 'inputs', cell: ({ inputs }) => inputs.map(link) },
      { heading: 'cost', cell: ({ cost }) => figure(cost), numeric: true },
      { heading: 'against winner', cell: (row) => (row === winner ? 'winner' : ratio(row)), numeric: true },
    ],
    alternatives,
  );
}

function goalSection({ requirement, considered, alternatives }: GoalView, anchor: string, isChosen: boolean): Markup {
  const count =
    alternatives.length < considered ? `the ${alternatives.length} cheapest of ${figure(considered)}` : considered;
  return markup`<section class="goal" id="${anchor}">
<h4>Required: ${requirement} ${isChosen && markup`<span class="chosen">(in the plan)</span> `}<span class="faint">alternatives: ${count}</span></h4>
${alternatives.length > 0 ? alternativesTable(alternatives) : markup`<p>No plan meets it.</p>`}</section>`;
}

function groupSection(
  { id, aliases, rows, expressions, goals }: GroupView,
  chosen: ReadonlyMap<string, unknown>,
): Markup {
  const more = expressions.length - MOST_EXPRESSIONS;
  const anchors = goals.map((_, goal) => anchorOf({ group: id, goal }));
  return markup`<details class="group"><summary><b>G${id}</b> ${aliases.join(', ')} <span class="faint">estimated rows ${figure(rows)} · expressions ${figure(expressions.length)} · requirements ${goals.length}</span></summary>
<div><p>Expressions: <code>${expressions.slice(0, MOST_EXPRESSIONS).join('; ')}</code>${more > 0 && ` and ${figure(more)} more`}</p>
${goals.map((goal, index) => goalSection(goal, anchors[index], chosen.has(anchors[index])))}</div></details>\n`;
}

/** The memo's groups, with those that the plan uses first. */
export function memoSection(view: SearchView): Markup {
  const chosen = chosenGoals(view);
  const rank = new Map([...new Set([...chosen.values()].map(({ group }) => group))].map((id, index) => [id, index]));
  const used = view.groups
    .filter(({ id }) => rank.has(id))
    .sort((a, b) => Number(rank.get(a.id)) - Number(rank.get(b.id)));
  const others = view.groups.filter(({ id }) => !rank.has(id));
  const list = (heading: string, groups: readonly GroupView[]): Content =>
    groups.length > 0 &&
    markup`<h3>${heading} (${figure(groups.length)})</h3>${groups.map((group) => groupSection(group, chosen))}`;
  return markup`<p class="faint">A group is one result that can be computed in several ways. Open it to see each requirement's winner and what it beat.</p>
${list('Groups in the plan', used)}${list('Other groups', others)}`;
}
