import {
  bindStatement,
  type BoundCopy,
  type BoundExplain,
  type BoundStatement,
  type ComputedView,
  type Catalog,
  IdSource,
  isFileTable,
  type LogicalQuery,
  type OptimizeOptions,
  optimizeQuery,
  pinClock,
  type Plan,
  PlanisphereError,
} from '@planisphere/cascades';
import { bytesOf, ResultTooLarge, type Cluster, type DiskOptions, type Replan } from '@planisphere/distributed';
import type { EstimateSource, StatementLearner } from '@planisphere/cost-learning';
import { type RowBatch, rowCountOf, type Runtime } from '@planisphere/runtime';
import type { Statement } from '@planisphere/sql-parser';
import type { Draft, Session, Snapshot, Store } from '@planisphere/storage';
import { executePlan, type QueryExecution, type RunRequest, streamPlan } from '../execution/execute-plan.js';
import type { Knowledge } from '../learning/knowledge.js';
import { samplerOf } from '../learning/snapshot-sampler.js';
import { Result, type ResultColumn, rowsResult, textResult } from '../results/result.js';
import type { OptimizerOptions, Settings } from '../settings/settings.js';
import { systemViews } from '../system/system-views.js';
import type { WorkloadManager } from '../workload/workload-manager.js';
import { commandOf } from './commands.js';
import { explainOptionsOf, explainPlan } from './explain.js';
import { fewRowsOf } from './few-rows.js';
import { isPlainWrite } from './plain-write.js';
import { filesOfStatement, requireFileAccess, withFiles } from './statement-files.js';
import { insertStream, isInsertion, type Planned, WAITING_SHARE, writeRows } from './write-rows.js';

/** All that one statement needs. */
export interface StatementContext {
  readonly runtime: Runtime;
  readonly store: Store;
  /** The connection's view of the store, through which the statement reads and writes. */
  readonly session: Session;
  readonly knowledge: Knowledge;
  readonly workload: WorkloadManager;
  /** Runs the plans that read tables, in cluster mode. */
  readonly cluster: Cluster | undefined;
  /** Chooses the resource pool. */
  readonly application: string;
  /** The statement's own text. */
  readonly sql: string;
  /** The connection's. Those that others can change, such as `partitions` and `threads`, may be out of date. */
  readonly settings: Settings;
  readonly fileAccess: boolean;
  readonly optimizer: OptimizerOptions;
  readonly parameters: readonly unknown[];
  readonly signal: AbortSignal | undefined;
  readonly profile: boolean;
  readonly disk: DiskOptions;
}

const STATISTICS_ONLY: OptimizerOptions = { learning: false, sampling: false };

const READING_KINDS = new Set<Statement['kind']>(['query', 'describe', 'showTables']);

function onlyReads(syntax: Statement): boolean {
  if (syntax.kind !== 'explain') return READING_KINDS.has(syntax.kind);
  return !explainOptionsOf(syntax.options).analyze || onlyReads(syntax.statement);
}

export function columnsOfPlan({ outputs }: Plan): ResultColumn[] {
  return outputs.map(({ name, column }) => ({ name, type: column.type }));
}

export function resultOfPlan(
  command: string,
  { plan, batches, profile, queryId }: QueryExecution,
  planningMs?: number,
): Result {
  return rowsResult(command, columnsOfPlan(plan), batches, { plan, profile, planningMs, queryId });
}

/** Gives every row of a file the same time for `now()` in a default. */
function withClock(copy: BoundCopy): BoundCopy {
  const now = Date.now() * 1000;
  const columns = copy.table.columns.map((column) => ({
    ...column,
    default: column.default && pinClock(column.default, now),
  }));
  return { ...copy, table: { ...copy.table, columns } };
}

/** Takes one statement that concerns tables from its syntax tree to its result. */
export class StatementRun {
  private readonly ids = new IdSource();
  private namesSystemView = false;
  private learner: StatementLearner | undefined;
  /** What is bound, if it is not the statement as written. */
  private rewritten: Statement | undefined;

  /** `planningMs` starts as the time that parsing took. */
  constructor(
    private readonly syntax: Statement,
    private readonly context: StatementContext,
    private planningMs = 0,
  ) {}

  run(): Promise<Result> {
    const { session, signal } = this.context;
    if (this.syntax.kind === 'copy') requireFileAccess(this.context.fileAccess);
    if (onlyReads(this.syntax)) return this.reading((snapshot) => this.read(snapshot));
    return session.write(
      (draft) =>
        this.withFiles(draft.snapshot, (snapshot) => {
          draft.snapshot = snapshot;
          return this.write(draft);
        }),
      signal,
    );
  }

