import type { Job } from '@planisphere/database';

/** What every way of generating the tables takes. */
export interface GenerationOptions {
  /** Above 0 and at most 1,000. Scale factor 1 is about a gigabyte of text. */
  readonly scaleFactor: number;
  readonly signal?: AbortSignal;
  /** Called with the share of the work that is done, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
}

export function generatorJob(name: 'loadChunk' | 'writeChunk'): Job {
  return { module: new URL('./tpch.worker.js', import.meta.url), export: name };
}

/** Reports that nothing is done yet, and returns the function to call after each task. */
export function trackProgress(taskCount: number, { onProgress }: Pick<GenerationOptions, 'onProgress'>): () => void {
  let done = 0;
  onProgress?.(0);
  return () => onProgress?.(++done / taskCount);
}

export function describeBytes(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}
