import type { FilterExpression, ProjectExpression, SeriesExpression } from '../../memo/expression.js';
import { mapRequirement } from '../../properties/requirement.js';
import { offerOver } from '../physical-expression.js';
import type { ImplementationRule } from '../rule.js';
import { wouldDiverge } from './sources.js';

/** Keeps whatever properties its input has. */
export const filter: ImplementationRule<FilterExpression> = {
  name: 'Filter',
  optional: false,
  implement({ input, conditions }, goal) {
    if (wouldDiverge(goal, conditions)) return;
    offerOver(goal, { operator: 'Filter', conditions }, input, goal.required);
  },
};

/** Keeps the properties of the columns that it passes on or renames. */
export const project: ImplementationRule<ProjectExpression> = {
  name: 'Project',
  optional: false,
  implement({ input, assignments }, goal) {
    const values = assignments.map((assignment) => assignment.value);
    if (wouldDiverge(goal, values)) return;
    const required = mapRequirement(goal.required, (column) => {
      const value = assignments.find((assignment) => assignment.column.id === column.id)?.value ?? column;
      return value.kind === 'column' ? value : undefined;
    });
    offerOver(goal, { operator: 'Project', assignments }, input, required);
  },
};

/** Keeps the properties of its input's columns. */
export const series: ImplementationRule<SeriesExpression> = {
  name: 'Series',
  optional: false,
  implement({ input, count, index }, goal) {
    if (wouldDiverge(goal, [count])) return;
    const required = mapRequirement(goal.required, (column) => (column.id === index.id ? undefined : column));
    offerOver(goal, { operator: 'Series', count, index }, input, required);
  },
};
