import type { IdSource } from '../algebra/id-source.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import { mapScalars } from '../algebra/map-scalars.js';
import { mapInputs } from '../algebra/plan-structure.js';
import { PlanisphereError } from '../errors.js';
import type { Scalar } from '../scalar/scalar.js';
import { mapOperands } from '../scalar/traversal.js';
import { checkReplacement } from './invariants.js';
import type { RuleSet } from './rule-set.js';
import type { NamedRule, PlanRuleContext } from './rule.js';

/** Rules that fire on one another's results this many times in a row are taken to loop. */
const MAX_CHAIN = 1500;
const CHAIN_END_SHOWN = 20;

export interface NormalizerOptions {
  readonly ids: IdSource;
  /** Told of each rule as it fires. */
  readonly onRule?: ((name: string) => void) | undefined;
  /** Checks the result of each rule, and names the rule that breaks a plan. */
  readonly checkInvariants?: boolean | undefined;
}

/** Applies rules from the leaves up until none fires. What is in normal form is remembered, and not visited again. */
export class Normalizer implements PlanRuleContext {
  readonly ids: IdSource;
  private readonly normal = new Set<LogicalPlan | Scalar>();
  private readonly seen = new Set<string | object>();
  /** The rules whose results are being normalized, outermost first. */
  private readonly chain: NamedRule[] = [];

  constructor(
    readonly rules: RuleSet,
    private readonly options: NormalizerOptions,
  ) {
    this.ids = options.ids;
  }

  readonly normalize = (original: LogicalPlan): LogicalPlan => {
    if (this.normal.has(original)) return original;
    const chainLength = this.chain.length;
    let plan = original;
    while (!this.normal.has(plan)) {
      plan = mapScalars(mapInputs(plan, this.normalize), this.simplifyOnce);
      const replacement = this.fireOn(plan);
      if (replacement) plan = replacement;
      else this.normal.add(plan);
    }
    this.chain.length = chainLength;
    return plan;
  };

  isFirst(key: string | object): boolean {
    return !this.seen.has(key) && Boolean(this.seen.add(key));
  }

  fired(rule: NamedRule): void {
    this.options.onRule?.(rule.name);
  }

  private fireOn(plan: LogicalPlan): LogicalPlan | undefined {
    for (const rule of this.rules.forOperator(plan.kind)) {
      const replacement = rule.apply(plan, this);
      if (!replacement) continue;
      const isCustom = this.rules.isCustom(rule);
      if (this.options.checkInvariants || isCustom) checkReplacement(rule, plan, replacement, isCustom);
      this.extendChain(rule);
      return replacement;
    }
    return undefined;
  }

  private readonly simplifyOnce = (scalar: Scalar): Scalar => {
    if (scalar.kind === 'column' || scalar.kind === 'constant' || this.normal.has(scalar)) return scalar;
    const simplified = this.simplify(scalar);
    this.normal.add(simplified);
    return simplified;
  };

  readonly simplify = (original: Scalar): Scalar => {
    if (original.kind === 'column' || original.kind === 'constant') return original;
    const scalar = mapOperands(original, this.simplify);
    for (const rule of this.rules.forScalar(scalar.kind)) {
      const replacement = rule.apply(scalar);
      if (!replacement) continue;
      this.extendChain(rule);
      const simplified = this.simplify(replacement);
      this.chain.pop();
      return simplified;
    }
    return scalar;
  };

  private extendChain(rule: NamedRule): void {
    this.fired(rule);
    if (this.chain.push(rule) <= MAX_CHAIN) return;
    const names = new Set(this.chain.slice(-CHAIN_END_SHOWN).map(({ name }) => name));
    throw new PlanisphereError(
      'LIMIT_EXCEEDED',
      `rewriting did not settle after ${MAX_CHAIN} steps in a row; these rules kept firing: ${[...names].join(', ')}`,
    );
  }
}
