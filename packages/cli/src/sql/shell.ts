import { isComplete } from '@planisphere/sql-parser';
import { describeError } from '../terminal/output.js';
import { HistoryFile, historyPath } from './history.js';
import { LineEditor } from './line-editor.js';
import { runScript } from './script.js';
import type { Session } from './session.js';
import { isShellCommand, QUIT, runShellCommand } from './shell-commands.js';

const PROMPT = 'sql> ';
const CONTINUATION = '...> ';
const ROWS_SHOWN = 100;

/** Reads and runs statements until the user leaves. An error or Ctrl-C ends only the statement. */
export async function runShell(session: Session, editor: LineEditor): Promise<void> {
  Object.assign(session.settings, { timing: true, maxRows: ROWS_SHOWN });
  session.tell('End statements with a semicolon. \\? gives help, and \\q leaves.');
  let lines: string[] = [];
  let running: AbortController | undefined;

  editor.onInterrupt = () => {
    lines = [];
    if (running) running.abort();
    else editor.startAfresh(PROMPT);
  };

  async function perform(typed: readonly string[], work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    editor.remember(typed);
    running = new AbortController();
    try {
      await work(running.signal);
    } catch (error) {
      session.tell(running.signal.aborted ? 'Cancelled.' : describeError(error));
    }
    running = undefined;
  }

  for (let line; (line = await editor.read(lines.length > 0 ? CONTINUATION : PROMPT)) !== undefined;) {
    const command = line.trim();
    if (lines.length === 0 ? QUIT.test(command) : command === '\\q') break;
    if (lines.length === 0 && isShellCommand(command)) {
      await perform([command], (signal) => runShellCommand(session, command, signal));
      continue;
    }
    if (lines.length === 0 && /^(--|$)/.test(command)) continue;
    lines.push(line);
    const text = line.includes(';') ? lines.join('\n') : '';
    if (isComplete(text)) await perform(lines.splice(0), (signal) => runScript(session, { text }, signal));
  }
  editor.close();
}

export async function runShellOnTerminal(session: Session): Promise<void> {
  const screen = process.stdout.isTTY ? process.stdout : process.stderr;
  const editor = new LineEditor(
    process.stdin,
    screen,
    new HistoryFile(historyPath(), (message) => session.tell(message)),
  );
  process.on('SIGINT', () => editor.interrupt());
  await runShell(session, editor);
}
