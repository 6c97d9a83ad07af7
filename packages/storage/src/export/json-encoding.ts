import { isExactType } from '@planisphere/cascades';
import { jsonSpeller } from '../columns/json-text.js';
import type { Encoding, FileStyle } from './encoding.js';
import type { FieldStyle } from './spell-lines.js';
import type { TextBuffer } from './text-buffer.js';
import { textEncoding } from './text-encoding.js';

const [QUOTE, BACKSLASH, SPACE] = Buffer.from('"\\ ');
const LONGEST_ESCAPE = '\\u0000'.length;
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, byte) =>
  Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);

function writeString(target: TextBuffer, bytes: Uint8Array, start: number, end: number): void {
  target.reserve(LONGEST_ESCAPE * (end - start) + 2);
  const output = target.bytes;
  let to = target.length;
  output[to++] = QUOTE;
  for (let from = start; from < end; from++) {
    const byte = bytes[from];
    if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) output[to++] = byte;
    else for (const escaped of ESCAPES[byte]) output[to++] = escaped;
  }
  output[to++] = QUOTE;
  target.length = to;
}

function writeJson(target: TextBuffer, bytes: Uint8Array, start: number, end: number): void {
  target.reserve(end - start);
  for (let from = start; from < end; from++) target.byte(bytes[from]);
}

/** An object for each row, on a line of its own. */
export function jsonEncoding({ columns, isArray, gzip }: FileStyle<'json'>): Encoding {
  const lineEnd = isArray ? ',\n' : '\n';
  const fields = columns.map(({ name, type }, position): FieldStyle => ({
    type,
    prefix: `${position === 0 ? '{' : ','}${JSON.stringify(name)}:`,
    suffix: position + 1 < columns.length ? '' : `}${lineEnd}`,
    nullText: 'null',
    numberQuote: isExactType(type) ? '' : '"',
    writeText: ['text', 'opaque', 'unknown'].includes(type.kind) ? writeString : writeJson,
    spell: jsonSpeller(type),
  }));
  const [head, between, tail] = isArray ? ['[\n', lineEnd, '\n]\n'] : ['', '', ''];
  return textEncoding(fields, { head: Buffer.from(head), between, tail }, gzip);
}
