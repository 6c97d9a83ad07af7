import type { FileLocation } from '../tree/queries.js';
import type { Option } from '../tree/statements.js';
import { printNames, quoteName, quoteString } from './words.js';

function optionWord(name: string): string {
  return /^(analyze|verbose|null|escape|default)$/.test(name) ? name : quoteName(name);
}

export function printOption({ name, value }: Option): string {
  if (value === undefined) return optionWord(name);
  return `${optionWord(name)} ${typeof value === 'string' ? quoteString(value) : printNames(value)}`;
}

/** As it stands in FROM. */
export function printFile({ path, options }: FileLocation): string {
  if (options.length === 0) return quoteString(path);
  const [{ name: first, value: format }] = options;
  const isNamed = first === 'format' && typeof format === 'string' && /^(?!file$)[a-z_]+$/.test(format);
  const given = options
    .slice(isNamed ? 1 : 0)
    .map(({ name, value = 'true' }) => `${optionWord(name)} => ${quoteString(String(value))}`);
  return `read_${isNamed ? format : 'file'}(${[quoteString(path), ...given].join(', ')})`;
}
