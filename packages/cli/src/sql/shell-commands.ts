import { readScript, runScript } from './script.js';
import type { Session } from './session.js';

export const QUIT = /^(\\q|quit|exit);?$/i;

const HELP = `End a statement with a semicolon to run it. Ctrl-C cancels it, and Ctrl-D leaves.

  \\d [table]              list the tables, or describe one
  \\i file                 run the statements in a file
  \\format table|csv|json  choose how rows are printed
  \\rows n|all             choose how many rows a table shows
  \\timing                 turn times off or on
  \\q                      leave`;

export function isShellCommand(line: string): boolean {
  return /^(\\|help;?$)/i.test(line);
}

export async function runShellCommand(session: Session, line: string, signal: AbortSignal): Promise<void> {
  const { settings } = session;
  const [name] = line.split(/[\s;]/, 1);
  const argument = line.slice(name.length).replace(/;$/, '').trim();
  switch (name.toLowerCase()) {
    case 'help':
    case '\\?':
      return session.tell(HELP);
    case '\\d':
    case '\\dt':
      return session.execute(argument === '' ? 'SHOW TABLES' : `DESCRIBE ${argument}`, signal);
    case '\\i':
      if (argument === '' || argument === '-') throw new Error('\\i takes the path of a file');
      return runScript(session, await readScript({ kind: 'file', path: argument }), signal);
    case '\\format':
      if (argument !== 'table' && argument !== 'csv' && argument !== 'json')
        throw new Error('\\format takes table, csv or json');
      settings.format = argument;
      return;
    case '\\rows':
      if (!/^(\d+|all)$/.test(argument)) throw new Error('\\rows takes a number, or all');
      settings.maxRows = argument === 'all' ? Infinity : Number(argument);
      return;
    case '\\timing':
      settings.timing = !settings.timing;
      return session.tell(`Timing is ${settings.timing ? 'on' : 'off'}.`);
    default:
      throw new Error(`There is no command ${name}; \\? lists them`);
  }
}
