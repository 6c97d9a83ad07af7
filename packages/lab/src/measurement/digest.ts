import { createHash } from 'node:crypto';

/** A short, stable name for a JSON value. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** A number from 0 up to 1 that depends only on the arguments, so that a seed repeats every choice in any order. */
export function randomShare(seed: number, ...keys: unknown[]): number {
  return parseInt(digestOf([seed, keys]).slice(0, 12), 16) / 2 ** 48;
}
