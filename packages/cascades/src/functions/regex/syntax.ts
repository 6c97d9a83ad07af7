import { invalidArgument, quoted } from '../../types/failures.js';

/** Leaves hold JavaScript source for the `v` flag: a `set` matches one character, and an `assertion` none. */
export type RegexNode =
  | { readonly kind: 'set' | 'assertion' | 'backreference'; readonly source: string }
  | { readonly kind: 'sequence' | 'alternation'; readonly items: readonly RegexNode[] }
  | { readonly kind: 'group'; readonly index: number; readonly body: RegexNode }
  | { readonly kind: 'lookaround'; readonly opening: string; readonly body: RegexNode }
  | {
      readonly kind: 'repeat';
      readonly body: RegexNode;
      readonly min: number;
      readonly max: number;
      readonly lazy: boolean;
    };

export interface RegexOptions {
  readonly ignoreCase: boolean;
  /** `.` and `[^...]` do not match a newline. */
  readonly stopsAtNewline: boolean;
  /** `^` and `$` match at each line. */
  readonly anchorsLines: boolean;
  /** White space and `#` comments are ignored. */
  readonly expanded: boolean;
  readonly literal: boolean;
}

const MAX_BOUND = 255;
const MAX_DEPTH = 100;

const WORD = String.raw`[\p{L}\p{Nd}_]`;
const WORD_START = `(?<!${WORD})(?=${WORD})`;
const WORD_END = `(?<=${WORD})(?!${WORD})`;

const CLASSES = new Map(
  Object.entries({
    alpha: String.raw`\p{L}`,
    digit: String.raw`\d`,
    alnum: String.raw`[\p{L}\p{Nd}]`,
    upper: String.raw`\p{Lu}`,
    lower: String.raw`\p{Ll}`,
    space: String.raw`\s`,
    blank: String.raw`[ \t]`,
    punct: String.raw`[\p{P}\p{S}]`,
    cntrl: String.raw`\p{Cc}`,
    graph: String.raw`[^\p{Cc}\s]`,
    print: String.raw`\P{Cc}`,
    xdigit: String.raw`[\da-fA-F]`,
    ascii: String.raw`\p{ASCII}`,
    word: WORD,
  }),
);

const CLASS_ESCAPES = new Map(Object.entries({ d: '\\d', D: '\\D', s: '\\s', S: '\\S', w: WORD, W: `[^${WORD}]` }));
const CHARACTER_ESCAPES = new Map(Object.entries({ a: 7, b: 8, B: 92, e: 27, f: 12, n: 10, r: 13, t: 9, v: 11 }));
const ASSERTION_ESCAPES = new Map(
  Object.entries({
    A: '^',
    Z: '$',
    m: WORD_START,
    M: WORD_END,
    y: `(?:${WORD_START}|${WORD_END})`,
    Y: `(?!${WORD_START}|${WORD_END})`,
  }),
);

function codeSource(code: number): string {
  return `\\u{${code.toString(16)}}`;
}

function characterSource(character: string): string {
  return codeSource(character.codePointAt(0) ?? 0);
}

export function invalidRegex(pattern: string, reason: string): Error {
  return invalidArgument(`invalid regular expression ${quoted(pattern)}: ${reason}`);
}

class RegexParser {
  groups = 0;
  private position = 0;

  constructor(
    private readonly pattern: string,
    private readonly options: RegexOptions,
  ) {}

  parse(): RegexNode {
    if (this.options.literal)
      return {
        kind: 'sequence',
        items: Array.from(this.pattern, (character) => ({ kind: 'set', source: characterSource(character) })),
      };
    const root = this.alternation(0);
    return this.position < this.pattern.length ? this.fail('parentheses are not balanced') : root;
  }

  private fail(reason: string): never {
    throw invalidRegex(this.pattern, reason);
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.position;
    const match = token.exec(this.pattern);
    if (match) this.position = token.lastIndex;
    return match;
  }

  private character(missing: string): string {
    return this.take(/./suy)?.[0] ?? this.fail(missing);
  }

