import { PlanisphereError } from '@planisphere/database';
import { z } from 'zod';
import { messageOf } from '../../files/read-files.js';
import { stepId } from '../sub-plan.js';
import type { Question } from '../survey.js';
import type { RowEstimator } from './row-estimator.js';

const EXPLAINED = z.object({ 'QUERY PLAN': z.tuple([z.object({ Plan: z.object({ 'Plan Rows': z.number() }) })]) });

/** The error codes for a function that the server lacks, and for a feature. Such a step is left to the histograms. */
const UNSUPPORTED = new Set<string | undefined>(['42883', '0A000']);

async function explainAll(
  url: string,
  timeoutMs: number,
  questions: readonly Question[],
): Promise<Map<string | undefined, number>> {
  const { Client, DatabaseError } = await import('pg');
  const client = new Client({ connectionString: url, connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs });
  // A lost connection also fails the query in hand, which reports it.
  client.on('error', () => undefined);
  const estimates = new Map<string | undefined, number>();
  try {
    await client.connect();
    for (const { id, sql } of questions) {
      const result = await client.query(`EXPLAIN (FORMAT JSON) ${sql}`).catch((error: unknown) => {
        if (!(error instanceof DatabaseError && UNSUPPORTED.has(error.code))) throw error;
      });
      if (result) estimates.set(id, EXPLAINED.parse(result.rows[0])['QUERY PLAN'][0].Plan['Plan Rows']);
    }
    return estimates;
  } catch (error) {
    throw new PlanisphereError('INVALID_ARGUMENT', `PostgreSQL at ${client.host}:${client.port}: ${messageOf(error)}`);
  } finally {
    await client.end();
  }
}

/** The rows that a server's EXPLAIN gives for each sub-plan. It runs no query there and changes nothing. */
export function postgresEstimator(url: string, timeoutMs: number): RowEstimator {
  let estimates = new Map<string | undefined, number>();
  return {
    async prepare(questions) {
      estimates = await explainAll(url, timeoutMs, questions);
    },
    estimate: (step) => estimates.get(stepId(step)),
  };
}
