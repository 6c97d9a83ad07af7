import { PlanisphereError } from '@planisphere/cascades';
import { megabytes } from '@planisphere/runtime';

/** An error that more tasks would not avoid. */
export class ResultTooLarge extends PlanisphereError {
  constructor(limit: number) {
    const advice = 'read it with db.stream, write it with COPY ... TO, or change fewer rows at a time';
    super('OUT_OF_MEMORY', `Out of memory: the result is larger than the limit of ${megabytes(limit)}; ${advice}`);
  }
}
