import { PlanisphereError } from '@planisphere/cascades';

export function cancellation(signal: AbortSignal | undefined): PlanisphereError {
  return new PlanisphereError('CANCELLED', 'The statement was cancelled', { cause: signal?.reason });
}

/** Throws CANCELLED if the signal has fired. */
export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw cancellation(signal);
}
