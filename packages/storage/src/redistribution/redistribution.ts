import { setImmediate as nextTurn } from 'node:timers/promises';
import { type BoundRedistribution, PlanisphereError } from '@planisphere/cascades';
import type { JobRunner } from '../jobs/job-runner.js';
import type { Draft } from '../tables/draft.js';
import { fullBatchRows, type Placement } from '../tables/placement.js';
import { groupCells } from '../tables/relocation.js';
import type { RowSet } from '../tables/row-sets.js';
import type { Snapshot } from '../tables/snapshot.js';
import { autocommit } from '../transactions/autocommit.js';
import type { Ledger } from '../transactions/ledger.js';
import { shadowsOver, shadowsOwnedBy, withoutShadows, withShadows } from './shadow-list.js';
import { applyBatch, type ShadowTable, swapIn, uncopiedCells } from './shadow-table.js';
import { alike, declare, shadowsFor, tableOf } from './targets.js';

/** Gives the target as the schema then is, or nothing if there is nothing to do. */
export type TargetBinder = (snapshot: Snapshot) => BoundRedistribution | undefined;

/** A table that is being copied, as it was at the start. */
interface Source {
  readonly table: string;
  readonly id: string;
  readonly rowCount: number;
}

/** What a statement has set out to do. */
interface Task {
  readonly target: BoundRedistribution;
  readonly sources: readonly Source[];
}

/** A table is copied in about this many batches, or in more where those would more than fill their cells. */
const FEWEST_BATCHES = 16;
/** Writers may be faster than the batches. Once these have copied a table so many times over, the swap takes the rest. */
const MAX_PASSES = 2;

/** One statement's move of a table, or of all tables, to another layout. Each of its steps is a transaction. */
export class Redistribution {
  /** The snapshot of the last batch, from which the next reads what has been deleted since. It is leased. */
  private seen: Snapshot | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly owner: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Gives the number of rows copied. If it fails its shadow tables go; only a crash leaves them. */
  async run(bind: TargetBinder): Promise<number> {
    const task = await this.step(async (draft) => this.start(bind(draft.snapshot), draft));
    if (!task) return 0;
    try {
      for (const source of task.sources) while (await this.commitBatch(task, source)) await nextTurn();
      return await this.step((draft) => this.swap(task, draft));
    } catch (error) {
      // The first failure is the one to report, and shadows that stay can be resumed or cancelled.
      await this.discard().catch(() => {});
      throw error;
    } finally {
      if (this.seen) this.ledger.leases.release(this.seen);
    }
  }

  private step<Result>(work: (draft: Draft) => Promise<Result>): Promise<Result> {
    return autocommit(this.ledger, work, { signal: this.signal, inBackground: true });
  }

  /** Creates the shadow tables, or takes over an earlier statement's. If no row has to move, that is all. */
  private start(target: BoundRedistribution | undefined, draft: Draft): Task | undefined {
    if (!target) return undefined;
    const { snapshot } = draft;
    const earlier = shadowsOver(tableOf(target), snapshot);
    const shadows = shadowsFor(target, this.owner, snapshot).map((empty) => {
      const copy = alike(empty, earlier) ?? empty;
      return { ...copy, shadow: { ...empty.shadow, copiedCells: copy.shadow.copiedCells } };
    });
    const cleared = withoutShadows(snapshot, earlier);
    draft.snapshot = shadows.length > 0 ? withShadows(cleared, shadows) : declare(target, cleared);
    const sources = shadows.map(({ id, shadow: { table } }) => ({
      table,
      id,
      rowCount: snapshot.version(table).rowCount,
    }));
    return shadows.length > 0 ? { target, sources } : undefined;
  }

