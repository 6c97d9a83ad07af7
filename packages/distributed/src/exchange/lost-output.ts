import { PlanisphereError } from '@planisphere/cascades';

/** A worker is dead or stalled, or does not have all of an output. The task that made it must run again. */
export class LostOutput extends PlanisphereError {
  constructor(address: string, fault: string) {
    super('INTERNAL', `the worker at ${address} is lost, or its output is: ${fault}`);
  }
}
