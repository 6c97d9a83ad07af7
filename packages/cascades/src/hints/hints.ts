import { nameKey } from '../catalog/names.js';
import type { OperatorName } from '../plan/physical-plan.js';
import type { HintReport } from '../plan/plan.js';
import type { Choice } from '../search/choice.js';
import type { PhysicalExpression } from '../search/physical-expression.js';
import type { Estimator } from '../statistics/estimator.js';
import { areItems, type Demand, type Items } from './demands.js';
import { parseHints } from './parse-hints.js';
import { type Hint, readHint } from './read-hint.js';

/** A query's hints. The search prefers the plan that breaks the fewest, so a hint never leaves a query without a plan. */
export class Hints {
  static readonly NONE = new Hints('');

  readonly demands: readonly Demand[];
  readonly joins: readonly Items[];
  private readonly all: readonly Hint[];
  private readonly applied = new Set<Hint>();

  constructor(comment: string) {
    this.all = parseHints(comment).map(readHint);
    this.demands = this.all.flatMap((hint) => hint.demands ?? []);
    this.joins = this.all.flatMap((hint) => hint.joins ?? []);
  }

  mentions(operator: OperatorName): boolean {
    return this.demands.length > 0 && this.all.some((hint) => hint.operators?.includes(operator));
  }

  brokenBy(expression: PhysicalExpression): number {
    return this.demands.filter((demand) => demand(expression) === 'breaks').length;
  }

  /** The estimator with the `Rows` hints applied to its answers. */
  correcting(estimator: Estimator | undefined): Estimator | undefined {
    if (!this.all.some((hint) => hint.rows)) return estimator;
    return (step) => {
      let answer = estimator?.(step);
      for (const hint of step.kind === 'scan' || step.kind === 'join' ? this.all : []) {
        if (!hint.rows || !areItems(hint.rows.items, step.aliases)) continue;
        const rows = typeof answer === 'object' ? answer.rows : answer;
        answer = { rows: hint.rows.correct(rows ?? step.defaultRows), source: 'hint' };
        this.applied.add(hint);
      }
      return answer;
    };
  }

  report(root: Choice): HintReport[] {
    const choices = [root];
    if (this.all.length > 0) for (const { inputs } of choices) choices.push(...inputs);
    return this.all.map((hint) => {
      const reason = hint.problem ?? this.whyUnmet(hint, choices);
      return reason === undefined ? { hint: hint.text, met: true } : { hint: hint.text, met: false, reason };
    });
  }

  private whyUnmet(hint: Hint, choices: readonly Choice[]): string | undefined {
    const known = choices[0].expression.output.aliases.map(nameKey);
    const unknown = hint.aliases?.find((alias) => !known.includes(nameKey(alias)));
    if (unknown !== undefined) return `the plan reads nothing named "${unknown}"`;
    if (hint.rows) return this.applied.has(hint) ? undefined : 'no step joins just these';
    const isMet = (demand: Demand): boolean => {
      const verdicts = choices.map(({ expression }) => demand(expression));
      return verdicts.includes('meets') && !verdicts.includes('breaks');
    };
    return hint.demands?.every(isMet) ? undefined : 'no valid plan does this, or another hint conflicts with it';
  }
}