  /** Gives whether more batches should follow. */
  private async commitBatch(task: Task, source: Source): Promise<boolean> {
    const { leases } = this.ledger;
    const read = this.seen ? [this.seen] : [];
    try {
      const isUnfinished = await this.step((draft) => {
        read.push(leases.acquire(draft.snapshot));
        return this.batch(task, source, draft);
      });
      this.seen = read.pop();
      return isUnfinished;
    } catch (error) {
      this.seen = undefined;
      throw error;
    } finally {
      for (const snapshot of read) leases.release(snapshot);
    }
  }

  /** Copies some cells of one table, and applies the delete logs of all. */
  private async batch(task: Task, { table, id, rowCount }: Source, draft: Draft): Promise<boolean> {
    const { snapshot, jobs } = draft;
    let isUnfinished = false;
    for (const copy of this.ownShadows(task, snapshot)) {
      const placement = this.placementOf(copy, snapshot);
      const rows = Math.max(placement.cellRows, Math.min(fullBatchRows(placement), rowCount / FEWEST_BATCHES));
      const left = copy.id === id ? uncopiedCells(snapshot.version(table), copy) : [];
      const [cells = [], ...later] = groupCells(left, rows, jobs);
      const filled = await this.fill(copy, cells, snapshot, jobs);
      if (filled !== copy) draft.snapshot = withShadows(draft.snapshot, [filled]);
      isUnfinished ||= later.length > 0 && filled.shadow.copiedRows < MAX_PASSES * rowCount;
    }
    return isUnfinished;
  }

  /** Copies what is left, new tables too, and puts the shadows in their tables' places. Its commit takes in later writes. */
  private async swap(task: Task, draft: Draft): Promise<number> {
    const { snapshot, jobs } = draft;
    const own = this.ownShadows(task, snapshot);
    let [swapped, copiedRows] = [withoutShadows(snapshot, shadowsOver(tableOf(task.target), snapshot)), 0];
    for (const empty of shadowsFor(task.target, this.owner, snapshot)) {
      const [copy, source] = [alike(empty, own) ?? empty, snapshot.version(empty.shadow.table)];
      const filled = await this.fill(copy, uncopiedCells(source, copy), snapshot, jobs);
      swapped = swapped.with([[copy.shadow.table, swapIn(source, filled)]]);
      copiedRows += filled.shadow.copiedRows;
    }
    draft.snapshot = declare(task.target, swapped);
    return copiedRows;
  }

  private discard(): Promise<void> {
    const drop = async (draft: Draft): Promise<void> => {
      draft.snapshot = withoutShadows(draft.snapshot, shadowsOwnedBy(this.owner, draft.snapshot));
    };
    return autocommit(this.ledger, drop, {});
  }

  /** Throws if another statement has taken them away. A change to the whole database goes on without a dropped table. */
  private ownShadows({ target, sources }: Task, snapshot: Snapshot): ShadowTable[] {
    const own = new Map(shadowsOwnedBy(this.owner, snapshot).map((copy) => [copy.id, copy]));
    for (const { table, id } of sources.filter(({ id }) => !own.has(id))) {
      const isDropped = snapshot.versions.get(table)?.id !== id;
      if (isDropped && target.kind === 'repartition') continue;
      const cause = isDropped ? 'it was dropped' : 'another statement cancelled or replaced it';
      throw new PlanisphereError('CANCELLED', `the redistribution of table "${table}" has stopped: ${cause}`);
    }
    return [...own.values()];
  }

  private placementOf({ shadow, partitions }: ShadowTable, snapshot: Snapshot): Placement {
    const table = { ...snapshot.definition(shadow.table), distribution: shadow.distribution };
    return { table, partitions: partitions.length, cellRows: this.ledger.options.cellRows };
  }

  private fill(copy: ShadowTable, cells: RowSet, snapshot: Snapshot, jobs: JobRunner): Promise<ShadowTable> {
    const { table } = copy.shadow;
    const [source, seen] = [snapshot.version(table), this.seen?.versions.get(table)];
    return applyBatch(copy, { source, seen, cells, placement: this.placementOf(copy, snapshot) }, jobs);
  }
}
