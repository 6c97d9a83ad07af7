import { skipCharacters } from '../../types/characters.js';
import { invalidArgument, quoted } from '../../types/failures.js';
import { asciiTable } from './ascii-table.js';
import { Automaton, type Spans } from './automaton.js';
import { invalidRegex, nodesOf, parseRegex, type RegexNode, type RegexOptions, sourceOf } from './syntax.js';

const DEFAULTS: RegexOptions = {
  ignoreCase: false,
  stopsAtNewline: false,
  anchorsLines: false,
  expanded: false,
  literal: false,
};

const FLAGS = new Map<string, Partial<RegexOptions>>(
  Object.entries({
    i: { ignoreCase: true },
    c: { ignoreCase: false },
    n: { stopsAtNewline: true, anchorsLines: true },
    m: { stopsAtNewline: true, anchorsLines: true },
    p: { stopsAtNewline: true, anchorsLines: false },
    w: { stopsAtNewline: false, anchorsLines: true },
    s: { stopsAtNewline: false, anchorsLines: false },
    x: { expanded: true },
    t: { expanded: false },
    q: { literal: true },
  }),
);

/** The most steps that backtracking may need on one text, if everything goes against it. */
const BACKTRACKING_BUDGET = 1e7;

function withFlag(options: RegexOptions, flag: string): RegexOptions {
  const changes = FLAGS.get(flag);
  if (changes === undefined) throw invalidArgument(`${quoted(flag)} is not a flag of this regular expression function`);
  return { ...options, ...changes };
}

/** A bound on the ways in which the node can match from one place in a text of that length. */
function waysToMatch(node: RegexNode, length: number): number {
  switch (node.kind) {
    case 'sequence':
      return node.items.reduce((ways, item) => ways * waysToMatch(item, length), 1);
    case 'alternation':
      return node.items.reduce((ways, item) => ways + waysToMatch(item, length), 0);
    case 'group':
    case 'lookaround':
      return waysToMatch(node.body, length);
    case 'repeat': {
      const most = Math.min(node.max, node.min + length);
      return (most - node.min + 1) * waysToMatch(node.body, length) ** most;
    }
    default:
      return 1;
  }
}

function longestAffordableText(root: RegexNode): number {
  let length = 1;
  while (length * waysToMatch(root, length) <= BACKTRACKING_BUDGET) length *= 2;
  return length >> 1;
}

/** The first alternation or open quantifier decides whether the whole match is the longest or the shortest. */
function prefersLongest(nodes: readonly RegexNode[]): boolean {
  const first = nodes.find((node) => node.kind === 'alternation' || (node.kind === 'repeat' && node.min !== node.max));
  return first?.kind !== 'repeat' || !first.lazy;
}

/**
 * A regular expression that matches as PostgreSQL's do. JavaScript's own engine takes the first match that it finds,
 * and may backtrack for ever, so it runs only where that gives the same match quickly; an automaton runs the rest.
 */
export class Regex {
  readonly groups: number;
  private readonly native: RegExp;
  private readonly nativeWithSpans: RegExp;
  private readonly automaton: Automaton | undefined;
  private readonly longest: boolean;
  private readonly nativeLimit: number;
  private readonly nativeFindsSameMatch: boolean;

  constructor(pattern: string, flags: string) {
    const [prefix = '', embedded = ''] = /^\(\?([a-z]+)\)/.exec(pattern) ?? [];
    const options = Array.from(flags + embedded).reduce(withFlag, DEFAULTS);
    const { root, groups } = parseRegex(pattern.slice(prefix.length), options);
    const nodes = nodesOf(root);
    const nativeFlags = options.ignoreCase ? 'isv' : 'sv';
    try {
      this.native = new RegExp(sourceOf(root), `${nativeFlags}g`);
    } catch {
      throw invalidRegex(pattern, 'a range or character code is invalid');
    }
    this.nativeWithSpans = new RegExp(this.native, `${nativeFlags}gd`);
    this.groups = groups;
    this.longest = prefersLongest(nodes);
    this.nativeLimit = longestAffordableText(root);
    this.nativeFindsSameMatch = nodes.every((node) =>
      node.kind === 'repeat' ? node.body.kind === 'set' && node.lazy !== this.longest : node.kind !== 'alternation',
    );
    this.automaton = nodes.some((node) => node.kind === 'backreference') ? undefined : new Automaton(root, nativeFlags);
  }

  test(text: string): boolean {
    if (this.automaton && text.length > this.nativeLimit) return this.automaton.search(text, 0, false) !== undefined;
    this.native.lastIndex = 0;
    return this.native.test(text);
  }

  /** `test` as a table for ASCII text, unless the pattern is large or looks around. */
  toAsciiTable(): Int32Array | undefined {
    return this.automaton && asciiTable(this.automaton.start);
  }

  /** Each match from an index on. */
  *matches(text: string, from = 0): Generator<Spans> {
    for (let position = from; position <= text.length;) {
      const spans = this.search(text, position);
      if (spans === undefined) return;
      yield spans;
      const [start = 0, end = 0] = spans;
      position = end > start ? end : Math.max(end + 1, skipCharacters(text, end, 1));
    }
  }

  /** The first match from an index on. */
  search(text: string, from: number): Spans | undefined {
    if (this.automaton && (text.length > this.nativeLimit || !this.nativeFindsSameMatch))
      return this.automaton.search(text, from, this.longest);
    // Asking for the spans of groups makes a match several times slower.
    const native = this.groups === 0 ? this.native : this.nativeWithSpans;
    native.lastIndex = from;
    const match = native.exec(text);
    if (match === null) return undefined;
    const spans: (number | undefined)[] = [match.index, native.lastIndex];
    for (let group = 1; group <= this.groups; group++)
      spans.push(match.indices?.[group]?.[0], match.indices?.[group]?.[1]);
    return spans;
  }
}

/** The text of a group in a match; group 0 is the whole match. */
export function groupText(text: string, spans: Spans, group: number): string | null {
  const end = spans[2 * group + 1];
  return end === undefined ? null : text.slice(spans[2 * group], end);
}
