import { PlanisphereError } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';

/** A decoder's failure, with the file's name and the place. Decoders throw a plain `Error` for bytes that make no sense. */
export function decodingError(file: StoredFile, place: string, cause: unknown): PlanisphereError {
  if (!(cause instanceof PlanisphereError)) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    return new PlanisphereError('BAD_FILE', `${file.name} is truncated or corrupt: ${place}: ${reason}`, { cause });
  }
  if (cause.code === 'BAD_FILE' || cause.code === 'CANCELLED') return cause;
  return new PlanisphereError(cause.code, `cannot read ${file.name}: ${place}: ${cause.message}`);
}

/** Runs a step of decoding, whose failure becomes a `decodingError`. */
export async function decoding<Result>(
  file: StoredFile,
  place: string,
  step: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    throw decodingError(file, place, cause);
  }
}
