import { type FileFormat, type RefreshFile, type WriteOptions, writeRefreshSets, writeTables } from '@planisphere/tpch';
import { lastMomentSignal } from '../terminal/interrupt.js';
import { countOf, formatCount, formatDuration } from '../terminal/output.js';
import { type Progress, withProgress } from '../terminal/progress.js';
import { LOADING, noteRounding } from './load.js';

export interface GenerateFlags {
  readonly sf: number;
  readonly format: FileFormat;
  readonly out: string;
  readonly threads?: number;
  readonly refresh?: number;
}

async function writeFiles(flags: GenerateFlags, progress: Progress, signal: AbortSignal): Promise<RefreshFile[]> {
  const { sf: scaleFactor, format, out: folder, threads, refresh = 0 } = flags;
  const options = (label: string): WriteOptions => ({
    scaleFactor,
    folder,
    signal,
    onProgress: (share) => progress.show(label, share),
  });
  const sets = Array.from({ length: refresh }, (_, index) => index + 1);
  const refreshSets = await writeRefreshSets({
    ...options('generating the refresh sets'),
    sets,
    format: format === 'tbl' ? 'tbl' : 'csv',
  });
  const tables = await writeTables({ ...options(LOADING), format, threads });
  return [...tables, ...refreshSets.flatMap((set) => Object.values(set))];
}

export async function generate(flags: GenerateFlags): Promise<void> {
  noteRounding(flags.sf);
  const start = performance.now();
  const signal = lastMomentSignal();
  const files = await withProgress((progress) => writeFiles(flags, progress, signal), signal);
  const width = Math.max(...files.map(({ rows }) => formatCount(rows).length));
  for (const { path, rows } of files) console.log(`${formatCount(rows).padStart(width)} rows  ${path}`);
  const allBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  console.log(`Wrote ${countOf(allBytes, 'byte')} in ${formatDuration(performance.now() - start)}.`);
}
