import { type ErrorCode, PlanisphereError } from '@planisphere/cascades';

/** What is wrong with a file, and where. It is plain data, so a worker can return it. */
export interface Fault {
  readonly code: ErrorCode;
  readonly message: string;
  /** In bytes from the start of the file. */
  readonly offset: number;
  /** Counted from 0 within the record. */
  readonly field?: number | undefined;
}

export class FaultError extends PlanisphereError {
  constructor(readonly fault: Fault) {
    super(fault.code, fault.message);
  }
}

export function malformed(message: string, offset: number, field?: number): FaultError {
  return new FaultError({ code: 'BAD_FILE', message, offset, field });
}
