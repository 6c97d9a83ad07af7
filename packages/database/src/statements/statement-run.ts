import {
  type BoundCopy,
  type BoundExplain,
  isFileTable,
  pinClock,
  type Plan,
  PlanisphereError,
} from '@planisphere/cascades';
import { bytesOf, ResultTooLarge } from '@planisphere/distributed';
import type { RowBatch } from '@planisphere/runtime';
import type { Statement } from '@planisphere/sql-parser';
import type { Draft, Snapshot } from '@planisphere/storage';
import type { QueryExecution } from '../execution/execute-plan.js';
import { type QueryDetails, Result, type ResultColumn, rowsResult, textResult } from '../results/result.js';
import type { OptimizerOptions } from '../settings/settings.js';
import { commandOf } from './commands.js';
import { explainOptionsOf, explainPlan } from './explain.js';
import { fewRowsOf } from './few-rows.js';
import { isPlainWrite } from './plain-write.js';
import type { StatementContext } from './statement-context.js';
import { filesOfStatement, requireFileAccess, withFiles } from './statement-files.js';
import { StatementPlanner } from './statement-planner.js';
import { type Insertion, insertStream, isInsertion, type Planned, WAITING_SHARE, writeRows } from './write-rows.js';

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
  private readonly planner: StatementPlanner;

  constructor(
    private readonly syntax: Statement,
    private readonly context: StatementContext,
    parsingMs = 0,
  ) {
    this.planner = new StatementPlanner(syntax, context, !onlyReads(syntax), parsingMs);
  }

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
    return this.reading((snapshot) => this.planner.planQuery(snapshot));
  }

  /** Gives `consume` a query's rows, which are computed as it asks for them. */
  stream<Outcome>(
    consume: (plan: Plan, batches: AsyncIterable<RowBatch>, planningMs: number) => Promise<Outcome>,
  ): Promise<Outcome> {
    if (this.syntax.kind !== 'query') {
      throw new PlanisphereError('INVALID_QUERY', 'only a query can be streamed', { span: this.syntax.span });
    }
    return this.reading((tables) => {
      const plan = this.planner.planQuery(tables);
      return consume(plan, this.planner.stream(plan, tables), this.planner.planningMs);
    });
  }

  /** Learns that the query has so many rows. */
  observe(rows: number): Promise<boolean> {
    if (this.syntax.kind !== 'query') {
      throw new PlanisphereError('INVALID_QUERY', 'only the rows of a query can be observed', {
        span: this.syntax.span,
      });
    }
    return this.reading((snapshot) => this.planner.observe(rows, snapshot));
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
    this.planner.syntax = files.syntax;
    return withFiles(snapshot, files, this.context, work);
  }

  /** Another table may come to have the same name and size as one that was dropped, altered or emptied. */
  private forgetReplaced(before: Snapshot, after: Snapshot): void {
    for (const [name, version] of before.versions) {
      const isKept = after.versions.get(name) === version && after.catalog.table(name) === before.catalog.table(name);
      if (!isKept) this.context.knowledge.learner.forget(name);
    }
  }

  private async read(snapshot: Snapshot): Promise<Result> {
    if (this.syntax.kind === 'explain')
      return this.explain(this.syntax.options, this.planner.bindPlanned(snapshot), snapshot);
    const plan = this.planner.planQuery(snapshot);
    return resultOfPlan(commandOf(this.syntax), await this.planner.execute(plan, snapshot), this.planner.planningMs);
  }

  private async write(draft: Draft): Promise<Result> {
    const before = draft.snapshot;
    const statement = this.planner.bind(before);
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
    const [{ planner }, { snapshot }, { limit }] = [this, draft, this.context.runtime.memory];
    const done = (rowCount: number, { plan, profile, queryId }: QueryDetails = {}): Result =>
      new Result(commandOf(this.syntax), rowCount, { plan, profile, queryId, planningMs: planner.planningMs });
    const mayInterpret = statement.kind !== 'createTableAs' && !this.context.profile;
    const few = mayInterpret && (await fewRowsOf(statement.query, draft));
    if (few) return done(await writeRows(statement, few, draft));

    const plan = planner.optimize(statement.query, snapshot, isPlainWrite(statement) ? STATISTICS_ONLY : undefined);
    const stream = async (insertion: Insertion): Promise<Result> =>
      done(await insertStream(insertion, planner.stream(plan, snapshot), draft, limit), { plan });
    if (isInsertion(statement) && bytesOf(plan.root) > WAITING_SHARE * limit) return stream(statement);
    try {
      const execution = await planner.execute(plan, snapshot);
      return done(await writeRows(statement, execution.batches, draft), execution);
    } catch (error) {
      if (error instanceof ResultTooLarge && isInsertion(statement)) return stream(statement);
      throw error;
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
    const first = this.planner.optimize(statement.query, snapshot);
    const start = performance.now();
    const runs = options.analyze || options.code;
    // Workers keep their generated code to themselves.
    const context = options.code ? { ...this.context, cluster: undefined } : this.context;
    const execution = runs ? await this.planner.execute(first, snapshot, true, context) : undefined;
    const plan = execution?.plan ?? first;
    if (execution && draft) await writeRows(statement, execution.batches, draft);
    const measurement = {
      profile: execution?.profile,
      planningMs: this.planner.planningMs,
      executionMs: performance.now() - start,
    };
    const lines = explainPlan(plan, options, { ...measurement, onDisk: execution?.onDisk, catalog: snapshot.catalog });
    return textResult('EXPLAIN', [['QUERY PLAN', lines]], { plan, queryId: execution?.queryId, ...measurement });
  }
}
