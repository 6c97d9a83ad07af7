import type { Arm, LogicalPlan, SharedScan } from '../../algebra/logical-plan.js';
import { inputsOf } from '../../algebra/plan-structure.js';
import { scalarKey } from '../../scalar/key.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { isConstant } from '../expressions.js';
import type { PlanRule } from '../rule.js';
import { inlineChosenShares } from './inline-shares.js';

/** Each reader is compared with every other. */
const MAX_READERS = 16;

/** The constants that a reader's columns must equal, by their position in the share. */
type Slice = ReadonlyMap<number, string>;

/**
 *     WITH w AS (SELECT 'a' AS tag ... UNION ALL SELECT 'b' ...) ... w WHERE tag = 'a' ... w WHERE tag = 'b'
 *       =>  ... (SELECT 'a' ...) ... (SELECT 'b' ...)
 *
 * Each reader picks its arms by a tag, and no two want the same row, so sharing saves nothing. Once inlined, the arms
 * are within reach of their readers' joins.
 */
export const splitSharedUnions: PlanRule = {
  name: 'SplitSharedUnions',
  apply(root, context) {
    const definitions = new Map<number, Arm>();
    const slices = new Map<number, Slice[]>();
    const visit = (plan: LogicalPlan, conditions: readonly Scalar[]): void => {
      if (plan.kind === 'share' && plan.definition.plan.kind === 'unionAll') {
        definitions.set(plan.id, plan.definition);
        slices.set(plan.id, []);
      }
      if (plan.kind === 'sharedScan') slices.get(plan.id)?.push(sliceOf(plan, conditions));
      for (const input of inputsOf(plan)) visit(input, plan.kind === 'filter' ? plan.conditions : []);
    };
    visit(root, []);
    const chosen = [...definitions].flatMap(([id, arm]) => (isReadInParts(arm, slices.get(id) ?? []) ? id : []));
    if (chosen.length === 0) return root;
    return context.normalize(inlineChosenShares(root, context, splitSharedUnions, ({ id }) => chosen.includes(id)));
  },
};

function sliceOf({ columns }: SharedScan, conditions: readonly Scalar[]): Slice {
  const slice = new Map<number, string>();
  for (const condition of conditions) {
    if (condition.kind !== 'comparison' || condition.operator !== '=') continue;
    const { left, right } = condition;
    const read = left.kind === 'column' ? columns.find(({ column }) => column.id === left.id) : undefined;
    if (read && isConstant(right)) slice.set(read.position, scalarKey(right));
  }
  return slice;
}

function isReadInParts({ plan, columns }: Arm, slices: readonly Slice[]): boolean {
  if (plan.kind !== 'unionAll' || slices.length > MAX_READERS) return false;
  const isTag = (position: number): boolean => {
    const at = plan.columns.findIndex(({ id }) => id === columns[position].id);
    return plan.arms.every((arm) => isSetToConstant(arm.columns[at], arm.plan));
  };
  const areApart = (a: Slice, b: Slice): boolean => [...a].some(([at, value]) => (b.get(at) ?? value) !== value);
  return slices.every(
    (slice, index) => [...slice.keys()].some(isTag) && slices.slice(0, index).every((other) => areApart(slice, other)),
  );
}

function isSetToConstant({ id }: Column, plan: LogicalPlan): boolean {
  return plan.kind === 'project' && plan.assignments.some(({ column, value }) => column.id === id && isConstant(value));
}
