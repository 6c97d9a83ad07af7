import { PlanisphereError } from '@planisphere/cascades';

/** Gives a decoder's failure its place. JavaScript's own errors come from reading past the bytes or a missing field. */
export function corruption(place: string, cause: unknown): PlanisphereError {
  if (cause instanceof PlanisphereError) return new PlanisphereError(cause.code, `${place}: ${cause.message}`);
  const isTold = cause instanceof Error && !(cause instanceof RangeError || cause instanceof TypeError);
  return new PlanisphereError('BAD_FILE', `${place}: the file is corrupt${isTold ? `: ${cause.message}` : ''}`, { cause });
}
