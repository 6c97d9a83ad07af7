import type { Snapshot } from '../tables/snapshot.js';
import type { TableVersion } from '../tables/table-version.js';
import { Conflict } from './conflict.js';

/** The numbers that a transaction has given to an identity column lie between these. */
interface Claim {
  readonly table: string;
  readonly first: number;
  readonly last: number;
}

/** By the table's id and the column's position. */
export type Claims = ReadonlyMap<string, Claim>;

function columnKey({ id }: TableVersion, position: number): string {
  return `${id} ${position}`;
}

/** Keeps the open transactions of a process from giving out the same numbers. Between processes, it detects that. */
export class Numbering {
  private readonly claims = new Map<object, Claims>();
  /** The last number that another process has committed. */
  private readonly takenElsewhere = new Map<string, number>();

  claimsOf(owner: object): Claims | undefined {
    return this.claims.get(owner);
  }

  /** Gives up the numbers that were claimed since `claimsOf` gave these, or all. */
  release(owner: object, kept?: Claims): void {
    if (kept) this.claims.set(owner, kept);
    else this.claims.delete(owner);
  }

  /** The first of `count` numbers that neither an open transaction nor one of the table's versions has used. */
  claim(owner: object, table: string, versions: readonly TableVersion[], position: number, count: number): number {
    const key = columnKey(versions[0], position);
    let used = Math.max(...versions.map(({ identities }) => identities.get(position) ?? 0));
    for (const claims of this.claims.values()) used = Math.max(used, claims.get(key)?.last ?? 0);
    const own = new Map(this.claims.get(owner));
    this.claims.set(owner, own.set(key, { table, first: own.get(key)?.first ?? used + 1, last: used + count }));
    return used + 1;
  }

  /** Takes note of the commits of other processes. */
  observe(before: Snapshot, after: Snapshot): void {
    for (const [name, version] of after.versions) {
      for (const [position, last] of version.identities) {
        const known = before.versions.get(name);
        if (known?.id === version.id && known.identities.get(position) === last) continue;
        this.takenElsewhere.set(columnKey(version, position), last);
      }
    }
  }

  /** Throws if another process may have committed one of the owner's numbers. */
  check(owner: object): void {
    for (const [key, { table, first }] of this.claims.get(owner) ?? []) {
      if ((this.takenElsewhere.get(key) ?? 0) < first) continue;
      throw new Conflict(table, `another process has numbered rows of table "${table}" at the same time`);
    }
  }
}
