import { MAX_COLUMNS } from '@planisphere/cascades';
import { Ascii } from '../text/ascii.js';
import { malformed } from '../text/fault.js';
import { CUT_SHORT, type FieldSpans, type RecordScanner } from '../text/record-scanner.js';
import { type TextWindow, windowOf } from '../text/text-window.js';
import {
  dropSpaces,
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

/** How a value is written. A missing key is `Written.Absent`, as is `null`. */
const enum Written {
  Absent,
  Bare,
  String,
  Escaped,
  Nested,
}

const MAX_FOLLOWERS = 8;

export interface JsonSyntax {
  readonly kind: 'json';
  /** Whether the objects are the elements of one array. Otherwise only spaces and line breaks lie between them. */
  readonly inArray: boolean;
  /** The keys that are known to be fields, in order. Others follow as they are met. */
  readonly keys: readonly string[];
}

/** One key's value in each record of a batch. */
class Member {
  /** The key as a record last wrote it, with its quotes and colon: its length, and its bytes four at a time. */
  writtenLength = 0;
  private words = new Int32Array(0);
  /** The member that last came after it, and is tried first. */
  follower: Member | undefined;
  readonly followers: Member[] = [];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly kinds: Uint8Array;

  constructor(capacity: number) {
    this.starts = new Int32Array(capacity);
    this.ends = new Int32Array(capacity);
    this.kinds = new Uint8Array(capacity);
  }

  /** The last word overlaps the one before it, so that none has bytes of the value. */
  remember({ view }: TextWindow, start: number, end: number): void {
    this.writtenLength = end - start;
    const wordAt = (_: unknown, i: number): number => view.getInt32(Math.min(start + 4 * i, end - 4), true);
    this.words = Int32Array.from({ length: Math.ceil(this.writtenLength / 4) }, wordAt);
  }

  isAt({ view, length }: TextWindow, at: number): boolean {
    const { words, writtenLength } = this;
    if (writtenLength < 4 || at + writtenLength > length) return false;
    const last = words.length - 1;
    for (let i = 0; i < last; i++) if (view.getInt32(at + 4 * i, true) !== words[i]) return false;
    return view.getInt32(at + writtenLength - 4, true) === words[last];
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

  open(window: TextWindow, at: number): void {
    this.window = window;
    this.at = at;
  }

  nextCandidate(at: number): number {
    const found = this.window.bytes.indexOf(Ascii.OpenBrace, at);
    return found < 0 ? this.window.length : found;
  }

  scanUntil(until: number): number {
    for (const { kinds } of this.members.values()) kinds.fill(Written.Absent);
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
      if (kind === Written.Bare) continue;
      if (kind === Written.Absent) {
        nulls[row] = 1;
        starts[row] = ends[row] = 0;
        continue;
      }
      hasStrings = true;
      if (kind === Written.String) continue;
      const start = starts[row];
      if (kind === Written.Nested) ends[row] = dropSpaces(bytes, start, ends[row]);
      else ends[row] = start + bytes.write(JSON.parse(bytes.toString('utf8', start - 1, ends[row] + 1)), start);
      kinds[row] = Written.String;
    }
    return {
      window,
      starts: starts.subarray(0, rowCount),
      ends: ends.subarray(0, rowCount),
      nulls,
      hasStrings,
      hasNullsThatAreText: false,
    };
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

  /** Where keys come in no steady order, the one after `previous` is still likely one that came after it before. */
  private memberAt(at: number, previous: Member): Member {
    const { window } = this;
    let member = previous.followers.find((follower) => follower.isAt(window, at));
    if (!member) {
      const keyEnd = skipKey(window, at);
      member = this.memberOf(JSON.parse(window.bytes.toString('utf8', at, keyEnd)));
      if (!member.isAt(window, at)) member.remember(window, at, skipColon(window, keyEnd));
      if (previous.followers.length < MAX_FOLLOWERS) previous.followers.push(member);
    }
    previous.follower = member;
    return member;
  }

  private scanObject(from: number, row: number): number {
    const { window } = this;
    const { bytes } = window;
    if (bytes[from] !== Ascii.OpenBrace) throw unexpected(window, from, 'an object, which makes a row');
    let at = skipSpace(window, from + 1);
    if (bytes[at] === Ascii.CloseBrace) return at + 1;
    for (let previous = this.opening; ; at = skipSpace(window, at + 1)) {
      const member: Member = previous.follower?.isAt(window, at) ? previous.follower : this.memberAt(at, previous);
      at = skipSpace(window, this.scanValue(skipSpace(window, at + member.writtenLength), member, row));
      if (bytes[at] === Ascii.CloseBrace) return at + 1;
      if (bytes[at] !== Ascii.Comma) throw unexpected(window, at, 'a comma or a closing brace');
      previous = member;
    }
  }

  private scanValue(start: number, { starts, ends, kinds }: Member, row: number): number {
    const { window } = this;
    const { bytes } = window;
    const first = bytes[start];
    if (first === Ascii.Quote) {
      const plainEnd = skipPlainText(window, start + 1);
      const end = bytes[plainEnd] === Ascii.Quote ? plainEnd + 1 : skipRestOfString(window, plainEnd);
      starts[row] = start + 1;
      ends[row] = end - 1;
      kinds[row] = end - 1 === plainEnd ? Written.String : Written.Escaped;
      return end;
    }
    const isNested = first === Ascii.OpenBrace || first === Ascii.OpenBracket;
    const end = isNested ? skipNested(window, start) : skipBareValue(window, start);
    starts[row] = start;
    ends[row] = end;
    kinds[row] = isNested ? Written.Nested : first === Ascii.LowerN ? Written.Absent : Written.Bare;
    return end;
  }

  /** From after an object to the next, or to the end of the file. */
  private skipSeparator(from: number): number {
    const { window } = this;
    const { bytes, length, endsFile } = window;
    const at = skipSpace(window, from);
    if (!this.syntax.inArray) {
      if (bytes[at] === Ascii.OpenBrace || (at === length && endsFile)) return at;
      throw unexpected(window, at, 'an object, which makes a row');
    }
    const next = skipSpace(window, Math.min(length, at + 1));
    if (bytes[at] === Ascii.Comma) {
      if (bytes[next] === Ascii.OpenBrace) return next;
      throw unexpected(window, next, 'an object, which makes a row');
    }
    if (bytes[at] !== Ascii.CloseBracket) throw unexpected(window, at, 'a comma or a closing bracket');
    if (next === length && endsFile) return next;
    throw unexpected(window, next, 'nothing after the array');
  }
}
