import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importProblem } from '../tools/build/import-rule.js';
import { ROOT } from '../tools/build/workspace.js';

test.each([
  ['packages/runtime/src/a.ts', '@planisphere/cascades'],
  ['packages/runtime/src/a/b.ts', '../c.js'],
  ['packages/runtime/src/a.ts', 'node:worker_threads'],
  ['packages/cascades/src/binder/a.ts', '@planisphere/sql-parser'],
  ['packages/cascades/src/a.test.ts', 'node:fs'],
  ['tests/a.test.ts', '@planisphere/storage'],
])('%s may import %s', (file, specifier) => {
  expect(importProblem(join(ROOT, file), specifier)).toBeUndefined();
});

test.each([
  ['packages/cascades/src/a.ts', '@planisphere/runtime', 'cascades may not import runtime'],
  ['packages/tpch/src/a.ts', '@planisphere/storage', 'tpch may not import storage'],
  ['packages/cascades/src/memo/a.ts', '@planisphere/sql-parser', 'Only the binder'],
  ['packages/runtime/src/a.ts', '@planisphere/cascades/src/errors.js', 'index.ts'],
  ['packages/runtime/src/a.ts', '../../cascades/src/index.js', 'border'],
  ['tests/a.test.ts', '../packages/runtime/src/a.js', 'border'],
  ['packages/sql-parser/src/a.ts', 'fs', 'browsers'],
])('%s may not import %s', (file, specifier, reason) => {
  expect(importProblem(join(ROOT, file), specifier)).toContain(reason);
});
