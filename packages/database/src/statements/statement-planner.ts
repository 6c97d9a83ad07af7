import {
  bindStatement,
  type BoundStatement,
  type Catalog,
  type ComputedView,
  IdSource,
  type LogicalQuery,
  type OptimizeOptions,
  optimizeQuery,
  type Plan,
  PlanisphereError,
} from '@planisphere/cascades';
import type { EstimateSource, StatementLearner } from '@planisphere/cost-learning';
import type { Replan } from '@planisphere/distributed';
import { type RowBatch, rowCountOf } from '@planisphere/runtime';
import type { Statement } from '@planisphere/sql-parser';
import type { Snapshot } from '@planisphere/storage';
import { executePlan, type QueryExecution, type RunRequest, streamPlan } from '../execution/execute-plan.js';
import { samplerOf } from '../learning/snapshot-sampler.js';
import type { OptimizerOptions } from '../settings/settings.js';
import { systemViews } from '../system/system-views.js';
import { commandOf } from './commands.js';
import type { StatementContext } from './statement-context.js';
import type { Planned } from './write-rows.js';

/** Binds and plans one statement, runs its query, and tells the optimizer what became of its estimates. */
export class StatementPlanner {
  private readonly ids = new IdSource();
  private namesSystemView = false;
  private learner: StatementLearner | undefined;

  /** `planningMs` starts as the time that parsing took. */
  constructor(
    public syntax: Statement,
    private readonly context: StatementContext,
    private readonly writes: boolean,
    public planningMs: number,
  ) {}

  planQuery(snapshot: Snapshot): Plan {
    return this.optimize(this.bindPlanned(snapshot).query, snapshot);
  }

  bind(snapshot: Snapshot, catalog = snapshot.catalog): BoundStatement {
    const { context, ids } = this;
    const computedViews = (): ComputedView[] => {
      this.namesSystemView = true;
      return systemViews(context, snapshot);
    };
    const options = { catalog, ids, parameters: context.parameters, computedViews, session: context.store.sessionId };
    return this.timed(() => bindStatement(this.syntax, options));
  }

  bindPlanned(snapshot: Snapshot, catalog?: Catalog): Planned {
    const statement = this.bind(snapshot, catalog);
    if (statement.kind === 'explain') return statement.statement;
    if ('query' in statement) return statement;
    throw new PlanisphereError('INVALID_QUERY', `${commandOf(this.syntax)} has no plan`, { span: this.syntax.span });
  }

  optimize(query: LogicalQuery, snapshot: Snapshot, changed?: Partial<OptimizeOptions> & OptimizerOptions): Plan {
    const { optimizer, knowledge } = this.context;
    const { learning, sampling, estimator } = { ...optimizer, ...changed };
    const { catalog, partitions } = snapshot;
    const sources: EstimateSource[] = learning ? ['planStore', 'neighbours'] : [];
    if (sampling) sources.push('samples');
    this.learner = knowledge.learner.statement({ sources, sampler: samplerOf(() => snapshot) }, estimator);
    const options = { ...optimizer, estimator: this.learner.estimator, catalog, partitions, ...changed };
    return this.timed(() => optimizeQuery(query, this.ids, options));
  }

  /** Runs the plan that `optimize` gave, and learns from it if it ends well. */
  async execute(
    first: Plan,
    snapshot: Snapshot,
    asked = this.context.profile,
    context = this.context,
  ): Promise<QueryExecution> {
    const { optimizer, knowledge, sql } = this.context;
    const request = this.requestOf(snapshot);
    if (!optimizer.learning) return executePlan(first, snapshot, context, { ...request, profile: asked });
    const start = performance.now();
    const execution = await executePlan(first, snapshot, context, { ...request, profile: asked || 'counts' });
    const { batches, profile, plan, queryId } = execution;
    const executionMs = performance.now() - start;
    const finished = { sql, rows: rowCountOf(batches), planningMs: this.planningMs, executionMs, at: new Date() };
    const { learner } = this;
    knowledge.captureLater((history) => {
      history.add({
        ...finished,
        id: queryId,
        steps: learner?.capture(plan, (node) => profile?.nodes.get(node)) ?? [],
      });
    });
    return asked ? execution : { ...execution, profile: undefined };
  }

  /** As `execute`, for rows that are computed as they are asked for. Nothing is learned from them. */
  stream(plan: Plan, snapshot: Snapshot): AsyncIterable<RowBatch> {
    return streamPlan(plan, snapshot, this.context, this.requestOf(snapshot));
  }

  /** Learns that the query has so many rows. */
  observe(rows: number, snapshot: Snapshot): boolean {
    const plan = this.planQuery(snapshot);
    return this.learner?.observe(plan, rows) ?? false;
  }

  private timed<Outcome>(step: () => Outcome): Outcome {
    const start = performance.now();
    const outcome = step();
    this.planningMs += performance.now() - start;
    return outcome;
  }

  private requestOf(snapshot: Snapshot): RunRequest {
    const purpose = this.namesSystemView ? 'monitor' : this.writes ? 'write' : undefined;
    return { purpose, replan: this.replanner(snapshot) };
  }

  private replanner(snapshot: Snapshot): Replan {
    return (partitions, adjust) => {
      const catalog = partitions === snapshot.partitions ? snapshot.catalog : snapshot.catalog.unhashed();
      const changed = { ...adjust(this.context.optimizer), catalog, partitions };
      return this.optimize(this.bindPlanned(snapshot, catalog).query, snapshot, changed);
    };
  }
}
