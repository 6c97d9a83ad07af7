import { appendFileSync, existsSync } from 'node:fs';
import type { Catalog, Estimator, EstimatorStep } from '@planisphere/cascades';
import type { Database } from '@planisphere/database';
import { z } from 'zod';
import { jsonLine, LINE_VERSION } from '../files/json-lines.js';
import { badFile, readJsonLines, readText } from '../files/read-files.js';
import { digestOf } from '../measurement/digest.js';
import { withinLimits } from '../measurement/stopwatch.js';
import { stepId } from './sub-plan.js';

const LINE = z.object({
  version: z.literal(LINE_VERSION).optional(),
  data: z.string().optional(),
  id: z.string(),
  rows: z.number().nonnegative().nullable(),
  /** Of a count that did not finish. It is tried again only with more time. */
  timeoutMs: z.number().default(0),
});

/** Changes when the tables do, as far as their statistics show. */
function fingerprintOf(catalog: Catalog): string {
  const summaries = catalog.tables().map(({ name }) => {
    const { rows, columns = {} } = catalog.statistics(name) ?? {};
    return [name, rows, Object.values(columns).map(({ min, max, distinct }) => [min, max, distinct])];
  });
  return digestOf(summaries);
}

/** The true rows of sub-plans by id. With a file, each is computed once, however often a run is stopped or repeated. */
export class TrueCounts {
  readonly oracle: Estimator = (step) => this.rowsOf(stepId(step));
  /** Null for a count that did not finish. */
  private readonly counts = new Map<string | undefined, number | null>();
  private readonly data: string;
  private lineBreak = '';

  constructor(
    private readonly db: Database,
    private readonly timeoutMs: number,
    private readonly path: string | undefined,
  ) {
    this.data = fingerprintOf(db.catalog);
    if (path !== undefined && existsSync(path)) this.read(path);
  }

  rowsOf(id: string | undefined): number | undefined {
    return this.counts.get(id) ?? undefined;
  }

  /** Counts a step unless that has been tried, and says whether it was new. */
  async add(id: string, step: EstimatorStep): Promise<boolean> {
    const sql = this.counts.has(id) ? undefined : step.sql;
    if (sql === undefined) return false;
    const { timeoutMs, data } = this;
    const result = await withinLimits(timeoutMs, (signal) =>
      this.db.query(`SELECT count(*) FROM (${sql}) AS step`, [], { signal }),
    );
    const rows = typeof result === 'string' ? null : Number(result.rows()[0][0]);
    this.counts.set(id, rows);
    const line = jsonLine({ data, id, rows, ...(rows === null && { timeoutMs }) });
    if (this.path !== undefined) appendFileSync(this.path, this.lineBreak + line);
    this.lineBreak = '';
    return true;
  }

  private read(path: string): void {
    for (const { data = this.data, id, rows, timeoutMs } of readJsonLines(path, LINE)) {
      if (data !== this.data)
        throw badFile(`${path} holds the true counts of other data; delete it or name another file`);
      if (rows !== null || timeoutMs >= this.timeoutMs) this.counts.set(id, rows ?? this.rowsOf(id) ?? null);
    }
    if (/[^\n]$/.test(readText(path))) this.lineBreak = '\n';
  }
}
