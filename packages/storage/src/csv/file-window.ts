import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { malformed } from './fault.js';

export const [LF, CR] = [10, 13];

/** Lets words be read at the last bytes. */
const PADDING = 8;
const COUNTING_BYTES = 2 ** 22;

export interface SourceFile {
  /** As the statement spells it. */
  readonly name: string;
  readonly path: string;
  readonly size: number;
}

/** Some of a file's bytes. A line feed that is not in the file follows them, so a scan needs no other bound. */
export interface FileWindow {
  readonly bytes: Buffer;
  /** Where in the file it starts. */
  readonly offset: number;
  readonly length: number;
  readonly endsFile: boolean;
}

function reading<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.replace(/^E[A-Z]+: ([^,]*),.*/s, '$1') : String(cause);
    throw new PlanisphereError('BAD_FILE', `cannot read ${name}: ${reason}`, { cause });
  }
}

export function findFile(name: string): SourceFile {
  return reading(name, () => {
    const stats = statSync(name);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    return { name, path: resolve(name), size: stats.size };
  });
}

export function readWindow(file: SourceFile, offset: number, wanted: number): FileWindow {
  const length = Math.min(wanted, file.size - offset);
  const bytes = Buffer.allocUnsafeSlow(length + PADDING).fill(LF, length);
  reading(file.name, () => {
    const descriptor = openSync(file.path, 'r');
    try {
      if (readSync(descriptor, bytes, 0, length, offset) < length) throw new Error('it changed while it was read');
    } finally {
      closeSync(descriptor);
    }
  });
  return { bytes, offset, length, endsFile: offset + length === file.size };
}

/** The position after the first line break at or after `at`, or the window's length. */
export function nextLine({ bytes, length }: FileWindow, at: number): number {
  let end = at;
  while (bytes[end] !== LF && bytes[end] !== CR) end++;
  return Math.min(length, bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1);
}

export function checkUtf8(window: FileWindow, start: number, end: number): void {
  const { bytes, offset } = window;
  if (isUtf8(bytes.subarray(start, end))) return;
  let line = start;
  while (isUtf8(bytes.subarray(line, nextLine(window, line)))) line = nextLine(window, line);
  throw malformed('the text is not valid UTF-8; save the file in that encoding', offset + line);
}

/** The line that holds a byte, counted from 1. */
export async function lineAt(file: SourceFile, offset: number): Promise<number> {
  let line = 1;
  for (let start = 0; start < offset; start += COUNTING_BYTES) {
    const end = Math.min(COUNTING_BYTES, offset - start);
    const { bytes, length } = readWindow(file, start, end + 1);
    for (let at = 0; at < end; at++) {
      if (bytes[at] === LF || (bytes[at] === CR && (at + 1 === length || bytes[at + 1] !== LF))) line++;
    }
    await new Promise(setImmediate);
  }
  return line;
}
