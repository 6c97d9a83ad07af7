import type { Description } from '../steps/features.js';
import type { Hash } from '@planisphere/cascades';

/** An observation follows its tables until one has grown by this share, or has otherwise changed by that share. */
const [MAX_GROWTH, MAX_CHANGE] = [0.5, 0.2];

/** A table at some time. */
export interface TableState {
  readonly name: string;
  readonly rows: number;
  readonly changedRows: number | null;
}

/** An observed step as an example for similar ones. */
export interface Example extends Description {
  readonly shape: Hash;
  /** The logarithm of the rows that the samples gave, if they were used. */
  readonly sampled: number | null;
}

/** The true rows of a step. */
export interface Observation {
  readonly signature: Hash;
  readonly outline: number;
  readonly rows: number;
  /** Whether its rows are in proportion to its tables', as a count of groups is not. */
  readonly grows: boolean;
  /** Whether the samples or the statistics were far off. Where they never were, neighbours have nothing to add. */
  readonly surprised: boolean;
  readonly tables: readonly TableState[];
  readonly example: Example | null;
}

/** What an observation's rows are to be multiplied by now, or undefined if it has expired. */
export function growthSince(
  { tables, grows }: Observation,
  current: (table: string) => TableState,
): number | undefined {
  let [most, least] = [1, 1];
  for (const then of tables) {
    const now = current(then.name);
    const added = now.rows - then.rows;
    const changed = now.changedRows === null || then.changedRows === null ? 0 : now.changedRows - then.changedRows;
    const otherwise = Math.max(Math.abs(changed) - Math.max(added, 0), -added);
    if (added > MAX_GROWTH * then.rows || otherwise > MAX_CHANGE * then.rows) return undefined;
    if (added === 0) continue;
    most = Math.max(most, now.rows / then.rows);
    least = Math.min(least, now.rows / then.rows);
  }
  // Tables that grow together are joined on keys that grow with them, so the join grows once and not once for each.
  return grows ? most * least : 1;
}
