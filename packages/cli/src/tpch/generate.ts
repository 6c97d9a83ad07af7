import { type FileFormat, writeTables } from '@planisphere/tpch';
import { lastMomentSignal } from '../terminal/interrupt.js';
import { countOf, formatCount, formatDuration } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { LOADING, noteRounding } from './load.js';

export interface GenerateFlags {
  readonly sf: number;
  readonly format: FileFormat;
  readonly out: string;
  readonly threads?: number;
}

export async function generate({ sf: scaleFactor, format, out: folder, threads }: GenerateFlags): Promise<void> {
  noteRounding(scaleFactor);
  const start = performance.now();
  const signal = lastMomentSignal();
  const files = await withProgress(
    (progress) =>
      writeTables({
        scaleFactor,
        format,
        folder,
        threads,
        signal,
        onProgress: (share) => progress.show(LOADING, share),
      }),
    signal,
  );
  const width = Math.max(...files.map(({ rows }) => formatCount(rows).length));
  for (const { path, rows } of files) console.log(`${formatCount(rows).padStart(width)} rows  ${path}`);
  const allBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  console.log(`Wrote ${countOf(allBytes, 'byte')} in ${formatDuration(performance.now() - start)}.`);
}
