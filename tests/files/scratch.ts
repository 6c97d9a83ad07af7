import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { Database, type DatabaseOptions } from '@planisphere/database';
import type { FileProfile } from '@planisphere/runtime';
import { onTestFinished } from 'vitest';

/** A folder with these files, which goes when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-')).replaceAll(sep, '/');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function open(options: DatabaseOptions = {}): Promise<Database> {
  const db = await Database.open({ threads: 2, ...options });
  onTestFinished(() => db.close());
  return db;
}

/** Another system writes the files that these tests read. */
export async function writeWithDuckDB(script: string): Promise<void> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  await connection.run(script);
  connection.closeSync();
  instance.closeSync();
}

export async function rowsOf(db: Database, sql: string): Promise<unknown[][]> {
  return (await db.query(sql)).rows();
}

/** A query's rows, and what its scan of the largest external table read. */
export async function scanned(db: Database, sql: string): Promise<{ rows: unknown[][] } & FileProfile> {
  const result = await db.query(sql, [], { profile: true });
  const scans = [...(result.profile?.nodes.values() ?? [])].flatMap(({ files }) => files ?? []);
  const size = ({ bytesRead, bytesSkipped }: FileProfile): number => bytesRead + bytesSkipped;
  return { rows: result.rows(), ...scans.sort((a, b) => size(b) - size(a))[0] };
}

/** Two years of sales by month, and the calendar that they join. */
export const STAR = {
  write: (folder: string): Promise<void> =>
    writeWithDuckDB(`
      COPY (SELECT 2023 + i % 24 // 12 AS year, 1 + i % 12 AS month, i AS amount FROM range(24000) t(i))
        TO '${folder}/sales' (FORMAT parquet, PARTITION_BY (year, month));
      COPY (SELECT 2023 + i // 12 AS year, 1 + i % 12 AS month, CASE WHEN i IN (11, 12, 20) THEN 'sale' ELSE 'plain' END AS season
        FROM range(24) t(i)) TO '${folder}/calendar.parquet'`),
  query: (root: string): string => `
    SELECT year, month, count(*) FROM '${root}/sales' JOIN '${root}/calendar.parquet' USING (year, month)
    WHERE season = 'sale' AND amount >= 0 AND amount % 1 = 0 GROUP BY 1, 2 ORDER BY 1, 2`,
  expected: {
    rows: [
      [2023, 12, 1000],
      [2024, 1, 1000],
      [2024, 9, 1000],
    ],
    filesRead: 3,
    filesSkipped: 21,
  },
};
