import { project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Project } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { mapAssignments } from '../../algebra/map-scalars.js';
import { columnOf } from '../../algebra/plan-structure.js';
import { Inliner, isConstant } from '../expressions.js';
import type { Rule } from '../rule.js';

/**
 *     SELECT b + 1 AS c FROM (SELECT 2 AS b, a * a AS d FROM t)  =>  SELECT 2 AS b, a * a AS d, 2 + 1 AS c FROM t
 *
 * Only columns and constants are written in place, so nothing is computed twice.
 */
const mergeProjects: Rule<Project> = {
  name: 'MergeProjects',
  on: ['project'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'project') return undefined;
    const computed = input.assignments.filter(({ value }) => value.kind !== 'column' && !isConstant(value));
    if (propertiesOf(plan).reads.intersects(ColumnSet.of(computed.map(columnOf)))) return undefined;
    const { inline } = new Inliner(input.assignments);
    return project(input.input, [...input.assignments, ...mapAssignments(plan.assignments, inline)]);
  },
};

/**
 *     SELECT a + 1 FROM (WITH w AS (...) q)  =>  WITH w AS (...) SELECT a + 1 FROM q
 *
 * The projection can then meet the joins in `q`, and the share can go on rising.
 */
const liftShareAboveProject: Rule<Project> = {
  name: 'LiftShareAboveProject',
  on: ['project'],
  apply: ({ input, assignments }) =>
    input.kind === 'share' ? { ...input, body: project(input.body, assignments) } : undefined,
};

export const PROJECT_RULES: readonly Rule[] = [mergeProjects, liftShareAboveProject];
