import { comparatorFor, TEXT } from '@planisphere/cascades';
import type { TextEncoding } from '../cells/cell.js';
import type { TextData } from '../cells/column-data.js';
import { textFromStrings } from '../cells/text-data.js';
import { int32At } from '../memory/slabs.js';
import { readText } from './text.js';

const compareStrings = comparatorFor(TEXT);

/** Distinct strings in byte order, so that their codes compare as they do. It is never empty. */
export class Dictionary {
  private decoded: readonly string[] | undefined;
  private encoded: TextData | undefined;
  private codes: Map<string, number> | undefined;
  private readonly translations = new WeakMap<Dictionary, Int32Array>();

  /** `stored` is where a cell already holds the entries. */
  private constructor(
    readonly size: number,
    readonly stored?: TextEncoding,
  ) {}

  static of(strings: Iterable<string>): Dictionary {
    const entries = [...new Set(strings)].sort(compareStrings);
    if (entries.length === 0) entries.push('');
    const dictionary = new Dictionary(entries.length);
    dictionary.decoded = entries;
    return dictionary;
  }

  static ofCell(size: number, stored: TextEncoding): Dictionary {
    return new Dictionary(size, stored);
  }

  /** One of the given dictionaries, if it has the entries of all the others. */
  static union(dictionaries: readonly Dictionary[]): Dictionary {
    const distinct = [...new Set(dictionaries)];
    if (distinct.length === 1) return distinct[0];
    const entries = new Set<string>();
    for (const dictionary of distinct) for (const entry of dictionary.entries) entries.add(entry);
    return distinct.find(({ size }) => size === entries.size) ?? Dictionary.of(entries);
  }

  get entries(): readonly string[] {
    return (this.decoded ??= this.stored ? decode(this.stored, this.size) : []);
  }

  get utf8(): TextData {
    return (this.encoded ??= textFromStrings(this.entries));
  }

  /** -1 if it has no such entry. */
  codeOf(entry: string): number {
    this.codes ??= new Map(this.entries.map((text, code) => [text, code]));
    return this.codes.get(entry) ?? -1;
  }

  /** The target's code for each of this one's. */
  translationTo(target: Dictionary): Int32Array {
    const translation = this.translations.get(target) ?? Int32Array.from(this.entries, (text) => target.codeOf(text));
    this.translations.set(target, translation);
    return translation;
  }
}

function decode(stored: TextEncoding, size: number): string[] {
  const offsets = int32At(stored.offsets, size + 1);
  return Array.from({ length: size }, (_, code) =>
    readText(stored.bytes + offsets[code], offsets[code + 1] - offsets[code]),
  );
}
