import { cast } from '../../scalar/conversion.js';
import type { Call } from '../../scalar/scalar.js';
import { encodeUtf8 } from '../../types/bytes.js';
import { characterCount, lowerCase, sliceCharacters, upperCase } from '../../types/characters.js';
import { TEXT } from '../../types/data-type.js';
import { invalidArgument } from '../../types/failures.js';
import { formatterFor } from '../../types/format.js';
import { parseValue } from '../../types/parse.js';
import type { Value } from '../../types/value.js';
import {
  type ComputedOverload,
  expansion,
  optionalAfter,
  overload,
  rememberingLast,
  type ScalarFunction,
  typedOverload,
} from '../definition.js';
import { SUBSTRINGS_BY_PATTERN } from './regular-expressions.js';
import { checkTextLength, joinWithinLimit, withinTextLimit } from './text-limit.js';

/** A BYTEA is held as a string of one unit for each byte, so most functions of text serve it too. */
const STRING_KINDS = ['text', 'bytea'] as const;

const MAX_CODE_POINT = 0x10ffff;

function substring(text: string, from: number, count = Infinity): string {
  if (count < 0) throw invalidArgument('the length of a substring cannot be negative');
  return sliceCharacters(text, from - 1, from - 1 + count);
}

function substringMayFail({ args: [, from, count] }: Call): boolean {
  if (from.type.kind === 'text') return true;
  return count !== undefined && !(count.kind === 'constant' && Number(count.literal) >= 0);
}

function overlay(text: string, replacement: string, from: number, count = characterCount(replacement)): string {
  return withinTextLimit(substring(text, 1, from - 1) + replacement + substring(text, from + count));
}

function position(text: string, sought: string): number {
  const index = text.indexOf(sought);
  return index < 0 ? 0 : characterCount(text.slice(0, index)) + 1;
}

function trimming(fromStart: boolean, fromEnd: boolean): ComputedOverload[] {
  const trim = (text: string, characters = ' '): string => {
    const all = characterCount(text) === text.length ? text : Array.from(text);
    let start = 0;
    let end = all.length;
    while (fromStart && start < end && characters.includes(all[start])) start++;
    while (fromEnd && start < end && characters.includes(all[end - 1])) end--;
    return sliceCharacters(text, start, end);
  };
  return [...optionalAfter(1, overload(['text', 'text'], 'text', trim)), overload(['bytea', 'bytea'], 'bytea', trim)];
}

const MAX_SHORT_LENGTH = 1000;

/** For a function whose second argument sets the length of its result. */
function mayBeLong({ args: [, length] }: Call): boolean {
  return length.kind !== 'constant' || Number(length.literal) > MAX_SHORT_LENGTH;
}

function padding(attach: (text: string, fill: string) => string): ComputedOverload[] {
  const pad = (text: string, length: number, fill = ' '): string => {
    checkTextLength(length);
    const missing = length - characterCount(text);
    if (missing <= 0 || fill === '') return sliceCharacters(text, 0, length);
    return attach(text, sliceCharacters(fill.repeat(Math.ceil(missing / characterCount(fill))), 0, missing));
  };
  return optionalAfter(2, overload(['text', 'integer', 'text'], 'text', pad));
}

function repeat(text: string, times: number): string {
  checkTextLength(text.length * times);
  return text.repeat(Math.max(times, 0));
}

function splitPart(text: string, delimiter: string, field: number): string {
  if (field === 0) throw invalidArgument('the field of split_part cannot be zero');
  return (delimiter === '' ? [text] : text.split(delimiter)).at(field > 0 ? field - 1 : field) ?? '';
}

function translator(): (text: string, from: string, to: string) => string {
  const tableOf = rememberingLast((from, to) => {
    const targets = Array.from(to);
    // Reversed, so that the first mention of a character is the one that stays.
    return new Map(Array.from(from, (character, i) => [character, targets[i] ?? ''] as const).reverse());
  });
  return (text, from, to) => {
    const table = tableOf(from, to);
    return Array.from(text, (character) => table.get(character) ?? character).join('');
  };
}

function character(code: number): string {
  if (code <= 0 || code > MAX_CODE_POINT || (code & ~0x7ff) === 0xd800)
    throw invalidArgument(`${code} is not the code of a character`);
  return String.fromCodePoint(code);
}

