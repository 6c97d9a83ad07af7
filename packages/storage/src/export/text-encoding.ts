import { gzipSync } from 'node:zlib';
import type { Encoding } from './encoding.js';
import { type FieldStyle, spellLines } from './spell-lines.js';

/** What a file has before its first part, between parts, and after the last. */
export interface Surroundings {
  readonly head: Uint8Array;
  /** When it is not empty, it also stands for the end of each part's last line. */
  readonly between: string;
  readonly tail: string;
}

/** Each piece is a gzip member of its own, so that threads can compress them. Readers take the members as one stream. */
export function textEncoding(
  fields: readonly FieldStyle[],
  { head, between, tail }: Surroundings,
  gzip: boolean,
): Encoding {
  const packed = (bytes: Uint8Array): Uint8Array => (gzip ? gzipSync(bytes) : bytes);
  const unlessEmpty = (bytes: Uint8Array): Uint8Array[] => (bytes.length > 0 ? [packed(bytes)] : []);
  return {
    encode: (batch) => {
      const lines = spellLines(batch, fields);
      return packed(lines.subarray(0, Math.max(0, lines.length - between.length)));
    },
    frame: () => {
      let parts = 0;
      return {
        add: (part) => [...unlessEmpty(parts++ === 0 ? head : Buffer.from(between)), part],
        end: () => unlessEmpty(Buffer.from(tail)),
      };
    },
  };
}
