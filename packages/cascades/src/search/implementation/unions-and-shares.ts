import type {
  RecursiveUnionExpression,
  SharedResult,
  SharedScanExpression,
  ShareExpression,
  UnionAllExpression,
} from '../../memo/expression.js';
import { ARBITRARY, mapDistribution } from '../../properties/distribution.js';
import { type Requirement, requirement, sameRequirement, SINGLE_UNORDERED } from '../../properties/requirement.js';
import { StatedExpression } from '../physical-expression.js';
import type { Goal, ImplementationRule } from '../rule.js';

/** Asks every arm for the same distribution, so that no replicated arm lies beside a partitioned one. */
export const unionAll: ImplementationRule<UnionAllExpression> = {
  name: 'UnionAll',
  optional: false,
  implement({ arms, columns }, goal) {
    const { order, distribution } = goal.required;
    if (order.length > 0) return;
    // Arms that were each grouped in their own way would not keep equal keys together.
    const shared = distribution.kind === 'grouped' ? { ...distribution, kind: 'hashed' as const } : distribution;
    const requirements: Requirement[] = [];
    for (const arm of arms) {
      const own = mapDistribution(shared, ({ id }) => arm.columns[columns.findIndex((column) => column.id === id)]);
      if (!own) return;
      requirements.push(requirement(own));
    }
    const details = { operator: 'UnionAll', defines: columns, arms: arms.map((arm) => arm.columns) } as const;
    const inputs = arms.map((arm) => arm.group);
    goal.offer(new StatedExpression(goal, details, inputs, requirements));
  },
};

/** Has the properties of its body. */
export const share: ImplementationRule<ShareExpression> = {
  name: 'Share',
  optional: false,
  implement({ name, shared, body }, goal) {
    const { id, definition } = shared;
    const details = { operator: 'Share', id, name, shared: definition.columns } as const;
    goal.offer(new StatedExpression(goal, details, [definition.group, body], [storage(shared, goal), goal.required]));
  },
};

/** Delivers the rows where they were stored. */
export const sharedScan: ImplementationRule<SharedScanExpression> = {
  name: 'SharedScan',
  optional: false,
  implement({ id, alias, columns, shared }, goal) {
    if (!sameRequirement(goal.required, storage(shared, goal))) return;
    goal.offer(new StatedExpression(goal, { operator: 'SharedScan', id, alias, reads: columns }));
  },
};

/** All readers must agree on how a result is stored, so that is settled by the cost of its definition alone. */
function storage({ definition, readsRecursion }: SharedResult, { search }: Goal): Requirement {
  if (readsRecursion || search.memo.context.partitions === 1) return SINGLE_UNORDERED;
  const spread = requirement(ARBITRARY);
  const isCheaper = search.costOf(definition.group, spread) < search.costOf(definition.group, SINGLE_UNORDERED);
  return isCheaper ? spread : SINGLE_UNORDERED;
}

/** Runs all its rounds in one partition. */
export const recursiveUnion: ImplementationRule<RecursiveUnionExpression> = {
  name: 'RecursiveUnion',
  optional: false,
  implement({ id, distinct, anchor, step, columns, enoughRows }, goal) {
    if (goal.required !== SINGLE_UNORDERED) return;
    const arms = [anchor.columns, step.columns];
    const details = {
      operator: 'RecursiveUnion',
      id,
      distinct,
      defines: columns,
      arms,
      ...(enoughRows !== undefined && { enoughRows }),
    } as const;
    goal.offer(new StatedExpression(goal, details, [anchor.group, step.group], [SINGLE_UNORDERED, SINGLE_UNORDERED]));
  },
};