/** A function of any arguments, which it gets as they are printed. */
export function ofPrintedArguments(
  parameters: ComputedOverload['parameters'],
  run: (texts: readonly (string | null)[]) => string | null,
): ComputedOverload {
  const implement: ComputedOverload['implement'] = (argTypes) => {
    const formatters = argTypes.map(formatterFor);
    return (...values: Value[]) => run(values.map((value, i) => (value === null ? null : formatters[i](value))));
  };
  return { parameters, returns: 'text', variadic: true, implement };
}

function joinPresent(texts: readonly (string | null)[], separator: string | null): string | null {
  return separator === null
    ? null
    : joinWithinLimit(
        texts.filter((text) => text !== null),
        separator,
      );
}

function ofText(
  name: string,
  description: string,
  example: readonly [string, string],
  run: (text: string) => string,
): ScalarFunction {
  return { name, description, example, overloads: [overload(['text'], 'text', run)] };
}

function capitalize(word: string): string {
  return upperCase(sliceCharacters(word, 0, 1)) + lowerCase(sliceCharacters(word, 1));
}

export const TEXT_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: '||',
    description: 'Joins two strings. One side may be of another type.',
    example: ["'Q' || 3", 'Q3'],
    overloads: [
      ...STRING_KINDS.map((kind) => overload([kind, kind], kind, (a, b) => withinTextLimit(a + b))),
      expansion(['text', 'any'], 'text', ([a, b], call) => call('||', a, cast(b, TEXT))),
      expansion(['any', 'text'], 'text', ([a, b], call) => call('||', cast(a, TEXT), b)),
    ],
  },
  {
    name: 'concat',
    description: 'Joins the arguments that are not NULL.',
    example: ["concat('a', NULL, 2)", 'a2'],
    seesNulls: true,
    overloads: [ofPrintedArguments(['any'], (texts) => joinPresent(texts, ''))],
  },
  {
    name: 'concat_ws',
    description: 'Joins the arguments that are not NULL, with the first between them.',
    example: ["concat_ws('-', 'a', NULL, 2)", 'a-2'],
    seesNulls: true,
    overloads: [ofPrintedArguments(['text', 'any'], ([separator, ...texts]) => joinPresent(texts, separator))],
  },
  {
    name: 'length',
    aliases: ['char_length', 'character_length'],
    description: 'The number of characters, or of bytes in a BYTEA.',
    example: ["length('josé')", '4'],
    overloads: STRING_KINDS.map((kind) => overload([kind], 'integer', characterCount)),
  },
  {
    name: 'octet_length',
    description: 'The number of bytes, in UTF-8.',
    example: ["octet_length('josé')", '5'],
    overloads: [
      overload(['text'], 'integer', (text) => encodeUtf8(text).length),
      overload(['bytea'], 'integer', (bytes) => bytes.length),
    ],
  },
  {
    name: 'bit_length',
    description: 'The number of bits.',
    example: ["bit_length('jo')", '16'],
    overloads: [
      overload(['text'], 'integer', (text) => encodeUtf8(text).length * 8),
      overload(['bytea'], 'integer', (bytes) => bytes.length * 8),
    ],
  },
  ofText('lower', 'In lower case.', ["lower('ÉTÉ')", 'été'], lowerCase),
  ofText('upper', 'In upper case.', ["upper('été')", 'ÉTÉ'], upperCase),
  ofText(
    'initcap',
    'With the first letter of each word in upper case, and the rest in lower.',
    ["initcap('hi THOMAS')", 'Hi Thomas'],
    (text) => text.replace(/[\p{L}\p{N}]+/gu, capitalize),
  ),
  ofText('reverse', 'With the characters in reverse order.', ["reverse('abc')", 'cba'], (text) =>
    Array.from(text).reverse().join(''),
  ),
  {
    name: 'substring',
    aliases: ['substr'],
    description:
      'The characters from a position, counted from 1, for a length. Given a regular expression: its first group, or else its match.',
    example: ["substring('Thomas' FROM 2 FOR 3)", 'hom'],
    mayFail: substringMayFail,
    overloads: [
      ...STRING_KINDS.flatMap((kind) => optionalAfter(2, overload([kind, 'integer', 'integer'], kind, substring))),
      ...SUBSTRINGS_BY_PATTERN,
    ],
  },
  {
    name: 'left',
    description: 'The first characters; for a negative count, all but the last.',
    example: ["left('abcde', 2)", 'ab'],
    overloads: [
      overload(['text', 'integer'], 'text', (text, count) =>
        sliceCharacters(text, 0, count < 0 ? characterCount(text) + count : count),
      ),
    ],
  },
  {
    name: 'right',
    description: 'The last characters; for a negative count, all but the first.',
    example: ["right('abcde', 2)", 'de'],
    overloads: [
      overload(['text', 'integer'], 'text', (text, count) =>
        sliceCharacters(text, count < 0 ? -count : characterCount(text) - count),
      ),
    ],
  },
  {
    name: 'overlay',
    description: 'Replaces the characters from a position, for a length that is by default that of the replacement.',
    example: ["overlay('Txxxxas' PLACING 'hom' FROM 2 FOR 4)", 'Thomas'],
    mayFail: true,
    overloads: STRING_KINDS.flatMap((kind) =>
      optionalAfter(3, overload([kind, kind, 'integer', 'integer'], kind, overlay)),
    ),
  },
  {
    name: 'strpos',
    description: 'Where the second string first occurs in the first, or 0. Also written `position(second IN first)`.',
    example: ["position('om' IN 'Thomas')", '3'],
    overloads: STRING_KINDS.map((kind) => overload([kind, kind], 'integer', position)),
  },
  {
    name: 'starts_with',
    aliases: ['^@'],
    description: 'Whether the text starts with the prefix.',
    example: ["starts_with('alphabet', 'alph')", 't'],
    overloads: [overload(['text', 'text'], 'boolean', (text, prefix) => text.startsWith(prefix))],
  },
  {
    name: 'btrim',
    aliases: ['trim'],
    description: 'Removes the given characters, or spaces, from both ends.',
    example: ["trim(BOTH 'xy' FROM 'yxTomxx')", 'Tom'],
    overloads: trimming(true, true),
  },
  {
    name: 'ltrim',
    description: 'Removes them from the start.',
    example: ["ltrim('007', '0')", '7'],
    overloads: trimming(true, false),
  },
  {
    name: 'rtrim',
    description: 'Removes them from the end.',
    example: ["rtrim('1.500', '0')", '1.5'],
    overloads: trimming(false, true),
  },
  {
    name: 'lpad',
    description: 'Fills on the left to a length, with spaces by default, or cuts to it.',
    example: ["lpad('7', 3, '0')", '007'],
    mayFail: true,
    mayRunAway: mayBeLong,
    overloads: padding((text, fill) => fill + text),
  },
  {
    name: 'rpad',
    description: 'Fills on the right.',
    example: ["rpad('hi', 5, 'xy')", 'hixyx'],
    mayFail: true,
    mayRunAway: mayBeLong,
    overloads: padding((text, fill) => text + fill),
  },
  {
    name: 'repeat',
    description: 'The text a number of times.',
    example: ["repeat('ab', 3)", 'ababab'],
    mayFail: true,
    mayRunAway: mayBeLong,
    overloads: [overload(['text', 'integer'], 'text', repeat)],
  },
  {
    name: 'replace',
    description: 'Replaces each occurrence of the second text by the third.',
    example: ["replace('a-b-c', '-', '+')", 'a+b+c'],
    overloads: [
      overload(['text', 'text', 'text'], 'text', (text, from, to) =>
        from === '' ? text : joinWithinLimit(text.split(from), to),
      ),
    ],
  },
  {
    name: 'translate',
    description: 'Replaces each character of the second text by the one at its place in the third, or drops it.',
    example: ["translate('12345', '143', 'ax')", 'a2x5'],
    overloads: [typedOverload(['text', 'text', 'text'], 'text', translator)],
  },
  {
    name: 'split_part',
    description: 'One of the fields between delimiters, counted from 1, or from the end if negative.',
    example: ["split_part('a,b,c', ',', 2)", 'b'],
    mayFail: true,
    overloads: [overload(['text', 'text', 'integer'], 'text', splitPart)],
  },
  {
    name: 'ascii',
    description: 'The code of the first character, or 0.',
    example: ["ascii('x')", '120'],
    overloads: [overload(['text'], 'integer', (text) => text.codePointAt(0) ?? 0)],
  },
  {
    name: 'chr',
    description: 'The character with a code.',
    example: ['chr(65)', 'A'],
    mayFail: true,
    overloads: [overload(['integer'], 'text', character)],
  },
  {
    name: 'fit_length',
    description: 'The text as a VARCHAR(n) column stores it.',
    mayFail: true,
    overloads: [
      overload(['text', 'integer'], 'text', (text, length) => String(parseValue(text, { kind: 'text', length }))),
    ],
  },
];
