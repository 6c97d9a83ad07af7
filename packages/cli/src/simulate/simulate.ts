import { writeFile } from 'node:fs/promises';
import type { Policy } from '@planisphere/distributed';
import {
  comparePolicies,
  logLines,
  readLogs,
  simulateScaling,
  type SimulationOptions,
  studyBottleneck,
  studyPage,
  studyScope,
  studyTable,
  timelinePage,
  timelineSummary,
} from '@planisphere/lab';
import { readJson } from '../files.js';
import { alignedText } from '../lab/table-text.js';
import { withProgress } from '../terminal/progress.js';

type SharedFlags = Pick<
  SimulationOptions,
  'workers' | 'slots' | 'partitions' | 'queries' | 'count' | 'clients' | 'joins' | 'seed'
>;

interface ScenarioFlags extends SharedFlags {
  readonly sf?: number;
  readonly policy?: Policy;
  readonly ageing?: number | false;
  readonly killEvery?: number;
  readonly faults?: number;
  readonly model?: string;
}

export interface SimulateFlags extends ScenarioFlags {
  readonly scaling?: boolean;
  readonly log?: string;
  readonly html?: string;
  readonly draw?: string[];
}

async function optionsOf({
  sf,
  policy,
  ageing,
  killEvery,
  faults,
  model,
  ...shared
}: ScenarioFlags): Promise<SimulationOptions> {
  return {
    ...shared,
    scaleFactor: sf,
    policies: policy && [policy],
    ageing: ageing === false ? Infinity : ageing && 1000 * ageing,
    killEveryMs: killEvery && 1000 * killEvery,
    faultRate: faults && faults / 100,
    model: model === undefined ? undefined : await readJson(model),
  };
}

async function save(path: string, content: string | Iterable<string>): Promise<void> {
  await writeFile(path, content);
  console.log(`Wrote ${path}`);
}

async function drawLogs(paths: readonly string[], html: string | undefined): Promise<void> {
  const logs = readLogs(paths);
  console.log(timelineSummary(logs));
  if (html === undefined) console.log('Add --html FILE for the timeline.');
  else await save(html, await timelinePage(logs));
}

export async function simulate({ scaling, log, html, draw, ...flags }: SimulateFlags): Promise<void> {
  if (draw) return drawLogs(draw, html);
  if (log !== undefined && !/\.jsonl$/i.test(log))
    throw new Error(`--log writes JSON lines, so ${log} must end in .jsonl`);
  const options = await optionsOf(flags);
  const study = await withProgress((progress) =>
    (scaling ? simulateScaling : comparePolicies)(options, (stage, share) => progress.show(stage, share)),
  );
  console.log([studyScope(study), alignedText(studyTable(study)), studyBottleneck(study)].join('\n\n'));
  if (log !== undefined) await save(log, logLines(study.logs));
  if (html !== undefined) await save(html, await studyPage(study));
}
