import { refuse } from '../../catalog/check-json.js';

/** A parameter as JSON. What JSON lacks is tagged. */
export type DumpedParameter =
  | null
  | boolean
  | string
  | { readonly number: string }
  | { readonly bigint: string }
  | { readonly date: number }
  | { readonly bytes: readonly number[] };

export function writeParameter(value: unknown): DumpedParameter {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return { number: String(value) };
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (value instanceof Date) return { date: value.getTime() };
  return value instanceof Uint8Array ? { bytes: [...value] } : null;
}

export function readParameter(json: DumpedParameter, path: string): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if ('number' in json) return Number(json.number);
  if ('bigint' in json && /^-?\d+$/.test(json.bigint)) return BigInt(json.bigint);
  if ('date' in json) return new Date(json.date);
  return 'bytes' in json ? Uint8Array.from(json.bytes) : refuse(path, 'is not a parameter');
}
