import { execFileSync } from 'node:child_process';

/** Runs the npm that started this script. Going through Node needs no shell, which `npm.cmd` would on Windows. */
export function npm(args, options) {
  const script = process.env.npm_execpath;
  if (script === undefined) throw new Error('Start this script with `npm run`.');
  return execFileSync(process.execPath, [script, ...args], { encoding: 'utf8', ...options });
}
