import type { FileLocation } from '../tree/queries.js';
import type { Option } from '../tree/statements.js';
import {
  accept,
  after,
  at,
  expect,
  here,
  listInParentheses,
  peek,
  pick,
  pickOptional,
  repeatWhile,
  rule,
  spanFrom,
  when,
} from './notation.js';
import { lowerCaseWord, option, optionValue } from './options.js';

const READER_PREFIX = /^read_(?=.)/i;

export function atFileReader(): boolean {
  return at('(', 2) && at('string', 3) && READER_PREFIX.test(peek().image);
}

function namedArgument(): Option {
  const start = here();
  const name = lowerCaseWord();
  pick({ '=>': true, '=': true });
  return { name, value: optionValue(), span: spanFrom(start) };
}

/** `read_csv('path', option => value)`. The name's ending becomes the option `format`, unless it is `file`. */
export const fileReader = rule('FileReader', (): FileLocation => {
  const start = here();
  const format = lowerCaseWord().replace(READER_PREFIX, '');
  const options: Option[] = format === 'file' ? [] : [{ name: 'format', value: format, span: spanFrom(start) }];
  expect('(');
  const path = expect('string').image;
  repeatWhile(
    () => at(','),
    () => accept(',') && options.push(namedArgument()),
  );
  expect(')');
  return { path, options };
});

function storedAs(): Option {
  const start = here();
  expect('AS');
  return { name: 'format', value: lowerCaseWord(), span: spanFrom(start) };
}

/** `[STORED AS format] LOCATION 'path' [WITH (options)]`. */
export const fileLocation = rule('FileLocation', (): FileLocation => {
  const format = after('STORED', storedAs);
  expect('LOCATION');
  const path = expect('string').image;
  const options = when(pickOptional({ WITH: true, OPTIONS: true }) ?? false, () => listInParentheses(option)) ?? [];
  return { path, options: format ? [format, ...options] : options };
});
