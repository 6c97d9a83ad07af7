import { resolve } from 'node:path';
import { optimize } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { describeMachine } from '@planisphere/tpch';
import { checked } from '../files/read-files.js';
import { Arena } from './arena.js';
import { CONFIG, type ExperimentConfig, type Settings } from './config.js';
import { readContenders } from './contenders/contender.js';
import { evaluate } from './evaluate.js';
import type { ExperimentOptions } from './experiment.js';
import { exportTo } from './export.js';
import { loadData } from './load-data.js';
import type { ContenderReport, ExperimentReport } from './report.js';
import { distinctQuestions, naming, type SurveyedQuery, surveyQuery } from './survey.js';
import { TrueCounts } from './true-counts.js';
import { readWorkload } from './workload.js';

async function withArena<Value>(
  settings: Settings,
  { folder = '.', onProgress }: ExperimentOptions,
  work: (arena: Arena) => Promise<Value>,
): Promise<Value> {
  const { threads, sampleRows, timeoutMs, trueCounts } = settings;
  const workload = readWorkload(settings, folder);
  const db = await Database.open({ threads, sampleRows, learning: false });
  try {
    onProgress?.('loading the data', 0);
    await naming('data', () => loadData(db, settings.data, folder));
    const { catalog } = db;
    // A mistake in the last query should not wait for the counts of all the others.
    for (const { name, sql } of workload) await naming(`query ${name}`, () => optimize(sql, { catalog }));
    const truth = new TrueCounts(db, timeoutMs, trueCounts && resolve(folder, trueCounts));
    const queries: SurveyedQuery[] = [];
    for (const query of workload) {
      onProgress?.('counting sub-plans', queries.length / workload.length);
      queries.push(await naming(`query ${query.name}`, () => surveyQuery(query, catalog, truth)));
    }
    return await work(new Arena(db, settings, truth, queries));
  } finally {
    await db.close();
  }
}

export function conductExport(config: ExperimentConfig, target: string, options: ExperimentOptions): Promise<void> {
  return withArena(checked(CONFIG, config, 'the config'), options, (arena) => exportTo(target, arena));
}

export function conductExperiment(config: ExperimentConfig, options: ExperimentOptions): Promise<ExperimentReport> {
  const settings = checked(CONFIG, config, 'the config');
  const { title, seed, runs, sampledPlans, timeoutMs, threads } = settings;
  const contenders = readContenders(settings, options.folder ?? '.');
  return withArena(settings, options, async (arena) => {
    const reports: ContenderReport[] = [];
    for (const contender of contenders) {
      options.onProgress?.(`trying ${contender.name}`, reports.length / contenders.length);
      reports.push(await naming(`contender ${contender.name}`, () => evaluate(arena, contender)));
    }
    return {
      version: 1,
      title,
      settings: { seed, runs, sampledPlans, timeoutMs, threads, sampleRows: arena.db.settings.sampleRows },
      machine: describeMachine(),
      trainingQueries: arena.training.length,
      testQueries: arena.test.map(({ name, sql }) => ({ name, sql })),
      uncountedSubPlans: distinctQuestions(arena.queries).filter(({ id }) => arena.truth.rowsOf(id) === undefined)
        .length,
      contenders: reports,
    };
  });
}
