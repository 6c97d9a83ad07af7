/** Amounts of what is limited: bytes of memory, bytes to be read, and running tasks. */
export interface Resources {
  readonly memory: number;
  readonly io: number;
  readonly tasks: number;
}

export const UNLIMITED: Resources = { memory: Infinity, io: Infinity, tasks: Infinity };

const LARGEST_AMOUNT = 2 ** 44;

/** An estimate can be any double. Sums of these are exact, so all that was taken comes back. */
export function wholeAmount(estimate: number): number {
  return estimate < LARGEST_AMOUNT ? Math.max(0, Math.ceil(estimate)) : LARGEST_AMOUNT;
}

/** The limits of a pool or a worker, and how much of them is taken. */
export class Capacity {
  private readonly taken = { memory: 0, io: 0, tasks: 0 };

  constructor(public limits: Resources) {}

  get used(): Resources {
    return this.taken;
  }

  /** The share of its tasks that are taken. */
  get load(): number {
    return this.taken.tasks / this.limits.tasks;
  }

  get freeMemory(): number {
    return this.limits.memory - this.taken.memory;
  }

  fits({ memory, io, tasks }: Resources): boolean {
    const { taken, limits } = this;
    return taken.tasks + tasks <= limits.tasks && taken.memory + memory <= limits.memory && taken.io + io <= limits.io;
  }

  take({ memory, io, tasks }: Resources): void {
    this.taken.memory += memory;
    this.taken.io += io;
    this.taken.tasks += tasks;
  }

  giveBack({ memory, io, tasks }: Resources): void {
    this.take({ memory: -memory, io: -io, tasks: -tasks });
  }
}
