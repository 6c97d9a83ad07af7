import { PLAIN_KEYWORDS } from '../tokens/keywords.js';
import { KEYWORD_KINDS } from '../tokens/vocabulary.js';
import type { Name } from '../tree/source.js';

const QUOTED_WORDS = new Set(KEYWORD_KINDS.keys());
for (const keyword of PLAIN_KEYWORDS) QUOTED_WORDS.delete(keyword.toLowerCase());

/** A name as SQL, in double quotes if it could be read as a keyword or is more than a plain word. */
export function quoteName(name: string): string {
  const isPlain = /^[a-z_]\w*$/i.test(name) && !QUOTED_WORDS.has(name.toLowerCase());
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

/** A string as an SQL literal. */
export function quoteString(value: string): string {
  return `'${value.replaceAll("'", "''")}'`;
}

export function printName({ text }: Name): string {
  return quoteName(text);
}

export function printPath(path: { readonly qualifiers: readonly Name[]; readonly name: Name }): string {
  return [...path.qualifiers, path.name].map(printName).join('.');
}

/** Joins the parts that are present with spaces. */
export function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

export function commas<Item>(items: readonly Item[], printItem: (item: Item) => string): string {
  return items.map((item) => printItem(item)).join(', ');
}

/** A keyword and its list, or nothing if the list is empty. */
export function clause<Item>(keyword: string, items: readonly Item[], printItem: (item: Item) => string): string {
  return items.length === 0 ? '' : `${keyword} ${commas(items, printItem)}`;
}

/** A list in parentheses, or nothing if it is empty. */
export function bracketed<Item>(items: readonly Item[], printItem: (item: Item) => string): string {
  return items.length === 0 ? '' : `(${commas(items, printItem)})`;
}

export function printNames(names: readonly Name[]): string {
  return bracketed(names, printName);
}
