import { renderPlan, type SearchView } from '@planisphere/cascades';
import type { Profile } from '@planisphere/database';
import { type Content, markup } from '../html/markup.js';
import { figure, htmlPage, htmlTable } from '../html/page.js';
import { MEMO_STYLE, memoSection } from './memo-section.js';
import { MISESTIMATE_FACTOR, PICTURE_STYLE, planPicture } from './plan-picture.js';

/** What `planPage` shows beside the search. */
export interface PlanPageOptions {
  readonly sql: string;
  readonly title?: string;
  /** From `db.run(view.plan, { profile: true })`. It adds actual rows and times. */
  readonly profile?: Profile;
}

function overview({ plan: { root, partitions, search } }: SearchView): string {
  const facts = [
    `cost ${figure(root.cost)}`,
    `partitions ${partitions}`,
    `join order ${search.joinOrder}`,
    `join pairs ${figure(search.joinPairs)}`,
  ];
  return facts.join(' · ');
}

function rulesSection({ rules }: SearchView): Content {
  if (rules.length === 0) return markup`<p>No rule fired.</p>`;
  return htmlTable<SearchView['rules'][number]>(
    [
      { heading: 'rule', cell: ({ name }) => name },
      { heading: 'times', cell: ({ count }) => figure(count), numeric: true },
    ],
    rules,
  );
}

/** One self-contained HTML page for what `inspectSearch` returns: the plan as a picture, the memo, and the rules. */
export function planPage(view: SearchView, { sql, title = 'Query plan', profile }: PlanPageOptions): string {
  const legend = `Rows flow upward, and wider edges carry more. A join holds its right input in memory. Costs and times include the operators beneath.`;
  const marks = ` Orange marks actual rows ${MISESTIMATE_FACTOR} times off the estimate; filters that joins pass down can also lower them.`;
  const body = markup`<p>${overview(view)}</p>
${view.plan.hints.map((report) => !report.met && markup`<p>The hint <code>${report.hint}</code> was not met: ${report.reason}</p>`)}
<nav><a href="#plan">Plan</a> · <a href="#memo">Memo</a> · <a href="#rules">Rules</a></nav>
<details><summary>SQL</summary><pre id="sql">${sql}</pre></details>
<details><summary>The plan as text</summary><pre>${renderPlan(view.plan)}</pre></details>
<h2 id="plan">Plan</h2>
<p class="faint">${legend}${profile && marks}</p>
${planPicture(view.plan, profile)}
<h2 id="memo">Memo</h2>
${memoSection(view)}
<h2 id="rules">Rules that fired</h2>
${rulesSection(view)}`;
  return htmlPage(title, body, PICTURE_STYLE + MEMO_STYLE);
}
