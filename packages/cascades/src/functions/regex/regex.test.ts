import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesLike, parseLikePattern } from '../../types/like-pattern.js';
import { END_OF_TEXT, MATCHED } from './ascii-table.js';
import { Regex } from './regex.js';

const text = fc.string({ unit: fc.constantFrom('a', 'b', '😀'), maxLength: 7 });

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('a', 'b', '.', '[^a]'),
    tie('pattern').map((inner) => `(${inner})`),
  ),
  sequence: fc
    .array(fc.tuple(tie('atom'), fc.constantFrom('', '', '*', '+', '?', '{1,2}')), { minLength: 1, maxLength: 2 })
    .map((items) => items.flat().join('')),
  pattern: fc.array(tie('sequence'), { minLength: 1, maxLength: 2 }).map((choices) => choices.join('|')),
}));

function leftmostLongest(source, subject) {
  const whole = new RegExp(`^(?:${source})$`, 'su');
  const characters = [...subject];
  for (let start = 0; start <= characters.length; start++) {
    for (let end = characters.length; end >= start; end--) {
      if (whole.test(characters.slice(start, end).join('')))
        return [start, end].map((count) => characters.slice(0, count).join('').length);
    }
  }
  return undefined;
}

test('the match is the longest of those that start first', () => {
  const agrees = (source, subject) => {
    const regex = new Regex(source, '');
    const [first] = regex.matches(subject);
    expect(first?.slice(0, 2)).toEqual(leftmostLongest(source, subject));
    expect(regex.test(subject)).toBe(first !== undefined);
  };
  fc.assert(fc.property(pattern, text, agrees), { seed: 1, numRuns: 300 });
});

test('LIKE matches as the equivalent regular expression does', () => {
  const agrees = (like, subject) => {
    const equivalent = new RegExp(`^${like.replaceAll('_', '.').replaceAll('%', '.*')}$`, 'su');
    expect(matchesLike(subject, parseLikePattern(like))).toBe(equivalent.test(subject));
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom('a', 'b', '😀', '%', '_'), maxLength: 5 }), text, agrees), {
    seed: 1,
    numRuns: 2000,
  });
});

test('the table for ASCII text finds the matches that the expression does', () => {
  const atom = fc.constantFrom('a', 'B', '.', '[^a]', '(a|b$)', '(^a|)', '(ab)');
  const item = fc.tuple(atom, fc.constantFrom('', '', '*', '+?', '{2}')).map((parts) => parts.join(''));
  const patterns = fc.array(fc.oneof(item, item, fc.constantFrom('^', '$', '|')), { maxLength: 5 });
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'B', '\n'), maxLength: 6 }), { minLength: 10 });
  const agrees = (items, flags, samples) => {
    const regex = new Regex(items.join(''), flags);
    const table = regex.toAsciiTable();
    for (const text of samples) {
      const row = [...text].reduce((at, character) => (at < 0 ? at : table[at + character.charCodeAt(0)]), 0);
      expect(row < 0 ? row === MATCHED : table[row + END_OF_TEXT] === 1, text).toBe(regex.test(text));
    }
  };
  fc.assert(fc.property(patterns, fc.constantFrom('', 'i'), texts, agrees), { seed: 1, numRuns: 300 });
});

test.each(['\\yword', '(a)\\1', 'a[ab]{30}c'])('%s has no table', (pattern) => {
  expect(new Regex(pattern, '').toAsciiTable()).toBeUndefined();
});
