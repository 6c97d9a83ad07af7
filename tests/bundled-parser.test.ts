/** The build leaves out parts of Chevrotain, which the other tests, of the source, have. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as source from '@planisphere/sql-parser';
import { expect, test } from 'vitest';
import { bundle } from '../tools/build/bundle.js';
import { packageEntry, ROOT } from '../tools/build/workspace.js';
import { FILES, recordsOf } from './sql/records.js';

const FOLDER = join(ROOT, 'node_modules', '.cache', 'test-parser');

function outcomeOf({ parseScript }, sql) {
  try {
    return JSON.stringify(parseScript(sql));
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

test('the bundled parser gives the same trees and errors as the source', async () => {
  await bundle({ parser: packageEntry('sql-parser') }, FOLDER);
  const bundled = await import(pathToFileURL(join(FOLDER, 'parser.js')).href);
  for (const { sql } of FILES.flatMap(recordsOf)) {
    const [head, tail] = [sql.slice(0, sql.length / 2), sql.slice(sql.length / 2)];
    for (const text of [sql, head, `${head}) ${tail}`, `${sql} ${tail}`]) {
      expect(outcomeOf(bundled, text), text).toBe(outcomeOf(source, text));
    }
  }
});