  plan(): Promise<Plan> {
    return this.reading((snapshot) => this.optimize(this.bindPlanned(snapshot).query, snapshot));
  }

  /** Gives `consume` a query's rows, which are computed as it asks for them. */
  stream<Outcome>(
    consume: (plan: Plan, batches: AsyncIterable<RowBatch>, planningMs: number) => Promise<Outcome>,
  ): Promise<Outcome> {
    if (this.syntax.kind !== 'query') {
      throw new PlanisphereError('INVALID_QUERY', 'only a query can be streamed', { span: this.syntax.span });
    }
    return this.reading((tables) => {
      const plan = this.optimize(this.bindPlanned(tables).query, tables);
      return consume(plan, streamPlan(plan, tables, this.context, this.requestOf(tables)), this.planningMs);
    });
  }

  /** Learns that the query has so many rows. */
  observe(rows: number): Promise<boolean> {
    if (this.syntax.kind !== 'query') {
      throw new PlanisphereError('INVALID_QUERY', 'only the rows of a query can be observed', {
        span: this.syntax.span,
      });
    }
    return this.reading((snapshot) => {
      const plan = this.optimize(this.bindPlanned(snapshot).query, snapshot);
      return this.learner?.observe(plan, rows) ?? false;
    });
  }

  private reading<Outcome>(work: (snapshot: Snapshot) => Outcome | Promise<Outcome>): Promise<Outcome> {
    return this.context.session.read((snapshot) => this.withFiles(snapshot, work));
  }

  /** Binding and planning are synchronous, so the files that the statement names are opened first. */
  private withFiles<Outcome>(
    snapshot: Snapshot,
    work: (snapshot: Snapshot) => Outcome | Promise<Outcome>,
  ): Promise<Outcome> {
    const files = filesOfStatement(this.syntax, snapshot.catalog);
    this.rewritten = files.syntax;
    return withFiles(snapshot, files, this.context, work);
  }

  private timed<Outcome>(step: () => Outcome): Outcome {
    const start = performance.now();
    const outcome = step();
    this.planningMs += performance.now() - start;
    return outcome;
  }

  private bind(snapshot: Snapshot, catalog = snapshot.catalog): BoundStatement {
    const { context, ids } = this;
    const computedViews = (): ComputedView[] => {
      this.namesSystemView = true;
      return systemViews(context, snapshot);
    };
    const options = { catalog, ids, parameters: context.parameters, computedViews, session: context.store.sessionId };
    return this.timed(() => bindStatement(this.rewritten ?? this.syntax, options));
  }

  private bindPlanned(snapshot: Snapshot, catalog?: Catalog): Planned {
    const statement = this.bind(snapshot, catalog);
    if (statement.kind === 'explain') return statement.statement;
    if ('query' in statement) return statement;
    throw new PlanisphereError('INVALID_QUERY', `${commandOf(this.syntax)} has no plan`, { span: this.syntax.span });
  }

  private optimize(
    query: LogicalQuery,
    snapshot: Snapshot,
    changed?: Partial<OptimizeOptions> & OptimizerOptions,
  ): Plan {
    const { optimizer, knowledge } = this.context;
    const { learning, sampling, estimator } = { ...optimizer, ...changed };
    const { catalog, partitions } = snapshot;
    const sources: EstimateSource[] = learning ? ['planStore', 'neighbours'] : [];
    if (sampling) sources.push('samples');
    this.learner = knowledge.learner.statement({ sources, sampler: samplerOf(() => snapshot) }, estimator);
    const options = { ...optimizer, estimator: this.learner.estimator, catalog, partitions, ...changed };
    return this.timed(() => optimizeQuery(query, this.ids, options));
  }

  private requestOf(snapshot: Snapshot): RunRequest {
    const purpose = this.namesSystemView ? 'monitor' : onlyReads(this.syntax) ? undefined : 'write';
    return { purpose, replan: this.replanner(snapshot) };
  }

  private replanner(snapshot: Snapshot): Replan {
    return (partitions, adjust) => {
      const catalog = partitions === snapshot.partitions ? snapshot.catalog : snapshot.catalog.unhashed();
      const changed = { ...adjust(this.context.optimizer), catalog, partitions };
      return this.optimize(this.bindPlanned(snapshot, catalog).query, snapshot, changed);
    };
  }

