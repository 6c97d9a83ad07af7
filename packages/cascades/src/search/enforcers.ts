import { ARBITRARY, SINGLE } from '../properties/distribution.js';
import { requirement } from '../properties/requirement.js';
import type { Assignment, Column } from '../scalar/scalar.js';
import { scanMeets } from './implementation/sources.js';
import { offerOver, StatedExpression } from './physical-expression.js';
import type { Enforcer, Goal } from './rule.js';

/** Where an exchange can take its rows from. A replicated input counts as single, since one copy is read. */
const SOURCES = [requirement(ARBITRARY), requirement(SINGLE)];

/** Gives any order, within each partition. */
const sort: Enforcer = {
  name: 'Sort',
  optional: false,
  enforce(goal) {
    const { order, distribution } = goal.required;
    if (order.length === 0 || isScannedInOrder(goal)) return;
    offerOver(goal, { operator: 'Sort', orderBy: order }, goal.group, requirement(distribution));
  },
};

/** Brings the rows into one partition. It keeps an order by merging. */
const gather: Enforcer = {
  name: 'Gather',
  optional: false,
  enforce(goal) {
    const { order, distribution } = goal.required;
    if (distribution.kind !== 'single' || !mayExchange(goal)) return;
    offerOver(goal, { operator: 'Gather', orderBy: order }, goal.group, requirement(ARBITRARY, order));
  },
};

/** Sends each row to the partition of its keys. */
const hash: Enforcer = {
  name: 'Hash',
  optional: true,
  enforce(goal) {
    const { order, distribution } = goal.required;
    if (!('keys' in distribution) || order.length > 0 || !mayExchange(goal)) return;
    const computed: Assignment[] = [];
    const keys = distribution.keys.map((value): Column => {
      if (value.kind === 'column') return value;
      const column = goal.search.memo.context.ids.column('key', value.type);
      computed.push({ column, value });
      return column;
    });
    for (const source of SOURCES) {
      goal.offer(
        new StatedExpression(goal, { operator: 'Hash', keys }, [goal.group], [source], { computedInputs: computed }),
      );
    }
  },
};

/** Copies the rows to every partition. */
const broadcast: Enforcer = {
  name: 'Broadcast',
  optional: true,
  enforce(goal) {
    const { order, distribution } = goal.required;
    if (distribution.kind !== 'replicated' || order.length > 0 || !mayExchange(goal)) return;
    for (const source of SOURCES) offerOver(goal, { operator: 'Broadcast' }, goal.group, source);
  },
};

/** Such a sort would only copy the rows. */
function isScannedInOrder(goal: Goal): boolean {
  const [first] = goal.group.expressions;
  return first.kind === 'scan' && scanMeets(first, goal);
}

function mayExchange({ search, group }: Goal): boolean {
  return search.memo.context.partitions > 1 && !group.readsRecursion;
}

export const ENFORCERS: readonly Enforcer[] = [sort, gather, hash, broadcast];
