import { KEYWORD_KINDS, type TokenKind } from './vocabulary.js';

/** The low five bits of a letter, which are the same in either case, or of an underscore. */
const LETTER_BITS = 0b11111;
const DEAD_END = 0;
const ROOT = 1;

/** Which keyword ends at each node. */
const keywords: (TokenKind | undefined)[] = [undefined, undefined];
const children = new Uint16Array([...KEYWORD_KINDS.keys()].join('').length * (LETTER_BITS + 1));

function edge(node: number, code: number): number {
  return node * (LETTER_BITS + 1) + (code & LETTER_BITS);
}

for (const [word, kind] of KEYWORD_KINDS) {
  let node = ROOT;
  for (let index = 0; index < word.length; index++) {
    node = children[edge(node, word.charCodeAt(index))] ||= keywords.push(undefined) - 1;
  }
  keywords[node] = kind;
}

/** The keyword that a word of the text spells, found without making a string of it. */
export function keywordAt(sql: string, start: number, end: number): TokenKind | undefined {
  let node = ROOT;
  for (let offset = start; offset < end && node !== DEAD_END; offset++) {
    const code = sql.charCodeAt(offset);
    node = code > 0x40 && code < 0x80 ? children[edge(node, code)] : DEAD_END;
  }
  return keywords[node];
}
