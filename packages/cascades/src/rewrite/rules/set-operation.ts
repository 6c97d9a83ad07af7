import { aggregate, distinctColumns, exposeAs, join, nullSafeEqualities, numberRows } from '../../algebra/builders.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Arm, SetOperation } from '../../algebra/logical-plan.js';
import { BIGINT } from '../../types/data-type.js';
import type { Rule } from '../rule.js';

/**
 *     q INTERSECT r  =>  SELECT DISTINCT * FROM q SEMI JOIN r ON q.a IS NOT DISTINCT FROM r.a
 *     q EXCEPT r     =>  the same with ANTI JOIN
 *
 * With ALL, the copies of each row are numbered, so that the nth copy on the left meets only the nth on the right.
 */
export const lowerSetOperation: Rule<SetOperation> = {
  name: 'LowerSetOperation',
  required: true,
  on: ['setOperation'],
  apply(plan, { ids }) {
    const [left, right] = [plan.left, plan.right].map((arm) => (plan.all ? numberCopies(arm, ids) : arm));
    const type = plan.operation === 'intersect' ? 'semi' : 'anti';
    const joined = join(type, left.plan, right.plan, nullSafeEqualities(left.columns, right.columns));
    const rows = plan.all ? joined : aggregate(joined, distinctColumns(left.columns), []);
    return exposeAs({ plan: rows, columns: left.columns }, plan.columns);
  },
};

function numberCopies({ plan, columns }: Arm, ids: IdSource): Arm {
  const copy = ids.column('copy', BIGINT);
  return { plan: numberRows(plan, copy, distinctColumns(columns), []), columns: [...columns, copy] };
}
