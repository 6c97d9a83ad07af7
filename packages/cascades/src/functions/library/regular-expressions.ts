import { constant } from '../../scalar/constant.js';
import { not } from '../../scalar/logic.js';
import { characterCount, skipCharacters } from '../../types/characters.js';
import { TEXT } from '../../types/data-type.js';
import { invalidArgument } from '../../types/failures.js';
import { expansion, optionalAfter, rememberingLast, type ScalarFunction, typedOverload } from '../definition.js';
import type { Spans } from '../regex/automaton.js';
import { groupText, Regex } from '../regex/regex.js';
import { COMPLEMENTS } from './bits.js';
import { withinTextLimit } from './text-limit.js';

type Compile = (pattern: string, flags?: string) => Regex;

/** Gives each place that calls the function its own memory of the last pattern. */
function compiling<Run>(implement: (compile: Compile) => Run): () => Run {
  return () => implement(rememberingLast((pattern, flags) => new Regex(pattern, flags)));
}

function atLeast(least: number, value: number, parameter: string): number {
  if (value < least) throw invalidArgument(`the ${parameter} must be at least ${least}, not ${value}`);
  return value;
}

function matchesFrom(regex: Regex, text: string, start: number): Iterable<Spans> {
  const skipped = atLeast(1, start, 'start') - 1;
  return skipped > 0 && skipped > characterCount(text) ? [] : regex.matches(text, skipCharacters(text, 0, skipped));
}

function nthMatch(regex: Regex, text: string, start: number, occurrence: number): Spans | undefined {
  if (start === 1 && occurrence === 1) return regex.search(text, 0);
  let left = atLeast(1, occurrence, 'occurrence');
  for (const spans of matchesFrom(regex, text, start)) if (--left === 0) return spans;
  return undefined;
}

function replaceMatches(text: string, matches: Iterable<Spans | undefined>, replacement: string): string {
  let result = '';
  let copied = 0;
  for (const spans of matches) {
    if (spans === undefined) continue;
    const expand = (_: string, mark: string): string =>
      mark === '\\' ? mark : (groupText(text, spans, Number(mark) || 0) ?? '');
    const inserted = replacement.includes('\\') ? replacement.replace(/\\([1-9&\\])/g, expand) : replacement;
    result = withinTextLimit(result + text.slice(copied, spans[0]) + inserted);
    copied = spans[1] ?? copied;
  }
  return result + text.slice(copied);
}

/** Occurrence 0 is all of them. Without an occurrence, the flag `g` chooses between all and the first. */
function replacing(
  compile: Compile,
  text: string,
  pattern: string,
  replacement: string,
  start: number,
  occurrence: number | undefined,
  flags: string,
): string {
  const regex = compile(pattern, flags === 'g' ? '' : flags && flags.replaceAll('g', ''));
  const chosen = occurrence ?? (flags.includes('g') ? 0 : 1);
  return replaceMatches(
    text,
    chosen === 0 ? matchesFrom(regex, text, start) : [nthMatch(regex, text, start, chosen)],
    replacement,
  );
}

/** A pattern without groups is its own first group. */
function groupIn(regex: Regex, group: number): number {
  return atLeast(0, group, 'group') === 1 && regex.groups === 0 ? 0 : group;
}

const MATCH_TEST = typedOverload(
  ['text', 'text', 'text'],
  'boolean',
  compiling((compile) => (text, pattern, flags) => compile(pattern, flags).test(text)),
);

const SUBSTRING_BY_REGEX = typedOverload(
  ['text', 'text'],
  'text',
  compiling((compile) => (text, pattern) => {
    const regex = compile(pattern);
    const spans = nthMatch(regex, text, 1, 1);
    return spans ? groupText(text, spans, groupIn(regex, 1)) : null;
  }),
);

export const SUBSTRINGS_BY_PATTERN = [
  SUBSTRING_BY_REGEX,
  expansion(['text', 'text', 'text'], 'text', ([text, pattern, escape], call) =>
    call('substring', text, call('similar_to_escape', pattern, escape)),
  ),
];

function negation(positive: string): ScalarFunction {
  return {
    name: `!${positive}`,
    description: `The opposite of \`${positive}\`.`,
    example: [`'thomas' !${positive} 'x'`, 't'],
    overloads: [expansion(['text', 'text'], 'boolean', (args, call) => not(call(positive, ...args)))],
  };
}

