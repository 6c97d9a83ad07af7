import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '@planisphere/database';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ROOT } from '../tools/build/workspace.js';

const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file)),
);

function examples(page, language) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const fenced = new RegExp(`^ *\`\`\`${language}\\r?\\n([^]*?)^ *\`\`\``, 'gm');
  return [...text.matchAll(fenced)].map((match) => ({
    code: match[1],
    line: text.slice(0, match.index).split('\n').length,
  }));
}

// Examples run in a scratch folder inside the repository, where their imports resolve and their files do no harm.
let scratch;

beforeAll(() => {
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  scratch = mkdtempSync(join(ROOT, '.cache', 'examples-'));
  process.chdir(scratch);
  vi.spyOn(console, 'log').mockImplementation(() => {});
});

afterAll(() => {
  process.chdir(ROOT);
  rmSync(scratch, { recursive: true });
});

describe.each(PAGES.map((page, index) => ({ page, index })))('$page', ({ page, index }) => {
  test.each(examples(page, 'ts'))('the program at line $line runs', async ({ code, line }) => {
    const file = join(scratch, `page-${index}-line-${line}.ts`);
    writeFileSync(file, code);
    await expect(import(file)).resolves.toBeDefined();
  });

  const scripts = examples(page, 'sql');
  test.runIf(scripts.length > 0)('the SQL runs in order', async ({ onTestFinished }) => {
    const db = await Database.open();
    onTestFinished(() => db.close());
    for (const { code, line } of scripts) await expect(db.query(code), `line ${line}`).resolves.toBeDefined();
  });

  test('its links lead to files', () => {
    const prose = readFileSync(join(ROOT, page), 'utf8').replace(/```[^]*?```|`[^`\n]*`/g, '');
    const targets = [...prose.matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map((match) => match[1]);
    expect(targets.filter((target) => !existsSync(join(ROOT, page, '..', target)))).toEqual([]);
  });
});