  /** Runs the plan that `optimize` gave, and learns from it if it ends well. */
  private async execute(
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

  /** Another table may come to have the same name and size as one that was dropped, altered or emptied. */
  private forgetReplaced(before: Snapshot, after: Snapshot): void {
    for (const [name, version] of before.versions) {
      const isKept = after.versions.get(name) === version && after.catalog.table(name) === before.catalog.table(name);
      if (!isKept) this.context.knowledge.learner.forget(name);
    }
  }

  private async read(snapshot: Snapshot): Promise<Result> {
    if (this.syntax.kind === 'explain') return this.explain(this.syntax.options, this.bindPlanned(snapshot), snapshot);
    const plan = this.optimize(this.bindPlanned(snapshot).query, snapshot);
    return resultOfPlan(commandOf(this.syntax), await this.execute(plan, snapshot), this.planningMs);
  }

  private async write(draft: Draft): Promise<Result> {
    const before = draft.snapshot;
    const statement = this.bind(before);
    const done = (rowCount = 0): Result => new Result(commandOf(this.syntax), rowCount);
    if ('query' in statement) return this.writeFromQuery(statement, draft);
    switch (statement.kind) {
      case 'explain':
        return this.explain(statement.options, statement.statement, draft.snapshot, draft);
      case 'copy':
        return done(await draft.copy(withClock(statement)));
      case 'schemaChange':
        await withFiles(before, { tables: statement.created.filter(isFileTable) }, this.context, () => {});
        await draft.changeSchema(statement);
        this.forgetReplaced(before, draft.snapshot);
        return done();
      case 'truncate':
        draft.truncate(statement.tables);
        this.forgetReplaced(before, draft.snapshot);
        return done();
      case 'analyze':
        for (const table of statement.tables) await draft.analyze(table);
        return done();
      case 'set':
      case 'show':
      case 'transaction':
      case 'redistribute':
      case 'repartition':
      case 'cancelRedistribution':
        throw new PlanisphereError('INTERNAL', `${commandOf(this.syntax)} is not a write`);
    }
  }

  private async writeFromQuery(statement: Planned, draft: Draft): Promise<Result> {
    const { snapshot } = draft;
    const [command, { limit }] = [commandOf(this.syntax), this.context.runtime.memory];
    const mayInterpret = statement.kind !== 'createTableAs' && !this.context.profile;
    const few = mayInterpret && (await fewRowsOf(statement.query, draft));
    if (few) return new Result(command, await writeRows(statement, few, draft), { planningMs: this.planningMs });
    const first = this.optimize(statement.query, snapshot, isPlainWrite(statement) ? STATISTICS_ONLY : undefined);
    const streamed = async (reason?: unknown): Promise<Result> => {
      if (!isInsertion(statement) || (reason && !(reason instanceof ResultTooLarge))) throw reason;
      const batches = streamPlan(first, snapshot, this.context, this.requestOf(snapshot));
      return new Result(command, await insertStream(statement, batches, draft, limit), {
        plan: first,
        planningMs: this.planningMs,
      });
    };
    if (isInsertion(statement) && bytesOf(first.root) > WAITING_SHARE * limit) return streamed();
    return this.execute(first, snapshot).then(
      async ({ batches, plan, profile, queryId }) =>
        new Result(command, await writeRows(statement, batches, draft), {
          plan,
          profile,
          queryId,
          planningMs: this.planningMs,
        }),
      streamed,
    );
  }

  /** With a draft, it also carries the statement out. */
  private async explain(
    written: BoundExplain['options'],
    statement: Planned,
    snapshot: Snapshot,
    draft?: Draft,
  ): Promise<Result> {
    const options = explainOptionsOf(written);
    const first = this.optimize(statement.query, snapshot);
    const start = performance.now();
    const runs = options.analyze || options.code;
    // Workers keep their generated code to themselves.
    const context = options.code ? { ...this.context, cluster: undefined } : this.context;
    const execution = runs ? await this.execute(first, snapshot, true, context) : undefined;
    const plan = execution?.plan ?? first;
    if (execution && draft) await writeRows(statement, execution.batches, draft);
    const measurement = {
      profile: execution?.profile,
      planningMs: this.planningMs,
      executionMs: performance.now() - start,
    };
    return textResult(
      'EXPLAIN',
      [
        [
          'QUERY PLAN',
          explainPlan(plan, options, { ...measurement, onDisk: execution?.onDisk, catalog: snapshot.catalog }),
        ],
      ],
      { plan, queryId: execution?.queryId, ...measurement },
    );
  }
}
