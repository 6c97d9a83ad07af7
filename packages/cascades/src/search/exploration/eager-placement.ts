import { distinctColumns } from '../../algebra/builders.js';
import type { JoinPair } from '../../join-order/join-pair.js';
import type { RelationSet } from '../../join-order/relation-set.js';
import type { Column } from '../../scalar/scalar.js';
import { clampRows, distinctRows } from '../../statistics/estimate.js';

/** An aggregate is placed only where it leaves no more than this share of its input. */
const MAX_KEPT_SHARE = 0.5;
/** Nor is it placed on rows of which the other joins would remove more than this share anyway. */
const MAX_DISCARDED_SHARE = 0.5;
/** The work of making a group, in rows joined. */
const GROUP_WORK = 4;

/** A tree for a set of relations, with an aggregate on some of its nodes. */
export interface Placement {
  readonly set: RelationSet;
  readonly join: { readonly pair: JoinPair; readonly left: Placement; readonly right: Placement } | undefined;
  /** Set if the node's rows are grouped. */
  readonly keys: readonly Column[] | undefined;
  readonly hasAggregate: boolean;
  readonly rows: number;
  readonly work: number;
}

/**
 * Chooses the one placement of aggregates that eager aggregation proposes, in one pass over the join's pairs. Trying
 * each placement with each order would be exponential. `keptColumns` gives the columns of a set that must survive
 * grouping, besides those that joins read.
 */
export function placeAggregates(root: RelationSet, keptColumns: (set: RelationSet) => Column[]): Placement {
  const placements = new Map<RelationSet, Placement>();

  function place(set: RelationSet): Placement {
    let placement = placements.get(set);
    if (!placement) placements.set(set, (placement = groupedIfSmaller(cheapestJoin(set))));
    return placement;
  }

  function cheapestJoin(set: RelationSet): Placement {
    let best: Placement | undefined;
    for (const pair of set.pairs) {
      const { type, leftSet, rightSet } = pair;
      const left = type === 'full' ? untouched(leftSet) : place(leftSet);
      const right = type === 'inner' || type === 'left' ? place(rightSet) : untouched(rightSet);
      const rows = clampRows(set.group.rows * keptShare(left) * keptShare(right));
      const work = left.work + right.work + left.rows + right.rows + rows;
      if (best && best.work <= work) continue;
      const hasAggregate = left.hasAggregate || right.hasAggregate;
      best = { set, join: { pair, left, right }, keys: undefined, hasAggregate, rows, work };
    }
    return best ?? untouched(set);
  }

  function groupedIfSmaller(placement: Placement): Placement {
    const { set, rows, work } = placement;
    if (root.group.rows < set.group.rows * (1 - MAX_DISCARDED_SHARE)) return placement;
    const keys = distinctColumns([...set.linkedColumns(), ...keptColumns(set)]);
    const estimates = keys.map((key) => set.graph.column(key));
    const groups = distinctRows(estimates, set.group.rows);
    // Without keys, an empty input would still give a row.
    if (keys.length === 0 || groups > rows * MAX_KEPT_SHARE) return placement;
    return { ...placement, keys, hasAggregate: true, rows: groups, work: work + rows + groups * GROUP_WORK };
  }

  return cheapestJoin(root);
}

function untouched(set: RelationSet): Placement {
  return { set, join: undefined, keys: undefined, hasAggregate: false, rows: clampRows(set.group.rows), work: 0 };
}

function keptShare({ set, rows }: Placement): number {
  return rows / clampRows(set.group.rows);
}
