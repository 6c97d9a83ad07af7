import { type Catalog, hintComment, type Plan, PlanisphereError, suggest } from '@planisphere/cascades';
import { checkSignal, type Job } from '@planisphere/runtime';
import { locateError, parse, parseScript, type Statement } from '@planisphere/sql-parser';
import { type RowSource, Session } from '@planisphere/storage';
import type { RecordBatch } from 'apache-arrow';
import { executePlan } from '../execution/execute-plan.js';
import { handOver } from '../results/hand-over.js';
import { giveRecordBatches } from '../results/record-batches.js';
import { Result } from '../results/result.js';
import { applySet, showSettings } from '../settings/set-and-show.js';
import { checkOptions, type Settings } from '../settings/settings.js';
import { checkPlan } from '../statements/check-plan.js';
import { commandOf } from '../statements/commands.js';
import { copyTo } from '../statements/copy-to.js';
import { redistribute } from '../statements/redistribute.js';
import { filesOfPlan, withFiles } from '../statements/statement-files.js';
import type { StatementContext } from '../statements/statement-context.js';
import { columnsOfPlan, resultOfPlan, StatementRun } from '../statements/statement-run.js';
import { cancelQuery, defineWorkload } from '../workload/workload-statements.js';
import {
  QUERY_RULES,
  type QueryOptions,
  type TaskOptions,
  TRANSACTION_RULES,
  type TransactionOptions,
} from './call-options.js';
import type { Engine } from './engine.js';
import { RunningCalls } from './running-calls.js';

/** A way into a database, with its own transaction and settings. Calls may overlap: reads see snapshots, and writes queue. */
export class Connection {
  readonly #engine: Engine;
  readonly #session: Session;
  readonly #calls = new RunningCalls('connection');
  #settings: Settings;

  constructor(engine: Engine, settings = engine.initialSettings) {
    this.#engine = engine;
    this.#session = new Session(engine.store);
    this.#settings = settings;
  }

  /** The options in force. */
  get settings(): Settings {
    const { partitions } = this.#session.snapshot;
    return Object.freeze({ ...this.#settings, ...this.#engine.sharedSettings, partitions });
  }

  /** The schema and statistics as they are now, for `optimize` and `planSpace`. Later writes do not change it. */
  get catalog(): Catalog {
    this.#checkOpen();
    return this.#session.snapshot.detachedCatalog();
  }

  /** Whether a `BEGIN` has run that has not been committed or rolled back. */
  get inTransaction(): boolean {
    return this.#session.isInTransaction;
  }

  /** Runs a statement, or a script up to its first error, and gives the last result. `$1` is `parameters[0]`. */
  query(sql: string, parameters: readonly unknown[] = [], options: QueryOptions = {}): Promise<Result> {
    return this.#withSql(sql, parameters, async () => {
      const start = performance.now();
      const statements = parseScript(sql);
      const parsingMs = (performance.now() - start) / statements.length;
      let result: Result | undefined;
      for (const [position, syntax] of statements.entries()) {
        const text = sql.slice(statements[position - 1]?.span.end, syntax.span.end);
        result = await this.#execute(syntax, this.#contextOf(parameters, options, text), parsingMs);
        await this.#engine.breathe();
      }
      return result ?? new Result('', 0);
    });
  }

  /**
   * Gives a query's rows as apache-arrow RecordBatches, of which there is at least one. The query starts at the first
   * request, keeps only a few batches ahead, and stops when the loop is left.
   */
  async *stream(
    sql: string,
    parameters: readonly unknown[] = [],
    options: QueryOptions = {},
  ): AsyncGenerator<RecordBatch> {
    checkOptions(options, QUERY_RULES);
    const closers = [this.#calls.closed, this.#engine.calls.closed];
    try {
      yield* handOver<RecordBatch>(options.signal ? [options.signal, ...closers] : closers, (give, signal) =>
        this.#withSql(sql, parameters, () =>
          new StatementRun(parse(sql), this.#contextOf(parameters, { ...options, signal }, sql)).stream(
            (plan, batches) => giveRecordBatches(columnsOfPlan(plan), batches, give),
          ),
        ),
      );
    } catch (error) {
      this.#checkOpen();
      throw error;
    }
  }

