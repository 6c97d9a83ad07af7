import type { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Database, Result } from '@planisphere/database';
import { countOf, formatDuration, write } from '../terminal/output.js';
import { csvText } from './formats/csv.js';
import { jsonText } from './formats/json.js';
import { tableText } from './formats/table.js';

export interface OutputSettings {
  format: 'table' | 'csv' | 'json';
  timing?: boolean;
  /** Leaves formulas in CSV as they are. */
  verbatim?: boolean;
  /** The most rows that a table shows. */
  maxRows?: number;
}

/** Runs statements and prints their results. Times and notes go to `messages`, so that `output` is only data. */
export class Session {
  constructor(
    private readonly db: Database,
    private readonly output: Writable,
    private readonly messages: Writable,
    readonly settings: OutputSettings,
  ) {}

  async execute(sql: string, signal: AbortSignal | undefined): Promise<void> {
    const start = performance.now();
    const result = await this.db.query(sql, [], { signal });
    const elapsed = performance.now() - start;
    for (const text of this.textOf(result)) {
      await write(this.output, text);
      // Writing to a terminal does not yield, and Ctrl-C has to be heard.
      if (signal) await setImmediate(undefined, { signal });
    }
    if (this.settings.timing) this.tell(`Time: ${formatDuration(elapsed)}`);
  }

  tell(message: string): void {
    this.messages.write(`${message}\n`);
  }

  private *textOf(result: Result): Iterable<string> {
    const { format, verbatim = false, maxRows = Infinity } = this.settings;
    if (format === 'table') return yield* tableText(result, maxRows);
    if (result.columns.length === 0) return;
    if (format === 'json') return yield* jsonText(result);
    const guarded = yield* csvText(result, verbatim);
    if (guarded > 0) {
      this.tell(
        `note: put an apostrophe before ${countOf(guarded, 'value')} that a spreadsheet would run; --verbatim does not`,
      );
    }
  }
}
