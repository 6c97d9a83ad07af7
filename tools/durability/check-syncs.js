// Shows, from a trace of system calls, that a commit is on disk before it is acknowledged. A kill cannot show that.
// After `npm run build`, on Linux with strace: node tools/durability/check-syncs.js
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const STATEMENTS = [
  'CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)',
  'INSERT INTO t VALUES (0, 0)',
  'INSERT INTO t SELECT n, n FROM generate_series(1, 200000) AS n',
  'UPDATE t SET n = 0 WHERE id = 7',
  'UPDATE t SET n = n + 1',
  'BEGIN; DELETE FROM t WHERE id = 8; DELETE FROM t WHERE id % 4 > 0; COMMIT',
];
const CALLS = '/^(openat|close|mkdir(at)?|rename(at2?)?|p?write(64|v)?|f(data)?sync)$';

async function commitEach(path) {
  const { Database } = await import('planisphere');
  const db = await Database.open({ path });
  for (const sql of STATEMENTS) {
    await db.query(sql);
    writeSync(1, 'acknowledged\n');
  }
  await db.close();
}

/** Follows what has been written beneath a folder and is not yet on disk. */
class Disk {
  unsynced = new Set();
  /** Descriptors whose writes return only once they are on disk. */
  synchronous = new Set();
  counts = { cells: 0, catalog: 0, early: 0 };

  constructor(folder) {
    this.folder = folder;
  }

  follow(line) {
    const [, call, descriptor, file] = /^\d+ +(\w+)\((?:(\d+)<(.*?)>)?/.exec(line) ?? [];
    const [from, to = from] = Array.from(line.matchAll(/"(.*?)"/g), ([, path]) => path);
    if (call === 'openat' && /O_D?SYNC/.test(line)) this.synchronous.add(/= (\d+)/.exec(line)[1]);
    else if (call === 'close') this.synchronous.delete(descriptor);
    else if (/^(mkdir|rename)/.test(call) && to.startsWith(this.folder)) this.name(from, to);
    else if (!file?.startsWith(this.folder)) return;
    else if (call.endsWith('sync')) this.sync(file);
    else if (!this.synchronous.has(descriptor)) this.unsynced.add(file);
    // LMDB commits by writing a page that points to the others, so all else must be on disk by then.
    else this.counts[this.unsynced.size === 0 ? 'catalog' : 'early']++;
  }

  name(from, to) {
    if (this.unsynced.delete(from)) this.unsynced.add(to);
    this.unsynced.add(dirname(to));
  }

  sync(file) {
    this.unsynced.delete(file);
    if (file.endsWith('.arrow')) this.counts.cells++;
  }
}

function check(folder) {
  const trace = join(folder, 'trace');
  const command = [process.execPath, process.argv[1], join(folder, 'db')];
  const { error, status } = spawnSync('strace', ['-f', '-y', '-z', '-e', `trace=${CALLS}`, '-o', trace, ...command], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (status !== 0) throw error ?? new Error('the traced process failed');
  const [disk, waiting] = [new Disk(folder), [...STATEMENTS]];
  let holds = true;
  for (const line of readFileSync(trace, 'utf8').split('\n')) {
    disk.follow(line);
    if (!/write\(1<.*"acknowledged/.test(line)) continue;
    const { cells, catalog, early } = disk.counts;
    const isSafe = catalog > 0 && early === 0 && disk.unsynced.size === 0;
    console.log(
      isSafe ? 'synced  ' : 'UNSYNCED',
      `${cells} cells, then the catalog:`,
      waiting.shift(),
      ...disk.unsynced,
    );
    disk.counts = { cells: 0, catalog: 0, early: 0 };
    holds &&= isSafe;
  }
  return holds && waiting.length === 0;
}

if (process.argv[2]) await commitEach(process.argv[2]);
else {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'planisphere-syncs-')));
  try {
    process.exitCode = check(folder) ? 0 : 1;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
