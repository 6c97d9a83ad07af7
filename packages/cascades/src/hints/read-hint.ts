import { nameKey } from '../catalog/names.js';
import { suggest } from '../errors.js';
import type { OperatorName } from '../plan/physical-plan.js';
import { areItems, avoiding, type Demand, type Items, joinedFirst, takenAs } from './demands.js';
import type { Argument, HintSyntax } from './parse-hints.js';

/** Deeper than any tree of joins. */
const MAX_NESTING = 500;

const METHODS = new Map<string, readonly OperatorName[]>([
  ['HashJoin', ['HashJoin']],
  ['MergeJoin', ['MergeJoin']],
  ['NestLoop', ['NestedLoopJoin', 'LookupJoin']],
  ['RangeJoin', ['RangeJoin']],
  ['SeqScan', ['Scan']],
  ['IndexScan', ['IndexScan']],
]);

const NAMES = [
  'Leading',
  'Rows',
  'Broadcast',
  'Shuffle',
  ...[...METHODS.keys()].flatMap((name) => [name, `No${name}`]),
];

export interface Hint {
  readonly text: string;
  /** Why it cannot be understood. */
  readonly problem?: string;
  readonly aliases?: readonly string[];
  readonly demands?: readonly Demand[];
  /** Sets that the memo must hold, each after its parts, even if the budget would not reach them. */
  readonly joins?: readonly Items[];
  readonly operators?: readonly OperatorName[];
  readonly rows?: { readonly items: Items; readonly correct: (rows: number) => number };
}

export function readHint({ text, name: typed, args }: HintSyntax): Hint {
  const name = NAMES.find((known) => nameKey(known) === nameKey(typed));
  if (!name) {
    const suggestion = suggest(typed, NAMES);
    return { text, problem: `no hint is named "${typed}"${suggestion ? `; did you mean "${suggestion}"?` : ''}` };
  }
  if (!args?.length) return { text, problem: 'expected aliases in parentheses' };
  if (name === 'Leading') return { text, ...readLeading(args) };
  const words = args.filter((arg) => typeof arg === 'string');
  if (words.length < args.length) return { text, problem: 'only Leading takes nested parentheses' };
  return { text, ...(name === 'Rows' ? readRows(words) : readChoice(name, words)) };
}

type Meaning = Omit<Hint, 'text'>;

function itemsOf(aliases: readonly string[]): Items {
  return new Set(aliases.map(nameKey));
}

function readChoice(name: string, aliases: readonly string[]): Meaning {
  const items = itemsOf(aliases);
  const operators = METHODS.get(name);
  if (operators) {
    return { aliases, operators, demands: [joinedFirst(items, ({ operator }) => operators.includes(operator))] };
  }
  const avoided = METHODS.get(name.replace(/^No/, ''));
  if (avoided) return { aliases, operators: [...METHODS.values()].flat(), demands: [avoiding(items, avoided)] };
  return { aliases, demands: [takenAs(items, name === 'Broadcast' ? 'replicated' : 'hashed')] };
}

/** `Leading(a b c)` joins in that order. In `Leading(((a b) c))`, each pair also streams its first and holds its second. */
function readLeading(args: readonly Argument[]): Meaning {
  const isDirected = args.length === 1;
  const demands: Demand[] = [];
  const joins: Items[] = [];
  const read = (tree: Argument, depth: number): string[] | undefined => {
    if (typeof tree === 'string') return [tree];
    if (tree.length !== 2 || depth > MAX_NESTING) return undefined;
    const [outer, inner] = tree.map((side) => read(side, depth + 1));
    if (!outer || !inner) return undefined;
    const [both, streamed] = [itemsOf([...outer, ...inner]), itemsOf(outer)];
    joins.push(both);
    demands.push(joinedFirst(both, ({ inputs }) => !isDirected || areItems(streamed, inputs[0].aliases)));
    return [...outer, ...inner];
  };
  const aliases = read(
    args.reduce((tree, next) => [tree, next]),
    0,
  );
  return aliases && aliases.length > 1
    ? { aliases, demands, joins }
    : { problem: 'expected two or more aliases, or nested pairs' };
}

function readRows(words: readonly string[]): Meaning {
  const aliases = words.slice(0, -1);
  const [sign, amount] = [words[words.length - 1][0], Number(words[words.length - 1].slice(1) || NaN)];
  const corrections: Readonly<Record<string, (rows: number) => number>> = {
    '#': () => amount,
    '+': (rows) => rows + amount,
    '-': (rows) => Math.max(rows - amount, 1),
    '*': (rows) => Math.min(rows * amount, Number.MAX_VALUE),
  };
  if (aliases.length === 0 || !Object.hasOwn(corrections, sign) || !(Number.isFinite(amount) && amount >= 0)) {
    return { problem: 'expected aliases, then #n, +n, -n or *n' };
  }
  return { aliases, rows: { items: itemsOf(aliases), correct: corrections[sign] } };
}
