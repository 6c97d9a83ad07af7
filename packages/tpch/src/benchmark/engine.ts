import type { Database } from '@planisphere/database';
import type { Answer } from '../queries/digest.js';

export interface Run {
  /** From the SQL text to the last row being computed. */
  readonly milliseconds: number;
  readonly planningMilliseconds?: number;
  /** Turning rows into text is no part of the time, so it waits until it is asked for. */
  readAnswer(): Answer;
}

export interface Engine {
  run(sql: string): Promise<Run>;
  /** Runs the statements as one transaction on a connection of its own, and gives the rows that each changed. */
  transact(statements: readonly string[]): Promise<number[]>;
}

export function isInexact(type: { toString(): string }): boolean {
  return /^(double|float|real)/i.test(String(type));
}

export function engineOf(db: Database, signal: AbortSignal | undefined): Engine {
  return {
    async run(sql) {
      const start = performance.now();
      const result = await db.query(sql, [], { signal });
      return {
        milliseconds: performance.now() - start,
        planningMilliseconds: result.planningMs,
        readAnswer: () => ({ rows: result.toText(), inexact: result.columns.map(({ type }) => isInexact(type)) }),
      };
    },
    async transact(statements) {
      const connection = db.connect();
      try {
        const counts: number[] = [];
        await connection.query('BEGIN');
        for (const sql of statements) counts.push((await connection.query(sql, [], { signal })).rowCount);
        await connection.query('COMMIT');
        return counts;
      } finally {
        await connection.close();
      }
    },
  };
}
