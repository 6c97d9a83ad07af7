import { PlanisphereError } from '@planisphere/cascades';

/** Another transaction committed first, and the two cannot both stand. */
export class Conflict extends PlanisphereError {
  constructor(
    /** The table, view or index over which they clash. */
    readonly subject: string,
    reason: string,
  ) {
    super('TRANSACTION_CONFLICT', `${reason}; this transaction was rolled back, and can be retried`);
  }
}
