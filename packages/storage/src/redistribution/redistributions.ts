import type { TableDefinition } from '@planisphere/cascades';
import { Slots } from '@planisphere/runtime';
import type { Snapshot } from '../tables/snapshot.js';
import { randomName, type Shadow } from '../tables/table-version.js';
import { autocommit } from '../transactions/autocommit.js';
import type { Ledger } from '../transactions/ledger.js';
import { Redistribution, type TargetBinder } from './redistribution.js';
import { shadowsIn, shadowsOver, withoutShadows } from './shadow-list.js';

/** How far the redistribution of one table has come. */
export interface RedistributionProgress extends Pick<Shadow, 'copiedRows' | 'deletedRows' | 'updatedAt'> {
  /** With its future distribution. */
  readonly table: TableDefinition;
  /** How many lists of cells it will have. */
  readonly partitions: number;
  /** Whether a statement of this process is at it. */
  readonly isRunning: boolean;
  readonly rowsDone: number;
  readonly rowsTotal: number;
}

/** The redistributions of a store, which run one at a time. */
export class Redistributions {
  private readonly queue = new Slots(1);
  private running: string | undefined;

  constructor(private readonly ledger: Ledger) {}

  /** Gives the number of rows copied. */
  run(bind: TargetBinder, signal?: AbortSignal): Promise<number> {
    return this.queue.run(async () => {
      this.running = randomName();
      try {
        return await new Redistribution(this.ledger, this.running, signal).run(bind);
      } finally {
        this.running = undefined;
      }
    }, signal);
  }

  /** Drops what has been copied of a table or of all, in whichever process. Gives the number of shadow tables. */
  cancel(table: string | undefined, signal?: AbortSignal): Promise<number> {
    return autocommit(
      this.ledger,
      async (draft) => {
        const shadows = shadowsOver(table, draft.snapshot);
        draft.snapshot = withoutShadows(draft.snapshot, shadows);
        return shadows.length;
      },
      { signal },
    );
  }

  progress(snapshot: Snapshot): RedistributionProgress[] {
    return shadowsIn(snapshot).map(({ shadow, partitions, rowCount }) => {
      const { table, distribution, owner, copiedRows, deletedRows, updatedAt } = shadow;
      const rowsTotal = snapshot.version(table).rowCount;
      return {
        table: { ...snapshot.definition(table), distribution },
        partitions: partitions.length,
        isRunning: owner === this.running,
        rowsDone: Math.min(rowCount, rowsTotal),
        rowsTotal,
        copiedRows,
        deletedRows,
        updatedAt,
      };
    });
  }
}
