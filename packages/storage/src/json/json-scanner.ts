import { MAX_COLUMNS } from '@planisphere/cascades';
import { malformed } from '../text/fault.js';
import { CUT_SHORT, type FieldSpans, type RecordScanner } from '../text/record-scanner.js';
import { type TextWindow, windowOf } from '../text/text-window.js';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  dropSpaces,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipBareValue,
  skipColon,
  skipKey,
  skipNested,
  skipPlainText,
  skipRestOfString,
  skipSpace,
  unexpected,
  WINDOW_ENDS,
} from './json-tokens.js';

/** How a value is written. A missing key is `ABSENT`, as is `null`. */
const [ABSENT, BARE, STRING, ESCAPED, NESTED] = [0, 1, 2, 3, 4];
const [LETTER_N] = Buffer.from('n');

export interface JsonSyntax {
  readonly kind: 'json';
  /** Whether the objects are the elements of one array. Otherwise only spaces and line breaks lie between them. */
  readonly inArray: boolean;
  /** The keys that are known to be fields, in order. Others follow as they are met. */
  readonly keys: readonly string[];
}

/** One key's value in each record of a batch. */
class Member {
  /** The key as a record last wrote it, quotes and all. */
  written: Uint8Array = Uint8Array.of(QUOTE, QUOTE);
  /** The member that last came after it, and is tried first. */
  follower: Member | undefined;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly kinds: Uint8Array;

  constructor(capacity: number) {
    this.starts = new Int32Array(capacity);
    this.ends = new Int32Array(capacity);
    this.kinds = new Uint8Array(capacity);
  }

  isAt(bytes: Uint8Array, at: number): boolean {
    const { written } = this;
    for (let i = 0; i < written.length; i++) if (bytes[at + i] !== written[i]) return false;
    return true;
  }
}

/** Finds the values of JSON objects by key, and checks their syntax. */
export class JsonScanner implements RecordScanner {
  at = 0;
  readonly keys: string[] = [];
  private window = windowOf([], 0, true);
  private readonly members = new Map<string, Member>();
  /** Stands before the first member of a record. */
  private readonly opening = new Member(0);

  constructor(
    private readonly syntax: JsonSyntax,
    private readonly capacity: number,
  ) {
    for (const key of syntax.keys) this.memberOf(key);
  }

  open(window: TextWindow): void {
    this.window = window;
    this.at = 0;
  }

  nextCandidate(at: number): number {
    const found = this.window.bytes.indexOf(OPEN_OBJECT, at);
    return found < 0 ? this.window.length : found;
  }

  scanUntil(until: number): number {
    for (const { kinds } of this.members.values()) kinds.fill(ABSENT);
    let rowCount = 0;
    try {
      for (; this.at < until && rowCount < this.capacity; rowCount++) {
        this.at = this.skipSeparator(this.scanObject(this.at, rowCount));
      }
      return rowCount;
    } catch (error) {
      if (error !== WINDOW_ENDS) throw error;
      return rowCount > 0 ? rowCount : CUT_SHORT;
    }
  }

  field(index: number, rowCount: number): FieldSpans {
    const { window } = this;
    const { bytes } = window;
    const { starts, ends, kinds } = this.memberOf(this.keys[index]);
    const nulls = new Uint8Array(rowCount);
    let hasStrings = false;
    for (let row = 0; row < rowCount; row++) {
      const kind = kinds[row];
      if (kind === BARE) continue;
      if (kind === ABSENT) {
        nulls[row] = 1;
        starts[row] = ends[row] = 0;
        continue;
      }
      hasStrings = true;
      if (kind === STRING) continue;
      const start = starts[row];
      if (kind === NESTED) ends[row] = dropSpaces(bytes, start, ends[row]);
      else ends[row] = start + bytes.write(JSON.parse(bytes.toString('utf8', start - 1, ends[row] + 1)), start);
      kinds[row] = STRING;
    }
    return { window, starts: starts.subarray(0, rowCount), ends: ends.subarray(0, rowCount), nulls, hasStrings };
  }

  private memberOf(key: string): Member {
    let member = this.members.get(key);
    if (!member) {
      if (this.keys.length === MAX_COLUMNS) {
        throw malformed(`the objects have more than ${MAX_COLUMNS} different keys`, this.window.offset + this.at);
      }
      member = new Member(this.capacity);
      this.members.set(key, member);
      this.keys.push(key);
    }
    return member;
  }

  private memberAt(at: number): Member {
    const written = this.window.bytes.subarray(at, skipKey(this.window, at));
    const member = this.memberOf(JSON.parse(written.toString()));
    member.written = new Uint8Array(written);
    return member;
  }

  private scanObject(from: number, row: number): number {
    const { window } = this;
    const { bytes } = window;
    if (bytes[from] !== OPEN_OBJECT) throw unexpected(window, from, 'an object, which makes a row');
    let at = skipSpace(window, from + 1);
    if (bytes[at] === CLOSE_OBJECT) return at + 1;
    for (let previous = this.opening; ; at = skipSpace(window, at + 1)) {
      const member: Member = previous.follower?.isAt(bytes, at)
        ? previous.follower
        : (previous.follower = this.memberAt(at));
      at = skipSpace(window, this.scanValue(skipColon(window, at + member.written.length), member, row));
      if (bytes[at] === CLOSE_OBJECT) return at + 1;
      if (bytes[at] !== COMMA) throw unexpected(window, at, 'a comma or a closing brace');
      previous = member;
    }
  }

  private scanValue(start: number, { starts, ends, kinds }: Member, row: number): number {
    const { window } = this;
    const { bytes } = window;
    const first = bytes[start];
    if (first === QUOTE) {
      const plainEnd = skipPlainText(bytes, start + 1);
      const end = bytes[plainEnd] === QUOTE ? plainEnd + 1 : skipRestOfString(window, plainEnd);
      starts[row] = start + 1;
      ends[row] = end - 1;
      kinds[row] = end - 1 === plainEnd ? STRING : ESCAPED;
      return end;
    }
    const isNested = first === OPEN_OBJECT || first === OPEN_ARRAY;
    const end = isNested ? skipNested(window, start) : skipBareValue(window, start);
    starts[row] = start;
    ends[row] = end;
    kinds[row] = isNested ? NESTED : first === LETTER_N ? ABSENT : BARE;
    return end;
  }

  /** From after an object to the next, or to the end of the file. */
  private skipSeparator(from: number): number {
    const { window } = this;
    const { bytes, length, endsFile } = window;
    const at = skipSpace(window, from);
    if (!this.syntax.inArray) {
      if (bytes[at] === OPEN_OBJECT || (at === length && endsFile)) return at;
      throw unexpected(window, at, 'an object, which makes a row');
    }
    const next = skipSpace(window, Math.min(length, at + 1));
    if (bytes[at] === COMMA) {
      if (bytes[next] === OPEN_OBJECT) return next;
      throw unexpected(window, next, 'an object, which makes a row');
    }
    if (bytes[at] !== CLOSE_ARRAY) throw unexpected(window, at, 'a comma or a closing bracket');
    if (next === length && endsFile) return next;
    throw unexpected(window, next, 'nothing after the array');
  }
}
