import { type Catalog, hintComment, type Plan, PlanisphereError, suggest } from '@planisphere/cascades';
import { checkSignal, type Job, Runtime } from '@planisphere/runtime';
import { locateError, parse, parseScript, type Statement } from '@planisphere/sql-parser';
import { type RowSource, Store } from '@planisphere/storage';
import type { RecordBatch } from 'apache-arrow';
import { executePlan } from './execution/execute-plan.js';
import { Knowledge } from './learning/knowledge.js';
import { Learning } from './learning/learning.js';
import { samplerOf } from './learning/snapshot-sampler.js';
import { handOver } from './results/hand-over.js';
import { Result } from './results/result.js';
import { giveRecordBatches } from './results/record-batches.js';
import { applySet, showSettings } from './settings/set-and-show.js';
import {
  checkOptions,
  type DatabaseOptions,
  OPTIMIZER_RULES,
  type OptimizerOptions,
  FLAG,
  type OptionRules,
  type Settings,
  settingsOf,
} from './settings/settings.js';
import { checkPlan } from './statements/check-plan.js';
import { commandOf } from './statements/commands.js';
import { copyTo } from './statements/copy-to.js';
import { Registrations } from './statements/registrations.js';
import { filesOfPlan, withFiles } from './statements/statement-files.js';
import { columnsOfPlan, resultOfPlan, type StatementContext, StatementRun } from './statements/statement-run.js';
import { WarmUp } from './warm-up/warm-up.js';

/** For one call. The optimizer's options take the place of the database's. */
export interface QueryOptions extends OptimizerOptions {
  /** Stops the statement, which then rejects with the code `CANCELLED` and changes nothing. */
  readonly signal?: AbortSignal | undefined;
  /** Asks for `Result.profile`. */
  readonly profile?: boolean | undefined;
}

/** For a job's tasks. */
export interface TaskOptions {
  readonly signal?: AbortSignal | undefined;
  /** Called as each task ends well, with its position. */
  readonly onTaskDone?: ((index: number) => void) | undefined;
}

const QUERY_RULES: OptionRules<QueryOptions> = {
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  profile: FLAG,
  ...OPTIMIZER_RULES,
};

/** A run of quick statements lets timers and signals through this often. */
const YIELD_EVERY_MS = 20;

/** Tables in memory, and the threads that query them. Calls may overlap: reads see snapshots, and writes queue. */
export class Database {
  /** What the optimizer learns from the statements that run. */
  readonly learning: Learning;
  readonly #knowledge = new Knowledge();
  readonly #runtime: Runtime;
  readonly #store: Store;
  readonly #initialSettings: Settings;
  readonly #running = new Set<Promise<unknown>>();
  readonly #registrations = new Registrations();
  /** Ends the streams, whose readers may never come back. */
  readonly #closed = new AbortController();
  readonly #warmUp: WarmUp | undefined;
  #settings: Settings;
  #lastYield = performance.now();
  #closing: Promise<void> | undefined;