const DEFINITIONS: readonly ScalarFunction[] = [
  {
    name: '~',
    description: 'Whether a regular expression matches anywhere in the text. Before an integer, bitwise NOT.',
    example: ["'thomas' ~ '^t[[:alpha:]]+s$'", 't'],
    mayFail: ({ args }) => args.length > 1,
    overloads: [{ ...MATCH_TEST, parameters: ['text', 'text'] }, ...COMPLEMENTS],
  },
  {
    name: '~*',
    description: 'The same in any case.',
    example: ["'thomas' ~* 'T.*MA'", 't'],
    overloads: [
      expansion(['text', 'text'], 'boolean', (args, call) => call('regexp_like', ...args, constant('i', TEXT))),
    ],
  },
  negation('~'),
  negation('~*'),
  {
    name: 'regexp_like',
    description: 'Like `~`, with flags.',
    example: ["regexp_like('Hello', '^h', 'i')", 't'],
    mayFail: true,
    overloads: optionalAfter(2, MATCH_TEST),
  },
  {
    name: 'regexp_replace',
    description:
      'Replaces the first match, or all with the flag `g`; `\\1` is a group and `\\&` the match. The integers are a start and which match, 0 for all.',
    example: ["regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", 'a<1>b<22>'],
    mayFail: true,
    overloads: [
      ...optionalAfter(
        3,
        typedOverload(
          ['text', 'text', 'text', 'text'],
          'text',
          compiling(
            (compile) =>
              (text, pattern, replacement, flags = '') =>
                replacing(compile, text, pattern, replacement, 1, undefined, flags),
          ),
        ),
      ),
      ...optionalAfter(
        4,
        typedOverload(
          ['text', 'text', 'text', 'integer', 'integer', 'text'],
          'text',
          compiling(
            (compile) =>
              (text, pattern, replacement, start, occurrence, flags = '') =>
                replacing(compile, text, pattern, replacement, start, occurrence, flags),
          ),
        ),
      ),
    ],
  },
  {
    name: 'regexp_count',
    description: 'The number of matches, from a start and with flags.',
    example: ["regexp_count('a1b22', '\\d')", '3'],
    mayFail: true,
    overloads: optionalAfter(
      2,
      typedOverload(
        ['text', 'text', 'integer', 'text'],
        'integer',
        compiling(
          (compile) =>
            (text, pattern, start = 1, flags) =>
              Array.from(matchesFrom(compile(pattern, flags), text, start)).length,
        ),
      ),
    ),
  },
  {
    name: 'regexp_substr',
    description: 'A match. Then come a start, which match, flags and which group.',
    example: ["regexp_substr('a1b22', '\\d+', 1, 2)", '22'],
    mayFail: true,
    overloads: optionalAfter(
      2,
      typedOverload(
        ['text', 'text', 'integer', 'integer', 'text', 'integer'],
        'text',
        compiling((compile) => (text, pattern, start = 1, occurrence = 1, flags, group = 0) => {
          const regex = compile(pattern, flags);
          return groupText(text, nthMatch(regex, text, start, occurrence) ?? [], groupIn(regex, group));
        }),
      ),
    ),
  },
  {
    name: 'regexp_instr',
    description:
      'The position of a match, or 0. Then come a start, which match, 1 for the position after it, flags and which group.',
    example: ["regexp_instr('a1b22', '\\d+', 1, 2)", '4'],
    mayFail: true,
    overloads: optionalAfter(
      2,
      typedOverload(
        ['text', 'text', 'integer', 'integer', 'integer', 'text', 'integer'],
        'integer',
        compiling((compile) => (text, pattern, start = 1, occurrence = 1, after = 0, flags, group = 0) => {
          if (after !== 0 && after !== 1) throw invalidArgument(`the end option must be 0 or 1, not ${after}`);
          const regex = compile(pattern, flags);
          const index = nthMatch(regex, text, start, occurrence)?.[2 * groupIn(regex, group) + after];
          return index === undefined ? 0 : characterCount(text.slice(0, index)) + 1;
        }),
      ),
    ),
  },
];

export const REGEX_FUNCTIONS: readonly ScalarFunction[] = DEFINITIONS.map((definition) => ({
  ...definition,
  mayRunAway: true,
}));
