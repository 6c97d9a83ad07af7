import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFunctions } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { afterAll, expect, test } from 'vitest';
import { ROOT } from '../tools/build/workspace.js';
import { withCurrentReference } from '../tools/docs/function-reference.js';

const db = await Database.open({ threads: 1 });
afterAll(() => db.close());

test('docs/functions.md is current; tools/docs/update-functions.js rewrites it', async () => {
  const path = join(ROOT, 'docs', 'functions.md');
  const page = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  expect(page).toBe(await withCurrentReference(page, path));
});

const ROWS = 'FROM (VALUES (1), (2), (2), (4)) AS t(x)';
const CLAUSES = { scalar: '', aggregate: ROWS, window: `${ROWS} ORDER BY x, row_number() OVER (ORDER BY x)` };

test.each(listFunctions())('$example gives $result', async ({ kind, example, result }) => {
  const rows = (await db.query(`SELECT ${example} ${CLAUSES[kind]}`)).toText();
  expect(rows.map(([value]) => value ?? 'NULL').join(', ')).toBe(result);
});