  private constructor(settings: Settings, host?: Runtime) {
    this.#settings = this.#initialSettings = settings;
    this.#runtime = new Runtime(settings, host);
    this.#warmUp = settings.warmUp ? new WarmUp(this.#runtime.memory, () => this.#rehearse()) : undefined;
    this.#store = new Store(this.#runtime, settings);
    const sampler = samplerOf(() => this.#store.snapshot);
    this.learning = new Learning(this.#knowledge, sampler, (sql, rows, parameters) =>
      this.#withSql(sql, parameters, () =>
        new StatementRun(parse(sql), this.#contextOf(parameters, {}, sql)).observe(rows),
      ),
    );
  }

  /** An empty database. Its threads start when a statement first needs them. */
  static async open(options: DatabaseOptions = {}): Promise<Database> {
    return new Database(settingsOf(options));
  }

  /** The options in force. */
  get settings(): Settings {
    return this.#settings;
  }

  /** The schema and statistics as they are now, for `optimize` and `planSpace`. Later writes do not change it. */
  get catalog(): Catalog {
    this.#checkOpen();
    return this.#store.catalog();
  }

  /** The bytes that tables and running statements hold, of `memoryLimit`. */
  get usedBytes(): number {
    return this.#runtime.memory.usedBytes;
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
        if (performance.now() - this.#lastYield < YIELD_EVERY_MS) continue;
        await new Promise(setImmediate);
        this.#lastYield = performance.now();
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
    const signals = options.signal ? [options.signal, this.#closed.signal] : [this.#closed.signal];
    try {
      yield* handOver<RecordBatch>(signals, (give, signal) =>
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
   * Copies a program's data into a new table, or into one that an earlier call made, and gives the number of rows.
   * Statements that start later wait for it.
   */
  register(name: string, source: RowSource): Promise<number> {
    return this.#track(() => this.#registrations.add(name, source, this.#contextOf([], {})));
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
      this.#store.read(async (snapshot) => {
        const context = this.#contextOf([], options);
        return withFiles(snapshot, { tables: filesOfPlan(plan, snapshot.catalog) }, context, async (opened) => {
          checkPlan(plan, opened.catalog, context.partitions);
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
      this.#store.write((draft) => {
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

  /** Refuses new calls, stops streams, waits for those that are running, and ends the threads. */
  close(): Promise<void> {
    this.#closed.abort();
    return (this.#closing ??= Promise.allSettled([...this.#running, this.#warmUp?.stop()]).then(() =>
      this.#runtime.close(),
    ));
  }

  /** In a database of its own, on the same threads. */
  async *#rehearse(): AsyncGenerator {
    const { REHEARSAL_OPTIONS, rehearse } = await import('./warm-up/rehearsal.js');
    const { threads, partitions, memoryLimit } = this.#settings;
    const stage = new Database(
      settingsOf({ threads, partitions, memoryLimit, ...REHEARSAL_OPTIONS, warmUp: false }),
      this.#runtime,
    );
    yield* rehearse((sql) => stage.query(sql));
  }

  #checkOpen(): void {
    if (this.#closing) throw new PlanisphereError('CLOSED', 'The database is closed');
  }

  async #track<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    this.#checkOpen();
    this.#warmUp?.pause();
    const running = work();
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
      if (!this.#closing) this.#runtime.prepare();
      if (!this.#closing && this.#running.size === 0) this.#warmUp?.resume();
    }
  }

  #withSql<Outcome>(sql: string, parameters: readonly unknown[], work: () => Promise<Outcome>): Promise<Outcome> {
    return this.#track(async () => {
      if (typeof sql !== 'string') throw new PlanisphereError('INVALID_ARGUMENT', 'the SQL must be a string');
      if (!Array.isArray(parameters)) throw new PlanisphereError('INVALID_ARGUMENT', 'the parameters must be an array');
      if (this.#registrations.pending) await this.#registrations.pending;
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
    const { partitions, fileAccess, tempFolder, tempLimit, diskPartitions } = this.#settings;
    const disk = { tempFolder, tempLimit, diskPartitions };
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const hints = hintComment(sql) ?? this.#settings.hints;
    const optimizer = { ...this.#settings, hints, ...Object.fromEntries(given) };
    const [runtime, store, knowledge] = [this.#runtime, this.#store, this.#knowledge];
    return { runtime, store, knowledge, sql, partitions, fileAccess, optimizer, parameters, signal, profile, disk };
  }

  async #execute(syntax: Statement, context: StatementContext, parsingMs: number): Promise<Result> {
    if (syntax.kind === 'query' || syntax.kind === 'explain') void this.#warmUp?.stop();
    switch (syntax.kind) {
      case 'show':
        return showSettings(syntax, this.#settings);
      case 'set':
        this.#settings = applySet(syntax, this.#settings, this.#initialSettings);
        this.#runtime.workers.size = this.#settings.threads;
        this.#runtime.memory.limit = this.#settings.memoryLimit;
        this.#store.resizeFileCache(this.#settings.fileCache);
        return new Result(commandOf(syntax), 0);
      case 'transaction':
        await this.#store.transact(syntax.action, context.signal);
        return new Result(commandOf(syntax), 0);
      default:
        if (syntax.kind === 'copy' && syntax.direction === 'to') return copyTo(syntax, context, parsingMs);
        return new StatementRun(syntax, context, parsingMs).run();
    }
  }
}
