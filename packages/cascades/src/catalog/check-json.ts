/** Checks of data that came from outside, whatever its declared type says. `path` names the field in an error. */
import { PlanisphereError, suggest } from '../errors.js';

export function refuse(path: string, problem: string, suggestion?: string): never {
  const hint = suggestion === undefined ? '' : `. Did you mean "${suggestion}"?`;
  throw new PlanisphereError('INVALID_ARGUMENT', `${path} ${problem}${hint}`, { suggestion });
}

export function checkObject(json: unknown, path: string, fields?: readonly string[]): void {
  const isPlain = typeof json === 'object' && json !== null && !(Symbol.iterator in json);
  if (!isPlain) refuse(path, 'must be an object');
  const stray = fields && Object.keys(json).find((field) => !fields.includes(field));
  if (fields && stray !== undefined)
    refuse(`${path}.${stray}`, `is not one of ${fields.join(', ')}`, suggest(stray, fields));
}

export function checkList(json: unknown, path: string): void {
  if (!Array.isArray(json)) refuse(path, 'must be an array');
}

export function readList<Item, Read>(
  json: readonly Item[],
  path: string,
  read: (item: Item, path: string) => Read,
): Read[] {
  checkList(json, path);
  return json.map((item, index) => read(item, `${path}[${index}]`));
}

export function readText(json: unknown, path: string): string {
  return typeof json === 'string' && json !== '' ? json : refuse(path, 'must be a string that is not empty');
}

export function readFlag(json: unknown, path: string): boolean {
  return typeof json === 'boolean' ? json : refuse(path, 'must be true or false');
}

/** Runs a step whose errors are about one field. */
export function atField<Result>(path: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    refuse(`${path}:`, error.message.split('\n')[0], error.suggestion);
  }
}
