import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { Database } from '@planisphere/database';
import { afterAll, expect, test, vi } from 'vitest';
import { historyEntries, HistoryFile } from './history.js';
import { LineEditor } from './line-editor.js';
import { Session } from './session.js';
import { runShell } from './shell.js';

const [CTRL_C, CTRL_D, UP] = ['\x03', '\x04', '\x1b[A'];

const db = await Database.open({ threads: 1 });
const scratch = mkdtempSync(join(tmpdir(), 'planisphere-test-'));
vi.stubEnv('TERM', 'xterm');

afterAll(async () => {
  await db.close();
  rmSync(scratch, { recursive: true });
});

function startShell(historyPath = '') {
  const [keyboard, output] = [new PassThrough(), new PassThrough()];
  const screen = Object.assign(new PassThrough().resume(), { isTTY: true });
  let printed = '';
  output.on('data', (text) => (printed += text));
  const session = new Session(db, output, output, { format: 'csv' });
  const ended = runShell(
    session,
    new LineEditor(keyboard, screen, new HistoryFile(historyPath, (message) => session.tell(message))),
  );
  return {
    type: (keys) => keyboard.write(keys),
    sees: (text) => vi.waitFor(() => expect(printed).toContain(text), { timeout: 30_000 }),
    async leave() {
      keyboard.write(CTRL_D);
      await ended;
      return printed;
    },
  };
}

test('runs a statement at its semicolon, times it, and goes on after an error', async () => {
  const shell = startShell();
  shell.type("SELECT nope;\rSELECT ';'\r  AS x;\r\\timing\r\\format json\rSELECT 2 AS y;\r\\nonsense\r");
  expect(await shell.leave()).toMatch(
    /error: .*nope[^]*\nx\n;\nTime: .*\nTiming is off.\n\[{"y":2}]\nerror: There is no command/,
  );
});

test('Ctrl-C drops a half-typed statement', async () => {
  const shell = startShell();
  shell.type('SELECT 1 AS x; \r');
  await shell.sees('Time');
  for (const keys of ['SELECT (\r', `1 +\r2${CTRL_C}`, 'SELECT 5 AS y;\r']) await setImmediate(shell.type(keys));
  expect(await shell.leave()).toMatch(/y\n5\nTime: .*\n$/);
});

test('Ctrl-C cancels the running query and what was typed ahead, but not the shell', async () => {
  const shell = startShell();
  const endless =
    'SELECT count(*) FROM generate_series(1, 1000000) a (x), generate_series(1, 1000000) b (y) WHERE x + y = x::BIGINT * y';
  shell.type(`SELECT 'started';\r${endless};\rSELECT 'typed ahead';\r`);
  await shell.sees('Time');
  shell.type(CTRL_C);
  await shell.sees('Cancelled.');
  shell.type("SELECT 'alive' AS x;\r");
  expect(await shell.leave()).toMatch(/Cancelled.\nx\nalive\n/);
});

test('a later shell recalls a statement whole', async () => {
  const path = join(scratch, 'history');
  const first = startShell(path);
  first.type('SELECT 6\r* 7 AS x;\r');
  await first.leave();
  const second = startShell(path);
  second.type(`${UP}\r`);
  expect(await second.leave()).toContain('x\n42\n');
});

test('a history file that cannot be written is reported once', async () => {
  const shell = startShell(join(scratch, 'absent', 'history'));
  shell.type('SELECT 1;\rSELECT 2 AS x;\r');
  const printed = await shell.leave();
  expect([printed.match(/history is not saved/g).length, printed.includes('x\n2\n')]).toEqual([1, true]);
});

test.each([[['SELECT 1 -- one', '+ 2;']], [["SELECT 'a", " b';"]]])('history keeps the line break in %j', (lines) => {
  expect(historyEntries(lines)).toEqual(lines);
});
