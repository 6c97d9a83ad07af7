import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const HISTORY_SIZE = 1000;
const HEADER = '-- planisphere history, version 1';

export function historyPath(): string {
  return process.env.PLANISPHERE_HISTORY ?? join(homedir(), '.planisphere_history');
}

/** A statement comes back as one line, unless a comment or a quote would give its line breaks a meaning. */
export function historyEntries(lines: readonly string[]): string[] {
  const joinable = lines.slice(0, -1).every((line) => !/--|['"$]/.test(line.replace(/'[^']*'|"[^"]*"/g, '')));
  const entries = joinable ? [lines.map((line) => line.trim()).join(' ')] : lines;
  return entries.filter((entry) => entry.trim() !== '');
}

/** What was typed in earlier shells, a line each. Shells append to the file, so several can share it. */
export class HistoryFile {
  /** An empty path turns it off. */
  constructor(
    private path: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** Newest first. */
  read(): string[] {
    const lines = this.attempt(() => (existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n') : [])) ?? [];
    return lines
      .filter((line) => line !== '' && line !== HEADER)
      .slice(-HISTORY_SIZE)
      .reverse();
  }

  append(entries: readonly string[]): void {
    const lines = existsSync(this.path) ? entries : [HEADER, ...entries];
    this.attempt(() => appendFileSync(this.path, lines.map((line) => `${line}\n`).join(''), { mode: 0o600 }));
  }

  /** A file that cannot be used is reported once, and the shell goes on without it. */
  private attempt<Value>(action: () => Value): Value | undefined {
    try {
      return this.path === '' ? undefined : action();
    } catch {
      this.warn(`note: cannot use ${this.path}, so history is not saved`);
      this.path = '';
      return undefined;
    }
  }
}
