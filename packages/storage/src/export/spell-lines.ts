import { type DataType, formatterFor, type Value } from '@planisphere/cascades';
import {
  type ColumnData,
  type NumberData,
  type RowBatch,
  type TextData,
  textFromStrings,
  valueReader,
  viewOf,
} from '@planisphere/runtime';
import { MAX_NUMBER_BYTES, numberSpeller } from './spell-numbers.js';
import { SLACK_BYTES, TextBuffer } from './text-buffer.js';

/** Spelling each number of a range once pays when the column is this many times longer than the range. */
const MIN_ROWS_AN_ENTRY = 4;
const USUAL_PIECE_BYTES = 8;

/** How one column is written in a line. */
export interface FieldStyle {
  readonly type: DataType;
  /** What comes before and after each value, NULL included. */
  readonly prefix: string;
  readonly suffix: string;
  readonly nullText: string;
  /** What encloses a number, date or time. Undefined sends those through `writeText` too. */
  readonly numberQuote: string | undefined;
  /** Writes a text, or another value as `spell` gave it. It reserves its own room. */
  writeText(target: TextBuffer, bytes: Uint8Array, start: number, end: number): void;
  spell(value: Value): string;
}

/** As PostgreSQL prints a value, but with booleans in full, which more programs read. */
export function plainSpeller(type: DataType): (value: Value) => string {
  return type.kind === 'boolean' ? String : formatterFor(type);
}

/** Where each piece lies in the text: piece `i` spans `offsets[i]` to `offsets[i + 1]`. The last is that of NULL. */
type Pieces = Int32Array;

function spellPieces(
  target: TextBuffer,
  style: FieldStyle,
  count: number,
  quote: string,
  write: (piece: number) => void,
): Pieces {
  const [prefix, suffix] = [Buffer.from(style.prefix + quote), Buffer.from(quote + style.suffix)];
  const nullPiece = Buffer.from(style.prefix + style.nullText + style.suffix);
  const offsets = new Int32Array(count + 2);
  for (let piece = 0; piece < count; piece++) {
    offsets[piece] = target.length;
    target.reserve(prefix.length + MAX_NUMBER_BYTES);
    target.append(prefix);
    write(piece);
    target.reserve(suffix.length);
    target.append(suffix);
  }
  offsets[count] = target.length;
  target.reserve(nullPiece.length);
  target.append(nullPiece);
  offsets[count + 1] = target.length;
  return offsets;
}

function spellTexts(target: TextBuffer, style: FieldStyle, { offsets, bytes }: TextData, count: number): Pieces {
  return spellPieces(target, style, count, '', (row) => style.writeText(target, bytes, offsets[row], offsets[row + 1]));
}

/** A row's piece is its code less `least`, or without codes the one at its own position. */
interface SpelledColumn {
  readonly pieces: Pieces;
  readonly codes?: NumberData['values'];
  readonly least?: number;
}

function rangeOf({ values, nulls }: ColumnData & NumberData, rowCount: number): [number, number] {
  let least = Infinity;
  let greatest = -Infinity;
  for (let row = 0; row < rowCount; row++) {
    if (nulls?.[row]) continue;
    if (values[row] < least) least = values[row];
    if (values[row] > greatest) greatest = values[row];
  }
  return [least, greatest];
}

function spellNumbers(
  target: TextBuffer,
  style: FieldStyle,
  data: ColumnData & NumberData,
  rowCount: number,
): SpelledColumn | undefined {
  const { values } = data;
  if (style.type.kind === 'boolean')
    return { pieces: spellTexts(target, style, textFromStrings(['false', 'true']), 2), codes: values };
  const [least, greatest] = rangeOf(data, rowCount);
  const [spell, quote] = [numberSpeller(style.type, least, greatest), style.numberQuote];
  if (!spell || quote === undefined) return undefined;
  const size = Math.max(0, greatest - least + 1);
  if (size * MIN_ROWS_AN_ENTRY > rowCount)
    return { pieces: spellPieces(target, style, rowCount, quote, (row) => spell(target, values[row])) };
  return {
    pieces: spellPieces(target, style, size, quote, (piece) => spell(target, least + piece)),
    codes: values,
    least,
  };
}

function spellColumn(target: TextBuffer, style: FieldStyle, data: ColumnData, rowCount: number): SpelledColumn {
  if (data.kind === 'text' && style.type.kind !== 'bytea') return { pieces: spellTexts(target, style, data, rowCount) };
  if (data.kind === 'dictionary' && style.type.kind !== 'bytea') {
    return { pieces: spellTexts(target, style, textFromStrings(data.entries), data.entries.length), codes: data.codes };
  }
  const numbers = data.kind === 'numbers' && spellNumbers(target, style, data, rowCount);
  if (numbers) return numbers;
  const read = valueReader(data, style.type, rowCount);
  const texts = Array.from({ length: rowCount }, (_, row) => (data.nulls?.[row] ? '' : style.spell(read(row))));
  return { pieces: spellTexts(target, style, textFromStrings(texts), rowCount) };
}

/** Notes where each row's piece starts and ends, at every `stride` numbers of `spans`. Gives their total length. */
function placeColumn(
  { pieces, codes, least = 0 }: SpelledColumn,
  nulls: Uint8Array | undefined,
  spans: Int32Array,
  stride: number,
): number {
  let length = 0;
  for (let row = 0, at = 0; at < spans.length; row++, at += stride) {
    const piece = nulls?.[row] ? pieces.length - 2 : codes ? (codes[row] - least) | 0 : row;
    spans[at] = pieces[piece];
    spans[at + 1] = pieces[piece + 1];
    length += pieces[piece + 1] - pieces[piece];
  }
  return length;
}

/** Copies eight bytes at a time. What it copies past a span, the next one covers. */
function joinSpans(source: DataView, spans: Int32Array, length: number): Uint8Array {
  const bytes = new Uint8Array(length + SLACK_BYTES);
  const target = viewOf(bytes);
  for (let at = 0, next = 0; at < spans.length; at += 2) {
    const end = spans[at + 1];
    for (let from = spans[at], to = next; from < end; from += 8, to += 8) {
      target.setInt32(to, source.getInt32(from, true), true);
      target.setInt32(to + 4, source.getInt32(from + 4, true), true);
    }
    next += end - spans[at];
  }
  return bytes.subarray(0, length);
}

/** Spells a column at a time, which keeps each loop to one type, and then deals the pieces into lines. */
export function spellLines({ columns, rowCount }: RowBatch, styles: readonly FieldStyle[]): Uint8Array {
  const text = new TextBuffer(USUAL_PIECE_BYTES * rowCount * columns.length);
  const spans = new Int32Array(2 * rowCount * columns.length);
  let length = 0;
  columns.forEach((data, position) => {
    const spelled = spellColumn(text, styles[position], data, rowCount);
    length += placeColumn(spelled, data.nulls, spans.subarray(2 * position), 2 * columns.length);
  });
  return joinSpans(viewOf(text.bytes), spans, length);
}