  /**
   * Calls `work` with a new connection that is in a transaction and has this one's settings. Commits when it returns,
   * and rolls back if it throws.
   */
  async transaction<Outcome>(
    work: (connection: Connection) => Outcome | Promise<Outcome>,
    options: TransactionOptions = {},
  ): Promise<Outcome> {
    if (typeof work !== 'function') throw new PlanisphereError('INVALID_ARGUMENT', 'a transaction needs a function');
    checkOptions(options, TRANSACTION_RULES);
    await this.#track(() => this.#session.requireNoTransaction('transaction()'));
    for (let retries = options.retries ?? 0; ; retries--) {
      const connection = new Connection(this.#engine, this.#settings);
      try {
        await connection.query('BEGIN');
        const outcome = await work(connection);
        await connection.query('COMMIT');
        return outcome;
      } catch (error) {
        if (retries === 0 || !(error instanceof PlanisphereError && error.code === 'TRANSACTION_CONFLICT')) throw error;
      } finally {
        await connection.close();
      }
    }
  }

  /**
   * Copies a program's data into a new table, or into one that an earlier call made, and gives the number of rows.
   * Statements that start later wait for it.
   */
  register(name: string, source: RowSource): Promise<number> {
    return this.#track(() => this.#engine.registrations.add(name, source, this.#contextOf([], {})));
  }

  /** The plan that `query` would run. */
  explain(sql: string, parameters: readonly unknown[] = [], options: QueryOptions = {}): Promise<Plan> {
    return this.#withSql(sql, parameters, () =>
      new StatementRun(parse(sql), this.#contextOf(parameters, options, sql)).plan(),
    );
  }

  /** Gives the rows of a plan from `explain`, or from the optimizer on this database's `catalog`. It changes no table. */
  run(plan: Plan, options: QueryOptions = {}): Promise<Result> {
    return this.#track(() =>
      this.#session.read(async (snapshot) => {
        const context = this.#contextOf([], options);
        return withFiles(snapshot, { tables: filesOfPlan(plan, snapshot.catalog) }, context, async (opened) => {
          checkPlan(plan, opened.catalog, opened.partitions);
          return resultOfPlan('SELECT', await executePlan(plan, opened, context));
        });
      }),
    );
  }

  /**
   * Appends rows that are made on the workers, as one statement, and gives their number. The job's export is a
   * `BatchProducer`. It is called once for each task, and the rows are stored in the order of the tasks.
   */
  load(table: string, job: Job, tasks: readonly unknown[], { signal, onTaskDone }: TaskOptions = {}): Promise<number> {
    return this.#track(() =>
      this.#session.write((draft) => {
        const { catalog } = draft.snapshot;
        const definition = catalog.table(table);
        if (definition) return draft.load(definition, job, tasks, onTaskDone);
        const suggestion = suggest(
          table,
          catalog.tables().map(({ name }) => name),
        );
        throw new PlanisphereError('UNKNOWN_TABLE', `table "${table}" does not exist`, { suggestion });
      }, signal),
    );
  }

  /** Refuses new calls, stops streams, waits for those that are running, and rolls back an open transaction. */
  async close(): Promise<void> {
    await this.#calls.close();
    this.#session.close();
  }

  /** Teaches the optimizer that a query has so many rows. */
  protected observe(sql: string, rows: number, parameters: readonly unknown[]): Promise<boolean> {
    return this.#withSql(sql, parameters, () =>
      new StatementRun(parse(sql), this.#contextOf(parameters, {}, sql)).observe(rows),
    );
  }

  #checkOpen(): void {
    this.#engine.calls.checkOpen();
    this.#calls.checkOpen();
  }

  #track<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    return this.#engine.track(() => this.#calls.track(work));
  }

  #withSql<Outcome>(sql: string, parameters: readonly unknown[], work: () => Promise<Outcome>): Promise<Outcome> {
    return this.#track(async () => {
      if (typeof sql !== 'string') throw new PlanisphereError('INVALID_ARGUMENT', 'the SQL must be a string');
      if (!Array.isArray(parameters)) throw new PlanisphereError('INVALID_ARGUMENT', 'the parameters must be an array');
      const { pending } = this.#engine.registrations;
      if (pending) await pending;
      try {
        return await work();
      } catch (error) {
        throw locateError(error, sql);
      }
    });
  }

  #contextOf(parameters: readonly unknown[], options: QueryOptions, sql = ''): StatementContext {
    checkOptions(options, QUERY_RULES);
    const { signal, profile = false } = options;
    checkSignal(signal);
    const [settings, session] = [this.#settings, this.#session];
    const { fileAccess, tempFolder, tempLimit, diskPartitions } = settings;
    const disk = { tempFolder, tempLimit, diskPartitions };
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const optimizer = { ...settings, hints: hintComment(sql) ?? settings.hints, ...Object.fromEntries(given) };
    const { runtime, store, knowledge, workload, cluster } = this.#engine;
    return {
      runtime,
      store,
      session,
      knowledge,
      workload,
      cluster,
      application: options.applicationName ?? settings.applicationName,
      settings,
      sql,
      fileAccess,
      optimizer,
      parameters,
      signal,
      profile,
      disk,
    };
  }

  async #execute(syntax: Statement, context: StatementContext, parsingMs: number): Promise<Result> {
    if (syntax.kind === 'query' || syntax.kind === 'explain') void this.#engine.warmUp?.stop();
    switch (syntax.kind) {
      case 'show':
        return showSettings(syntax, this.settings);
      case 'set':
        this.#engine.sharedSettings = this.#settings = applySet(syntax, this.settings, this.#engine.initialSettings);
        return new Result(commandOf(syntax), 0);
      case 'workloadDefinition':
        return defineWorkload(syntax, context.workload);
      case 'cancelQuery':
        return cancelQuery(syntax, context.parameters, context.workload);
      case 'transaction':
        await this.#session.transact(syntax, context.signal);
        return new Result(commandOf(syntax), 0);
      case 'redistribute':
      case 'repartition':
      case 'cancelRedistribution':
        return redistribute(syntax, context);
      default:
        if (syntax.kind === 'copy' && syntax.direction === 'to') return copyTo(syntax, context, parsingMs);
        return new StatementRun(syntax, context, parsingMs).run();
    }
  }
}
