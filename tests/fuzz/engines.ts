import { planSpace } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { type Configuration, optionsOf } from './configuration.js';
import { type Case, splitSqlOf, sqlOf } from './generator/cases.js';
import { render } from './generator/fragment.js';
import { type Answer, Oracle } from './oracle.js';
import { difference, type Rows } from './rows.js';

export type Verdict =
  | { readonly kind: 'rows' | 'no rows' | 'no oracle' | 'overflow' }
  | { readonly kind: 'fault'; readonly symptom: string; readonly report: string };

interface Loaded {
  readonly script: Case['script'];
  readonly db: Database;
  readonly oracle: Oracle;
}

const DEADLINE_MS = 20_000;

/** Planisphere and DuckDB, holding the same data. */
export class Engines {
  private loaded: Loaded | undefined;

  constructor(
    private readonly configuration: Configuration,
    private readonly mayOverflow: boolean,
  ) {}

  async judge(made: Case): Promise<Verdict> {
    const sql = sqlOf(made);
    try {
      const engines = await this.load(made.script);
      const expected = await engines.oracle.answer(sql);
      if (expected === undefined) return { kind: 'no oracle' };
      return await this.compare(made, expected, engines.db, engines.oracle);
    } catch (error) {
      // Which rows an expression is computed for, and so whether it overflows, depends on the plan.
      if (error.code === 'OUT_OF_RANGE' && this.mayOverflow) return { kind: 'overflow' };
      const symptom = `${error.code ?? error.name}: ${(error.reason ?? error.message).replace(/\d+|".*"/g, '')}`;
      return { kind: 'fault', symptom, report: `${sql};\n${error.cause?.stack ?? error.stack}` };
    }
  }

  async close(): Promise<void> {
    const { loaded } = this;
    this.loaded = undefined;
    loaded?.oracle.close();
    await loaded?.db.close();
  }

  private async compare(made: Case, expected: Answer, db: Database, oracle: Oracle): Promise<Verdict> {
    const sql = sqlOf(made);
    const isOrdered = render(made.order) !== '';
    const rows = await run(db, sql);
    const wrong = difference(rows, expected.rows, expected.kinds, isOrdered);
    if (wrong !== undefined) {
      const second = await oracle.unoptimizedAnswer(sql);
      if (second && difference(rows, second.rows, second.kinds, isOrdered) === undefined) return { kind: 'no oracle' };
      return { kind: 'fault', symptom: 'differs from DuckDB', report: `${sql};\n${wrong}` };
    }
    const { options, planSeed } = this.configuration;
    if (planSeed !== undefined) {
      const plan = planSpace(sql, { ...options, catalog: db.catalog }).sample(planSeed);
      const sampled = await db.run(plan, { signal: AbortSignal.timeout(DEADLINE_MS) });
      const changed = difference(sampled.toText(), rows, expected.kinds, isOrdered);
      if (changed !== undefined)
        return { kind: 'fault', symptom: 'a sampled plan differs', report: `${sql};\n${changed}` };
    }
    const split = splitSqlOf(made);
    if (split !== undefined && (await oracle.answer(split))) {
      const lost = difference(await run(db, split), rows, expected.kinds, false);
      if (lost !== undefined)
        return { kind: 'fault', symptom: 'the parts differ from the whole', report: `${split};\n${lost}` };
    }
    return { kind: rows.length > 0 ? 'rows' : 'no rows' };
  }

  private async load(script: Case['script']): Promise<Loaded> {
    if (this.loaded?.script === script && !this.loaded.oracle.hasCrashed) return this.loaded;
    await this.close();
    const text = render(script);
    const db = await Database.open(optionsOf(this.configuration));
    try {
      await db.query(text);
      return (this.loaded = { script, db, oracle: await Oracle.open(text) });
    } catch (error) {
      await db.close();
      throw error;
    }
  }
}

async function run(db: Database, sql: string): Promise<Rows> {
  return (await db.query(sql, [], { signal: AbortSignal.timeout(DEADLINE_MS) })).toText();
}
