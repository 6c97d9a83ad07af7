import { type Estimator, type EstimatorStep, type Plan, PlanisphereError, type PlanNode } from '@planisphere/cascades';
import { Session, type SessionSettings } from './session.js';

/** What an engine measured at one node of a plan. */
export interface NodeCount {
  readonly rows: number;
  /** Set if something cut the count short, such as a LIMIT or a pushed join filter. */
  readonly partial?: boolean | undefined;
  readonly milliseconds?: number | undefined;
}

/** A scan, filter, join or aggregation that ran. */
export interface CapturedStep {
  readonly node: PlanNode;
  readonly kind: EstimatorStep['kind'];
  /** Undefined if the step has none, or its count is partial. */
  readonly signature: string | undefined;
  readonly count: NodeCount;
}

/** Operators that pass on their input's rows. */
const PASSING = new Set<PlanNode['operator']>(['Sort', 'Hash', 'Broadcast', 'Gather']);
/** Operators that give as many rows as their last child. */
const KEEPING = new Set<PlanNode['operator']>(['Project', 'Window', 'HashWindow', 'Share', 'Sort', 'Gather']);

export function checkRows(rows: unknown): void {
  if (typeof rows === 'number' && Number.isFinite(rows) && rows >= 0) return;
  const found = typeof rows === 'string' ? `"${rows}"` : String(rows);
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `observed rows must be a finite number that is not negative, not ${found}`,
  );
}

/** Follows one statement: pass `estimator` to one optimization, and then report on the plan that it gave. */
export class StatementLearner {
  readonly #steps = new Map<number, EstimatorStep>();
  readonly #settings: () => SessionSettings;
  readonly #override: Estimator | undefined;
  #session: Session | undefined;

  constructor(settings: () => SessionSettings, override?: Estimator) {
    this.#settings = settings;
    this.#override = override;
  }

  readonly estimator: Estimator = (step) => {
    this.#steps.set(step.id, step);
    this.#session ??= new Session(step.search, this.#settings());
    return this.#override?.(step) ?? this.#session.estimate(step);
  };

  /** Learns the rows of the plan's result. Gives false if they tell nothing of any step, as under a LIMIT. */
  observe({ root }: Plan, rows: number): boolean {
    checkRows(rows);
    let node = root;
    while (node.step === undefined && KEEPING.has(node.operator)) node = node.children[node.children.length - 1];
    const step = this.#stepOf(node);
    return step !== undefined && this.#session?.learn(step, rows) === true;
  }

  /** Learns every complete count of a plan that has run to its end. */
  capture({ root }: Plan, countOf: (node: PlanNode) => NodeCount | undefined): CapturedStep[] {
    const captured: CapturedStep[] = [];
    const nodes = [root];
    for (const node of nodes) {
      // The step of a recursion runs once for each round.
      for (const child of node.operator === 'RecursiveUnion' ? node.children.slice(0, 1) : node.children)
        nodes.push(child);
      if (PASSING.has(node.operator)) continue;
      const [step, count] = [this.#stepOf(node), countOf(node)];
      if (!step || !count) continue;
      checkRows(count.rows);
      const isLearned = !count.partial && this.#session?.learn(step, count.rows);
      captured.push({
        node,
        kind: step.kind,
        signature: isLearned ? this.#session?.signatureOf(step) : undefined,
        count,
      });
    }
    return captured;
  }

  #stepOf({ step }: PlanNode): EstimatorStep | undefined {
    return step === undefined ? undefined : this.#steps.get(step);
  }
}
