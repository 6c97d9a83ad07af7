// SQL counts code points, and JavaScript strings count UTF-16 units. They differ only where there are surrogates.
const SURROGATE = /[\ud800-\udfff]/;

/** The index that lies `count` characters after `from`, or the text's length. */
export function skipCharacters(text: string, from: number, count: number): number {
  let index = from;
  for (let left = count; left > 0 && index < text.length; left--)
    index += isHighSurrogate(text.charCodeAt(index)) ? 2 : 1;
  return Math.min(index, text.length);
}

function isHighSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xd800;
}

export function characterCount(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index = skipCharacters(text, index, 1)) count++;
  return count;
}

/** The characters from `start` up to `end`, which count from 0 and may lie outside the text. */
export function sliceCharacters(text: string, start: number, end = Infinity): string {
  const first = skipCharacters(text, 0, start);
  return end >= text.length
    ? text.slice(first)
    : text.slice(first, skipCharacters(text, first, end - Math.max(start, 0)));
}

/** Lower case, one character for one and whatever its neighbours, as PostgreSQL maps it. */
export function lowerCase(text: string): string {
  return text.replaceAll('Σ', 'σ').replaceAll('İ', 'i').toLowerCase();
}

/** Upper case, one character for one, so `ß` stays. */
export function upperCase(text: string): string {
  const upper = text.toUpperCase();
  if (upper.length === text.length) return upper;
  return Array.from(text, (character) =>
    character.toUpperCase().length === character.length ? character.toUpperCase() : character,
  ).join('');
}
