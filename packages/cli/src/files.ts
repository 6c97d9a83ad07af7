import { readFileSync } from 'node:fs';
import { messageOf } from './terminal/output.js';

/** How messages name a path, of which `-` stands for standard input. */
export function nameOfPath(path: string): string {
  return path === '-' ? 'standard input' : path;
}

async function readAs<Value>(path: string, parse: (text: string) => Value): Promise<Value> {
  try {
    const bytes = path === '-' ? Buffer.concat(await process.stdin.toArray()) : readFileSync(path);
    return parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new Error(`Cannot read ${nameOfPath(path)}: ${messageOf(cause).replace(/\s+/g, ' ')}`, { cause });
  }
}

export function readText(path: string): Promise<string> {
  return readAs(path, (text) => text);
}

/** The value is not checked here. Pass it only to a function that checks it. */
export function readJson<Value>(path: string): Promise<Value> {
  return readAs<Value>(path, JSON.parse);
}
