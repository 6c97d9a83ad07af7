import type { JobRunner } from '../jobs/job-runner.js';
import { type Chunk, planChunks, settleChunks, textBytesOf } from './chunks.js';
import { type Conventions, type Evidence, mergeEvidence, NO_EVIDENCE } from './evidence.js';
import { FaultError } from './fault.js';
import type { TextSource } from './scan-chunk.js';
import { type ChunkSurvey, surveyChunk } from './survey-chunk.js';
import type { TextWindow } from './text-window.js';

const SPLIT_ROWS = 65_536;

export interface FileSurvey {
  /** Those that have rows. */
  readonly chunks: readonly ChunkSurvey[];
  readonly evidence: ReadonlyMap<string, Evidence>;
}

/** Goes through the whole file on the workers, so that its types and row counts are known before any row is read. */
export async function surveyFile(
  source: TextSource,
  head: TextWindow,
  dataStart: number,
  conventions: Conventions,
  jobs: JobRunner,
): Promise<FileSurvey> {
  const { file } = source;
  const chunks = planChunks(file, head, dataStart, SPLIT_ROWS);
  const run = (some: readonly Chunk[]): Promise<ChunkSurvey[]> => {
    const tasks = some.map((chunk) => ({ source, chunk, conventions }));
    return jobs.run(surveyChunk, tasks, textBytesOf(file, head));
  };
  const surveys = await settleChunks(chunks, await run(chunks), async (chunk) => (await run([chunk]))[0]);
  const evidence = new Map<string, Evidence>();
  for (const { fault, evidence: found } of surveys) {
    if (fault) throw new FaultError(fault);
    found.forEach((more, key) => evidence.set(key, mergeEvidence(evidence.get(key) ?? NO_EVIDENCE, more)));
  }
  return { chunks: surveys.filter(({ rowCount }) => rowCount > 0), evidence };
}
