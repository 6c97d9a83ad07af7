import type { Database } from '@planisphere/database';
import { hasTables, loadTables, scaleOf } from '@planisphere/tpch';
import { withProgress } from '../terminal/progress.js';

export const LOADING = 'generating the tables';

export function noteRounding(scaleFactor: number): void {
  const { factor } = scaleOf(scaleFactor);
  if (factor !== scaleFactor) console.error(`note: TPC's rules round scale factor ${scaleFactor} down to ${factor}`);
}

/** A durable database may have the tables already. */
export async function loadWithProgress(db: Database, scaleFactor: number): Promise<void> {
  noteRounding(scaleFactor);
  if (await hasTables(db, scaleFactor)) return;
  await withProgress((progress) =>
    loadTables(db, { scaleFactor, onProgress: (share) => progress.show(LOADING, share) }),
  );
}
