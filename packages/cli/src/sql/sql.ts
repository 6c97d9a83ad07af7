import type { DatabaseFlags } from '../flags.js';
import { withDatabase } from '../open-database.js';
import { cancellingOnInterrupt } from '../terminal/interrupt.js';
import { readScript, runScript, type ScriptSource, STANDARD_INPUT } from './script.js';
import { type OutputSettings, Session } from './session.js';

export interface SqlFlags extends DatabaseFlags, OutputSettings {
  readonly tpch?: number;
}

export async function runSql(sources: readonly ScriptSource[], flags: SqlFlags): Promise<void> {
  // Read first, so that a mistyped path is reported before any work is done.
  const scripts = await Promise.all(
    (sources.length > 0 || process.stdin.isTTY ? sources : [STANDARD_INPUT]).map(readScript),
  );
  await withDatabase(flags, async (db) => {
    if (flags.tpch !== undefined) await (await import('../tpch/load.js')).loadWithProgress(db, flags.tpch);
    const session = new Session(db, process.stdout, process.stderr, flags);
    await cancellingOnInterrupt(async (signal) => {
      for (const script of scripts) await runScript(session, script, signal);
    });
    if (scripts.length === 0) await (await import('./shell.js')).runShellOnTerminal(session);
  });
}
