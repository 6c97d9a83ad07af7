import {
  bindStatement,
  type BoundCopy,
  type BoundExplain,
  type BoundStatement,
  IdSource,
  type LogicalQuery,
  optimizeQuery,
  pinClock,
  type Plan,
  PlanisphereError,
} from '@planisphere/cascades';
import type { Execution, RowBatch, Runtime } from '@planisphere/runtime';
import type { Statement } from '@planisphere/sql-parser';
import type { Draft, Snapshot, Store } from '@planisphere/storage';
import { type QueryDetails, Result, rowsResult, textResult } from '../results/result.js';
import type { OptimizerOptions } from '../settings/settings.js';
import { checkRunnable } from './check-plan.js';
import { commandOf } from './commands.js';
import { explainOptionsOf, explainPlan } from './explain.js';

/** A statement that runs a query. */
type Planned = BoundExplain['statement'];

/** All that one statement needs. */
export interface StatementContext {
  readonly runtime: Runtime;
  readonly store: Store;
  readonly partitions: number;
  readonly optimizer: OptimizerOptions;
  readonly parameters: readonly unknown[];
  readonly signal: AbortSignal | undefined;
  readonly profile: boolean;
}

const READING_KINDS = new Set<Statement['kind']>(['query', 'describe', 'showTables']);

function onlyReads(syntax: Statement): boolean {
  if (syntax.kind !== 'explain') return READING_KINDS.has(syntax.kind);
  return !explainOptionsOf(syntax.options).analyze || onlyReads(syntax.statement);
}

export function executePlan(
  plan: Plan,
  tables: Snapshot,
  { runtime, signal, profile }: StatementContext,
): Promise<Execution> {
  checkRunnable(plan);
  const columns = plan.outputs.map(({ column }) => column);
  return runtime.execute(plan.root, columns, { tables, partitions: plan.partitions, signal, profile });
}

export function resultOfPlan(
  command: string,
  plan: Plan,
  { batches, profile }: Execution,
  planningMs?: number,
): Result {
  const columns = plan.outputs.map(({ name, column }) => ({ name, type: column.type }));
  return rowsResult(command, columns, batches, { plan, profile, planningMs });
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

async function writeRows(statement: Planned, batches: readonly RowBatch[], draft: Draft): Promise<number> {
  switch (statement.kind) {
    case 'query':
      return 0;
    case 'createTableAs':
      await draft.changeSchema(statement.change);
      return draft.insert(statement.table, batches);
    case 'insert':
      return draft.insert(statement.table, batches);
    case 'update':
      return draft.update(statement.table, statement.assigned, batches);
    case 'delete':
      return draft.delete(statement.table, batches);
  }
}

/** Takes one statement that concerns tables from its syntax tree to its result. */
export class StatementRun {
  private readonly ids = new IdSource();

  /** `planningMs` starts as the time that parsing took. */
  constructor(
    private readonly syntax: Statement,
    private readonly context: StatementContext,
    private planningMs = 0,
  ) {}

  run(): Promise<Result> {
    const { store, signal } = this.context;
    if (onlyReads(this.syntax)) return store.read((snapshot) => this.read(snapshot));
    return store.write((draft) => this.write(draft), signal);
  }

  plan(): Promise<Plan> {
    return this.context.store.read((snapshot) => this.optimize(this.bindPlanned(snapshot).query, snapshot));
  }

  private timed<Outcome>(step: () => Outcome): Outcome {
    const start = performance.now();
    const outcome = step();
    this.planningMs += performance.now() - start;
    return outcome;
  }

  private bind({ catalog }: Snapshot): BoundStatement {
    return this.timed(() =>
      bindStatement(this.syntax, { catalog, ids: this.ids, parameters: this.context.parameters }),
    );
  }

  private bindPlanned(snapshot: Snapshot): Planned {
    const statement = this.bind(snapshot);
    if (statement.kind === 'explain') return statement.statement;
    if ('query' in statement) return statement;
    throw new PlanisphereError('INVALID_QUERY', `${commandOf(this.syntax)} has no plan`, { span: this.syntax.span });
  }

  private optimize(query: LogicalQuery, { catalog }: Snapshot): Plan {
    const { optimizer, partitions } = this.context;
    return this.timed(() => optimizeQuery(query, this.ids, { ...optimizer, catalog, partitions }));
  }

  private async read(snapshot: Snapshot): Promise<Result> {
    if (this.syntax.kind === 'explain') return this.explain(this.syntax.options, this.bindPlanned(snapshot), snapshot);
    const plan = this.optimize(this.bindPlanned(snapshot).query, snapshot);
    return resultOfPlan(commandOf(this.syntax), plan, await executePlan(plan, snapshot, this.context), this.planningMs);
  }

  private async write(draft: Draft): Promise<Result> {
    const statement = this.bind(draft.snapshot);
    const done = (rowCount = 0, details?: QueryDetails): Result =>
      new Result(commandOf(this.syntax), rowCount, details);
    if ('query' in statement) {
      const plan = this.optimize(statement.query, draft.snapshot);
      const { batches, profile } = await executePlan(plan, draft.snapshot, this.context);
      return done(await writeRows(statement, batches, draft), { plan, profile, planningMs: this.planningMs });
    }
    switch (statement.kind) {
      case 'explain':
        return this.explain(statement.options, statement.statement, draft.snapshot, draft);
      case 'copy':
        return done(await draft.copy(withClock(statement)));
      case 'schemaChange':
        await draft.changeSchema(statement);
        return done();
      case 'truncate':
        draft.truncate(statement.tables);
        return done();
      case 'analyze':
        for (const table of statement.tables) await draft.analyze(table);
        return done();
      case 'set':
      case 'show':
      case 'transaction':
        throw new PlanisphereError('INTERNAL', `${commandOf(this.syntax)} concerns no table`);
    }
  }

  /** With a draft, it also carries the statement out. */
  private async explain(
    written: BoundExplain['options'],
    statement: Planned,
    snapshot: Snapshot,
    draft?: Draft,
  ): Promise<Result> {
    const options = explainOptionsOf(written);
    const plan = this.optimize(statement.query, snapshot);
    const start = performance.now();
    const runs = options.analyze || options.code;
    const execution = runs ? await executePlan(plan, snapshot, { ...this.context, profile: true }) : undefined;
    if (execution && draft) await writeRows(statement, execution.batches, draft);
    const measurement = {
      profile: execution?.profile,
      planningMs: this.planningMs,
      executionMs: performance.now() - start,
    };
    return textResult('EXPLAIN', [['QUERY PLAN', explainPlan(plan, options, measurement)]], { plan, ...measurement });
  }
}
