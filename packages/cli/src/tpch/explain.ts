import { tpchQuery } from '@planisphere/tpch';
import type { DatabaseFlags } from '../flags.js';
import { withDatabase } from '../open-database.js';
import { loadWithProgress } from './load.js';

export interface ExplainFlags extends DatabaseFlags {
  readonly sf: number;
  readonly seed?: number;
  readonly analyze?: boolean;
}

export async function explain(number: number, flags: ExplainFlags): Promise<void> {
  const { title, sql } = tpchQuery(number, { scaleFactor: flags.sf, seed: flags.seed });
  await withDatabase(flags, async (db) => {
    await loadWithProgress(db, flags.sf);
    const plan = await db.query(`EXPLAIN ${flags.analyze ? 'ANALYZE ' : ''}${sql}`);
    console.log(`-- Q${number}: ${title}\n${sql};\n\n${plan.toText().join('\n')}`);
  });
}
