import { readdirSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { replay } from '@planisphere/distributed';
import { badFile, readJson, readJsonLines } from '../files/read-files.js';
import { logHeading, logSchema } from './log-schema.js';
import type { NamedLog } from './spans.js';

const schema = logHeading.pipe(logSchema);

/** Reads transition logs from `.json` files of one, `.jsonl` files of one a line, and folders of those. */
export function readLogs(paths: readonly string[]): NamedLog[] {
  const logs = [...new Set(paths.flatMap(filesAt))].flatMap(readFile);
  if (logs.length === 0) throw badFile(`there is no transition log in ${paths.join(', ')}`);
  return logs;
}

/** The lines of a `.jsonl` file that `readLogs` takes. */
export function* logLines(logs: readonly NamedLog[]): Generator<string> {
  for (const { name, log } of logs) yield `${JSON.stringify({ name, ...log })}\n`;
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => /^[^.].*\.jsonl?$/i.test(name))
    .map((name) => join(path, name));
}

function readFile(path: string): NamedLog[] {
  const extension = extname(path);
  const stored = extension.toLowerCase() === '.jsonl' ? readJsonLines(path, schema) : [readJson(path, schema)];
  return stored.map(({ name, transitions, ...history }, index) => {
    const suffix = stored.length > 1 ? `, log ${index + 1}` : '';
    const { log } = replay({ ...history, transitions: [] });
    const longer = transitions.length > log.transitions.length ? transitions : log.transitions;
    const position = longer.findIndex((_, at) => !isDeepStrictEqual(transitions[at], log.transitions[at]));
    if (position >= 0) throw badFile(`${path}${suffix}: transitions[${position}] is not what its events replay to`);
    return { name: name ?? basename(path, extension) + suffix, log };
  });
}
