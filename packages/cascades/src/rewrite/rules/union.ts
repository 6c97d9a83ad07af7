import { emptyLike, exposeAs } from '../../algebra/builders.js';
import type { Arm, UnionAll } from '../../algebra/logical-plan.js';
import type { Rule } from '../rule.js';
import { isEmpty } from './empty.js';

/**
 *     (q UNION ALL r) UNION ALL s  =>  q UNION ALL r UNION ALL s
 */
const flattenUnion: Rule<UnionAll> = {
  name: 'FlattenUnion',
  on: ['unionAll'],
  apply: (plan) =>
    plan.arms.some((arm) => arm.plan.kind === 'unionAll') ? { ...plan, arms: plan.arms.flatMap(innerArms) } : undefined,
};

function innerArms(arm: Arm): readonly Arm[] {
  const { plan } = arm;
  if (plan.kind !== 'unionAll') return [arm];
  const positions = arm.columns.map(({ id }) => plan.columns.findIndex((column) => column.id === id));
  return plan.arms.map((inner) => ({
    plan: inner.plan,
    columns: positions.map((position) => inner.columns[position]),
  }));
}

/**
 *     q UNION ALL no rows  =>  q
 */
const removeEmptyArms: Rule<UnionAll> = {
  name: 'RemoveEmptyArms',
  on: ['unionAll'],
  apply(plan) {
    const arms = plan.arms.filter((arm) => !isEmpty(arm.plan));
    if (arms.length === 0) return emptyLike(plan);
    if (arms.length === 1) return exposeAs(arms[0], plan.columns);
    return arms.length < plan.arms.length ? { ...plan, arms } : undefined;
  },
};

export const UNION_RULES: readonly Rule[] = [flattenUnion, removeEmptyArms];
