import { acrossSides, isVolatile, type JoinKey, mayFail, type Scalar } from '@planisphere/cascades';
import type { JoinNode } from './build-side.js';

const MAX_ALTERNATIVES = 8;

/**
 * For a join on `l.a = r.a OR (l.b = r.b AND ...)`, an equality from each alternative, so that every match has one
 * of these keys equal. Otherwise none.
 */
export function alternativeKeys({ conditions, children }: JoinNode): JoinKey[] {
  const leftIds = new Set(children[0].columns.map(({ id }) => id));
  const keyOf = (alternative: Scalar): JoinKey[] => {
    const parts = alternative.kind === 'and' ? alternative.operands : [alternative];
    // Keys are computed for every row, so another condition could not guard one that fails.
    const isAlone = parts.length === 1 && conditions.length === 1;
    for (const part of parts) {
      const equality = acrossSides(part, ({ id }) => leftIds.has(id));
      if (equality?.operator === '=' && !isVolatile(part) && (isAlone || !mayFail(part)))
        return [{ left: equality.left, right: equality.right, nulls: 'reject' }];
    }
    return [];
  };
  for (const condition of conditions) {
    if (condition.kind !== 'or' || condition.operands.length > MAX_ALTERNATIVES) continue;
    const keys = condition.operands.flatMap(keyOf);
    if (keys.length === condition.operands.length) return keys;
  }
  return [];
}
