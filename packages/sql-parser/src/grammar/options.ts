import type { Option } from '../tree/statements.js';
import { name, nameList } from './names.js';
import { accept, at, choice, expect, here, list, pickOptional, rule, spanFrom, when } from './notation.js';

/** A string, number or word, as text. */
export const optionValue = choice<string>('a value', () => [
  () => expect('string').image,
  () => (pickOptional({ '-': '-', '+': '' }) ?? '') + expect('number').image,
  () => expect('*').image,
  lowerCaseWord,
]);

export function lowerCaseWord(): string {
  return expect('word').image.toLowerCase();
}

/** `name`, `name value` or `name (columns)`, in a parenthesized list. */
export const option = rule('Option', (): Option => {
  const start = here();
  const optionName = lowerCaseWord();
  accept('=');
  const value = when(at('('), nameList) ?? when(!at(',') && !at(')'), optionValue);
  return { name: optionName, value, span: spanFrom(start) };
});

/** An option of `COPY` in the older form, which has no parentheses or commas. */
export const bareOption = rule('BareOption', (): Option => {
  const start = here();
  const forced = when(at('FORCE'), (): Option => {
    expect('FORCE');
    const optionName = `force_${accept('NOT') ? 'not_' : ''}${lowerCaseWord()}`;
    const value = when(at('*'), optionValue) ?? list(name);
    return { name: optionName, value, span: spanFrom(start) };
  });
  if (forced) return forced;
  const word = lowerCaseWord();
  const value = when(accept('AS') || at('string'), () => expect('string').image);
  const isFormat = word === 'csv' || word === 'binary';
  return { name: isFormat ? 'format' : word, value: isFormat ? word : value, span: spanFrom(start) };
});
