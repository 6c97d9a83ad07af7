import {
  BIGINT,
  BOOLEAN,
  type ComputedView,
  DOUBLE,
  type PlanNode,
  printScalar,
  TEXT,
  TIMESTAMPTZ,
} from '@planisphere/cascades';
import type { CapturedStep } from '@planisphere/cost-learning';
import { type RowOf, shortened, systemView } from '../system/system-view.js';

const MAX_QUERIES = 1000;
const MAX_STEPS_A_QUERY = 200;
const EXPORT_VERSION = 1;

/** A statement that ran to its end. */
export interface FinishedQuery {
  readonly id: number;
  readonly sql: string;
  readonly at: Date;
  readonly rows: number;
  readonly planningMs: number;
  readonly executionMs: number;
  readonly steps: readonly CapturedStep[];
}

const QUERY_COLUMNS = {
  query_id: BIGINT,
  finished_at: TIMESTAMPTZ,
  sql: TEXT,
  rows: BIGINT,
  planning_ms: DOUBLE,
  execution_ms: DOUBLE,
};

const STEP_COLUMNS = {
  query_id: BIGINT,
  kind: TEXT,
  operator: TEXT,
  aliases: TEXT,
  predicates: TEXT,
  signature: TEXT,
  source: TEXT,
  estimated_rows: DOUBLE,
  actual_rows: BIGINT,
  partial: BOOLEAN,
  milliseconds: DOUBLE,
};

interface Entry {
  readonly query: RowOf<typeof QUERY_COLUMNS>;
  readonly steps: readonly RowOf<typeof STEP_COLUMNS>[];
}

/** The latest statements and their steps, in memory only. */
export class History {
  private readonly entries: Entry[] = [];

  add({ id, sql, at, rows, planningMs, executionMs, steps }: FinishedQuery): void {
    const query = {
      query_id: id,
      finished_at: at,
      sql: shortened(sql.replace(/^[\s;]+/, '')),
      rows,
      planning_ms: planningMs,
      execution_ms: executionMs,
    };
    const described = steps.slice(0, MAX_STEPS_A_QUERY).map(({ node, kind, signature, count }) => ({
      query_id: id,
      kind,
      operator: node.operator,
      aliases: shortened(node.aliases.join(', ')),
      predicates: shortened(predicatesOf(node)) || null,
      signature: signature ?? null,
      source: node.estimateSource ?? null,
      estimated_rows: node.estimatedRows,
      actual_rows: count.rows,
      partial: count.partial ?? false,
      milliseconds: count.milliseconds ?? null,
    }));
    if (this.entries.push({ query, steps: described }) > MAX_QUERIES) this.entries.shift();
  }

  clear(): void {
    this.entries.length = 0;
  }

  get queries(): RowOf<typeof QUERY_COLUMNS>[] {
    return this.entries.map(({ query }) => query);
  }

  get steps(): RowOf<typeof STEP_COLUMNS>[] {
    return this.entries.flatMap(({ steps }) => steps);
  }

  toJsonLines(): string {
    return this.entries
      .map(({ query, steps }) => `${JSON.stringify({ version: EXPORT_VERSION, ...query, steps })}\n`)
      .join('');
  }
}

export function historyViews(history: () => History): ComputedView[] {
  return [
    systemView('queries', QUERY_COLUMNS, () => history().queries),
    systemView('steps', STEP_COLUMNS, () => history().steps),
  ];
}

function predicatesOf(node: PlanNode): string {
  const isKeyed = node.operator === 'HashJoin' || node.operator === 'MergeJoin';
  const keys = isKeyed ? node.keys.map(({ left, right }) => `${printScalar(left)} = ${printScalar(right)}`) : [];
  const conditions = 'conditions' in node ? node.conditions.map((condition) => printScalar(condition)) : [];
  return [...keys, ...conditions].join(' AND ');
}
