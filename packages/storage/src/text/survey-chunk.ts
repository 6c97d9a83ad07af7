import type { JobContext } from '@planisphere/runtime';
import type { Chunk, ChunkOutcome } from './chunks.js';
import { type Conventions, type Evidence, isText, NO_EVIDENCE, observe } from './evidence.js';
import { FaultError } from './fault.js';
import { firstRecordOf, scanChunk, type ScannedBatch, type TextSource } from './scan-chunk.js';

export interface SurveyTask {
  readonly source: TextSource;
  readonly chunk: Chunk;
  readonly conventions: Conventions;
}

export interface ChunkSurvey extends ChunkOutcome {
  readonly rowCount: number;
  /** By the key of each field, in the order in which they were met. */
  readonly evidence: ReadonlyMap<string, Evidence>;
}

export function observeBatch(
  evidence: Map<string, Evidence>,
  { scanner, rowCount }: Omit<ScannedBatch, 'next'>,
  conventions: Conventions,
): void {
  scanner.keys.forEach((key, field) => {
    const before = evidence.get(key) ?? NO_EVIDENCE;
    if (!isText(before)) evidence.set(key, observe(before, scanner.field(field, rowCount, false), conventions));
  });
}

/** Checks a chunk's syntax, counts its rows, and sees what its values could be. */
export async function surveyChunk(
  { source, chunk, conventions }: SurveyTask,
  context: JobContext,
): Promise<ChunkSurvey> {
  const start = await firstRecordOf(source, chunk);
  const survey = { start, next: start, rowCount: 0, evidence: new Map<string, Evidence>() };
  try {
    for await (const batch of scanChunk(source, { ...chunk, start })) {
      context.checkCancelled();
      observeBatch(survey.evidence, batch, conventions);
      survey.rowCount += batch.rowCount;
      survey.next = batch.next;
    }
    return survey;
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    return { ...survey, fault: error.fault };
  }
}
