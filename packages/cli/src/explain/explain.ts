import { writeFileSync } from 'node:fs';
import { Catalog, inspectSearch, optimize, type Plan, renderPlan, toDot, toSql } from '@planisphere/cascades';
import { Learner } from '@planisphere/cost-learning';
import type { Database, Profile } from '@planisphere/database';
import { tpchQuery } from '@planisphere/tpch';
import { readJson, readText } from '../files.js';
import { type DatabaseFlags, queryNumber } from '../flags.js';
import { withDatabase } from '../open-database.js';
import { loadWithProgress } from '../tpch/load.js';

export interface ExplainFlags extends DatabaseFlags {
  readonly file?: string;
  readonly schema?: string;
  readonly stats?: string;
  readonly tpch?: number;
  readonly format: keyof typeof PRINTERS;
  readonly html?: string;
  readonly analyze: boolean;
}

interface Subject {
  readonly sql: string;
  readonly title?: string;
}

const PRINTERS = {
  text: (plan: Plan): string => renderPlan(plan),
  json: (plan: Plan): string => JSON.stringify(plan, null, 2),
  dot: toDot,
  sql: toSql,
};

async function subjectOf(query: string | undefined, { file, tpch }: ExplainFlags): Promise<Subject> {
  if (query === undefined && file !== undefined) return { sql: await readText(file) };
  if (query === undefined || file !== undefined) throw new Error('Give one query: as an argument, or with -f');
  if (tpch === undefined || !/^q?\d+$/i.test(query)) return { sql: query };
  const { number, title, sql } = tpchQuery(queryNumber(query), { scaleFactor: tpch });
  return { sql, title: `TPC-H Q${number}: ${title}` };
}

async function readCatalog({ schema, stats }: ExplainFlags): Promise<Catalog> {
  if (schema === undefined) throw new Error('Give the tables: with --schema, or --tpch');
  // The catalog checks every field of the statistics.
  return Catalog.fromSql(await readText(schema), stats === undefined ? {} : await readJson(stats));
}

/** A first run starts threads and compiles code, and would charge that to whichever operator comes first. */
async function warmProfile(db: Database, plan: Plan): Promise<Profile | undefined> {
  await db.run(plan, { profile: true });
  return (await db.run(plan, { profile: true })).profile;
}

async function show(subject: Subject, catalog: Catalog, db: Database | undefined, flags: ExplainFlags): Promise<void> {
  // With data, the estimates come from its samples, as they do when the database plans the query itself.
  const estimator = db && new Learner({ sampler: db.learning.sampler }).estimator;
  const options = { catalog, partitions: db?.settings.partitions ?? flags.partitions, estimator };
  if (flags.html === undefined) return console.log(PRINTERS[flags.format](optimize(subject.sql, options)));
  const view = inspectSearch(subject.sql, options);
  const profile = db && flags.analyze ? await warmProfile(db, view.plan) : undefined;
  const { planPage } = await import('@planisphere/lab');
  writeFileSync(flags.html, planPage(view, { ...subject, profile }));
  console.log(`Wrote ${flags.html}`);
}

export async function explain(query: string | undefined, flags: ExplainFlags): Promise<void> {
  const subject = await subjectOf(query, flags);
  const { tpch } = flags;
  if (tpch === undefined && flags.db === undefined) return show(subject, await readCatalog(flags), undefined, flags);
  await withDatabase(flags, async (db) => {
    if (tpch !== undefined) await loadWithProgress(db, tpch);
    await show(subject, db.catalog, db, flags);
  });
}
