import { createHash, createHmac, createSecretKey, type KeyObject, randomBytes, timingSafeEqual } from 'node:crypto';
import { PlanisphereError } from '@planisphere/cascades';

const MIN_SECRET_LENGTH = 16;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function checkSecret(secret: unknown): asserts secret is string {
  if (typeof secret === 'string' && secret.trim().length >= MIN_SECRET_LENGTH) return;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `the cluster's secret must be a text of at least ${MIN_SECRET_LENGTH} characters`,
  );
}

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('base64url');
}

/** Proves that a message comes from someone who has the cluster's secret. The secret itself never leaves the process. */
export class Signer {
  readonly #key: KeyObject;

  /** White space around the secret, such as the last newline of its file, does not count. */
  constructor(secret: string) {
    checkSecret(secret);
    this.#key = createSecretKey(secret.trim(), 'utf8');
  }

  sign(fields: readonly unknown[]): string {
    return createHmac('sha256', this.#key).update(JSON.stringify(fields)).digest('base64url');
  }

  accepts(fields: readonly unknown[], signature: unknown): boolean {
    const [expected, given] = [Buffer.from(this.sign(fields)), Buffer.from(String(signature))];
    return given.length === expected.length && timingSafeEqual(given, expected);
  }
}
