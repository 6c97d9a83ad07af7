/** HTML or SVG that is safe to put in a page as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

/** Text and numbers are escaped, lists are joined, and false or undefined give nothing. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values stay text, between tags and inside quoted attributes alike. */
export function markup(template: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(template.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}