  private skipIgnored(): void {
    this.take(this.options.expanded ? /(?:\s|#.*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private alternation(depth: number): RegexNode {
    if (depth > MAX_DEPTH) this.fail(`parentheses nest more than ${MAX_DEPTH} deep`);
    const items = [this.sequence(depth)];
    while (this.take(/\|/y)) items.push(this.sequence(depth));
    return items.length === 1 ? items[0] : { kind: 'alternation', items };
  }

  private sequence(depth: number): RegexNode {
    const items: RegexNode[] = [];
    for (this.skipIgnored(); !this.take(/(?=[|)]|$)/y); this.skipIgnored()) {
      const atom = this.atom(depth);
      items.push(atom.kind === 'assertion' || atom.kind === 'lookaround' ? atom : this.repeated(atom));
    }
    return { kind: 'sequence', items };
  }

  private repeated(body: RegexNode): RegexNode {
    this.skipIgnored();
    const quantifier = this.take(/(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)/y);
    if (!quantifier) return body;
    const [, symbol, least, comma, most, lazy] = quantifier;
    const min = symbol ? Number(symbol === '+') : Number(least);
    const max = symbol === '?' ? 1 : symbol || (comma && !most) ? Infinity : Number(most || least);
    if (min > max || (max === Infinity ? min : max) > MAX_BOUND)
      this.fail(`repetition counts must ascend, up to ${MAX_BOUND}`);
    return { kind: 'repeat', body, min, max, lazy: lazy === '?' };
  }

  private atom(depth: number): RegexNode {
    if (this.take(/[*+?]|\{\d/y)) this.fail('a quantifier has nothing to repeat');
    const { stopsAtNewline, anchorsLines } = this.options;
    const character = this.character('it ends too early');
    switch (character) {
      case '(':
        return this.parenthesized(depth);
      case '[':
        return this.bracket();
      case '\\':
        return this.escape();
      case '.':
        return { kind: 'set', source: stopsAtNewline ? '[^\\n]' : '.' };
      case '^':
        return { kind: 'assertion', source: anchorsLines ? '(?<=^|\\n)' : '^' };
      case '$':
        return { kind: 'assertion', source: anchorsLines ? '(?=$|\\n)' : '$' };
      default:
        return { kind: 'set', source: characterSource(character) };
    }
  }

  private parenthesized(depth: number): RegexNode {
    const opening = this.take(/\?(?::|<?[=!])/y)?.[0];
    const index = opening === undefined ? ++this.groups : 0;
    const body = this.alternation(depth + 1);
    if (!this.take(/\)/y)) this.fail('parentheses are not balanced');
    if (opening === undefined) return { kind: 'group', index, body };
    return opening === '?:' ? body : { kind: 'lookaround', opening, body };
  }

  private escape(): RegexNode {
    const assertion = ASSERTION_ESCAPES.get(this.take(/[AZmMyY]/y)?.[0] ?? '');
    if (assertion !== undefined) return { kind: 'assertion', source: assertion };
    const reference = this.take(/[1-9](?![0-7]{2})/y)?.[0];
    if (reference === undefined) return { kind: 'set', source: this.escapedSet() };
    if (Number(reference) > this.groups) this.fail(`there is no group ${reference}`);
    return { kind: 'backreference', source: `\\${reference}` };
  }

  private escapedSet(): string {
    const numeric = this.take(/x([\da-fA-F]+)|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(0[0-7]{0,2}|[1-3][0-7]{2})/y);
    if (numeric) return codeSource(numeric[4] ? parseInt(numeric[4], 8) : parseInt(numeric[0].slice(1), 16));
    const character = this.character('it ends with a backslash');
    const code = CHARACTER_ESCAPES.get(character);
    if (code !== undefined) return codeSource(code);
    return (
      CLASS_ESCAPES.get(character) ??
      (/[\da-z]/i.test(character) ? this.fail(`\\${character} is not an escape`) : characterSource(character))
    );
  }

  private bracket(): RegexNode {
    const boundary = this.take(/\[:([<>]):\]\]/y);
    if (boundary) return { kind: 'assertion', source: boundary[1] === '<' ? WORD_START : WORD_END };
    let members = this.take(/\^/y) ? (this.options.stopsAtNewline ? '^\\n' : '^') : '';
    do {
      members += this.member();
      if (this.take(/-(?!\])/y)) members += `-${this.member()}`;
    } while (!this.take(/\]/y));
    return { kind: 'set', source: `[${members}]` };
  }

  private member(): string {
    const named = this.take(/\[:(\w*):\]/y);
    if (named) return CLASSES.get(named[1]) ?? this.fail(`${named[0]} is not a character class`);
    const collated = this.take(/\[([.=])(.)\1\]/suy);
    if (collated) return characterSource(collated[2]);
    const character = this.character('brackets are not balanced');
    return character === '\\' ? this.escapedSet() : characterSource(character);
  }
}

/** Reads a regular expression in PostgreSQL's syntax. */
export function parseRegex(
  pattern: string,
  options: RegexOptions,
): { readonly root: RegexNode; readonly groups: number } {
  const parser = new RegexParser(pattern, options);
  return { root: parser.parse(), groups: parser.groups };
}

/** The same expression in JavaScript's syntax. */
export function sourceOf(node: RegexNode): string {
  switch (node.kind) {
    case 'set':
    case 'assertion':
    case 'backreference':
      return node.source;
    case 'sequence':
      return node.items.map(sourceOf).join('');
    case 'alternation':
      return `(?:${node.items.map(sourceOf).join('|')})`;
    case 'group':
      return `(${sourceOf(node.body)})`;
    case 'lookaround':
      return `(${node.opening}${sourceOf(node.body)})`;
    case 'repeat':
      return `(?:${sourceOf(node.body)}){${node.min},${node.max === Infinity ? '' : node.max}}${node.lazy ? '?' : ''}`;
  }
}

/** The node and all beneath it, in the order they are written. */
export function nodesOf(node: RegexNode): RegexNode[] {
  if ('items' in node) return [node, ...node.items.flatMap(nodesOf)];
  return 'body' in node ? [node, ...nodesOf(node.body)] : [node];
}
