import { PlanisphereError } from '@planisphere/cascades';
import { isAccessFault } from '@planisphere/storage';
import { LostInputs } from '../exchange/fetch-parts.js';
import type { TaskOutcome } from './messages.js';

/** What the control plane should do about a task that threw. */
export function outcomeOfError(error: unknown): TaskOutcome {
  if (error instanceof LostInputs) return { kind: 'lostInputs', inputs: error.inputs, message: error.message };
  if (!(error instanceof PlanisphereError))
    return { kind: 'failed', code: 'INTERNAL', message: error instanceof Error ? error.message : String(error) };
  const { code, message } = error;
  if (code === 'CANCELLED') return { kind: 'cancelled' };
  return { kind: code === 'INTERNAL' || isAccessFault(error) ? 'failed' : 'error', code, message };
}
