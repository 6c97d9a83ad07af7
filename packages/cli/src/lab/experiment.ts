import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type ExperimentConfig,
  experimentCsv,
  experimentPage,
  type ExperimentReport,
  experimentScope,
  exportExperiment,
  readConfig,
  runExperiment,
  SHIPPED_EXPERIMENTS,
  summaryTables,
} from '@planisphere/lab';
import { display } from '../sql/formats/table.js';
import { withProgress } from '../terminal/progress.js';
import { alignedText } from './table-text.js';

export interface ExperimentFlags {
  readonly out?: string;
  readonly export?: string;
  readonly data?: string;
  readonly seed?: number;
}

async function findConfig(
  name: string,
  { data }: ExperimentFlags,
): Promise<{ config: ExperimentConfig; folder?: string }> {
  const config = SHIPPED_EXPERIMENTS.get(name);
  if (config?.data.schemaFile && data === undefined)
    throw new Error(`${name} reads your own download; name its folder with --data`);
  if (config) return { config };
  if (existsSync(name)) return readConfig(name);
  throw new Error(`${name} is neither a file nor one of ${[...SHIPPED_EXPERIMENTS.keys()].join(', ')}`);
}

async function writeReport(report: ExperimentReport, folder: string): Promise<void> {
  await writeFile(join(folder, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await writeFile(join(folder, 'queries.csv'), experimentCsv(report));
  await writeFile(join(folder, 'report.html'), await experimentPage(report));
}

export async function experiment(name: string, flags: ExperimentFlags): Promise<void> {
  const found = await findConfig(name, flags);
  const config = { ...found.config, seed: flags.seed ?? found.config.seed };
  const { out, export: exported, data: folder = found.folder } = flags;
  // A folder that cannot be made should fail before the run, not after it.
  if (out !== undefined) await mkdir(out, { recursive: true });
  const report = await withProgress<ExperimentReport | void>((progress) => {
    const options = { folder, onProgress: (stage: string, share: number) => progress.show(display(stage), share) };
    return exported === undefined ? runExperiment(config, options) : exportExperiment(config, exported, options);
  });
  if (!report) return console.log(`Wrote sub-plans.jsonl and plans.jsonl to ${exported}.`);
  console.log(
    [`${display(report.title)}\n${experimentScope(report)}`, ...summaryTables(report).map(alignedText)].join('\n\n'),
  );
  if (out !== undefined) await writeReport(report, out);
  console.log(out === undefined ? '\nAdd --out FOLDER for plots, JSON and CSV.' : `\nSee ${join(out, 'report.html')}.`);
}
