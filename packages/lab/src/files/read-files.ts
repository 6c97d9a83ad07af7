import { readFileSync } from 'node:fs';
import { PlanisphereError } from '@planisphere/database';
import type { ZodType } from 'zod';

export function badFile(message: string): PlanisphereError {
  return new PlanisphereError('BAD_FILE', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw badFile(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/** Throws unless the value fits the schema, and names each field that does not. */
export function checked<Value>(schema: ZodType<Value>, value: unknown, place: string): Value {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const faults = error.issues.map(({ path, message }) => {
    const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return field === '' ? message : `${field.replace(/^\./, '')}: ${message}`;
  });
  throw new PlanisphereError('INVALID_ARGUMENT', `${place}: ${faults.join('; ')}`);
}

export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badFile(`${place} is not JSON: ${messageOf(error)}`);
  }
}

export function readJson<Value>(path: string, schema: ZodType<Value>): Value {
  return checked(schema, parseJson(readText(path), path), path);
}

/** One value from each line that is not blank. */
export function readJsonLines<Value>(path: string, schema: ZodType<Value>): Value[] {
  return readText(path)
    .split('\n')
    .flatMap((line, index) => {
      const place = `${path}, line ${index + 1}`;
      return line.trim() === '' ? [] : [checked(schema, parseJson(line, place), place)];
    });
}
