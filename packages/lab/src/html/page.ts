import { type Content, Markup, markup } from './markup.js';

const STYLE = `
:root { color-scheme: light dark; --ink: light-dark(#1c2430, #e3e7ee); --faint: light-dark(#596475, #9aa5b5);
  --paper: light-dark(#fff, #15191f); --panel: light-dark(#f3f5f8, #20262f); --rule: light-dark(#ccd3dd, #414b5a);
  --accent: light-dark(#1858b8, #84b3f7); --warning: light-dark(#b23c0a, #f7a072); }
body { margin: 0 auto; padding: 1rem 1.5rem 3rem; max-width: 96rem; font: 15px/1.45 system-ui, sans-serif;
  color: var(--ink); background: var(--paper); }
h1 { font-size: 1.5rem; }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid var(--rule); }
a { color: var(--accent); }
pre, code { font: 13px/1.4 ui-monospace, monospace; }
pre { padding: .75rem; background: var(--panel); overflow-x: auto; }
summary { cursor: pointer; }
table { border-collapse: collapse; margin: .5rem 0; }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule); }
th, .faint { color: var(--faint); font-weight: normal; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
`;

/** A whole page. Its policy lets it run no script and load nothing, so it is safe to open and works offline. */
export function htmlPage(title: string, body: Content, style = ''): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(STYLE + style)}</style>
<h1>${title}</h1>
${body}
</html>
`.source;
}

export interface TableColumn<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => Content;
  readonly numeric?: boolean;
}

export function htmlTable<Row>(columns: readonly TableColumn<Row>[], rows: readonly Row[]): Markup {
  const alignment = ({ numeric }: TableColumn<Row>): Content => numeric && markup` class="number"`;
  const headings = columns.map((column) => markup`<th${alignment(column)}>${column.heading}</th>`);
  const cells = (row: Row): Markup[] =>
    columns.map((column) => markup`<td${alignment(column)}>${column.cell(row)}</td>`);
  return markup`<table><thead><tr>${headings}</tr></thead><tbody>${rows.map((row) => markup`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
}

/** A row count or a cost: whole and with separators, or with an exponent when it is huge. */
export function figure(value: number): string {
  return value < 1e12 ? Math.round(value).toLocaleString('en-US') : value.toExponential(2);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}
