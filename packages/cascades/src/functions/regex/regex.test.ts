import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesLike, parseLikePattern } from '../../types/like-pattern.js';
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
