import { type Arena, checkSignal } from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { Draft } from '../tables/draft.js';
import type { NumberSource } from '../tables/identities.js';
import type { Snapshot } from '../tables/snapshot.js';
import type { Ledger, WorkOptions } from './ledger.js';
import { rebase } from './rebase.js';

/** A transaction catches up until that takes less than this, so that it holds up other commits for no longer. */
const BRIEF_CATCH_UP_MS = 10;
/** Writers may be faster than it is. */
const MAX_CATCH_UPS = 4;

/** A private line of snapshots that starts from a committed one. It takes no lock, and must be ended. */
export class Transaction {
  private base: Snapshot;
  private current: Snapshot;

  constructor(private readonly ledger: Ledger) {
    this.base = ledger.leases.acquire(ledger.newest());
    this.current = ledger.leases.acquire(this.base);
  }

  /** What its statements see. */
  get snapshot(): Snapshot {
    return this.current;
  }

  /** Takes on the draft if `work` succeeds. Otherwise nothing changes. Calls must not overlap. */
  write<Result>(work: (draft: Draft) => Promise<Result>, options: WorkOptions): Promise<Result> {
    const { ledger, base } = this;
    const claims = ledger.numbering.claimsOf(this);
    return ledger.withJobs(options, async (jobs) => {
      try {
        const draft = new Draft(this.current, { base, claimNumbers: this.claimNumbers }, jobs, ledger.options);
        const result = await work(draft);
        checkSignal(options.signal);
        this.advance(base, draft.snapshot.withExternal(undefined), jobs.arena);
        return result;
      } catch (error) {
        ledger.numbering.release(this, claims);
        throw error;
      }
    });
  }

  /** Publishes its changes, or throws. The signal stops it only until it is in the queue of commits. */
  async commit(options: WorkOptions, hasTurn = false): Promise<void> {
    if (this.current === this.base) return;
    if (!hasTurn) await this.ledger.turns.wait(this.changedTables(), options.signal);
    for (let round = 0; round < MAX_CATCH_UPS; round++) {
      const [start, head] = [performance.now(), this.ledger.newest()];
      if (head !== this.base) await this.catchUp(head, options);
      if (performance.now() - start < BRIEF_CATCH_UP_MS) break;
    }
    checkSignal(options.signal);
    await this.ledger.commit((head, jobs) => this.rebasedOn(head, jobs));
  }

  end(): void {
    const { leases, numbering } = this.ledger;
    leases.release(this.current);
    leases.release(this.base);
    numbering.release(this);
  }

  private readonly claimNumbers: NumberSource = (table, version, position, count) => {
    const committed = this.ledger.newest().versions.get(table);
    const versions = committed?.id === version.id ? [version, committed] : [version];
    return this.ledger.numbering.claim(this, table, versions, position, count);
  };

  /** The tables whose rows it has changed or moved, or that it has dropped. */
  private changedTables(): string[] {
    const { base, current } = this;
    return [...base.versions.keys()].filter((name) => base.versions.get(name) !== current.versions.get(name));
  }

  private rebasedOn(head: Snapshot, jobs: JobRunner): Promise<Snapshot> {
    const { numbering, options } = this.ledger;
    numbering.check(this);
    return rebase({ base: this.base, mine: this.current, head }, options.cellRows, jobs);
  }

  /** Does all that it can of a commit without holding up others. */
  private async catchUp(head: Snapshot, options: WorkOptions): Promise<void> {
    const { ledger } = this;
    ledger.leases.acquire(head);
    try {
      await ledger.withJobs(options, async (jobs) => this.advance(head, await this.rebasedOn(head, jobs), jobs.arena));
    } finally {
      ledger.leases.release(head);
    }
  }

  private advance(base: Snapshot, current: Snapshot, arena: Arena): void {
    const { leases } = this.ledger;
    const previous = [this.base, this.current];
    [this.base, this.current] = [leases.acquire(base), leases.acquire(current, arena)];
    for (const snapshot of previous) leases.release(snapshot);
  }
}
