import { type DataType, formatterFor, type Value } from '@planisphere/cascades';
import { type ColumnData, type NumberData, type RowBatch, type TextData, textFromStrings, valueReader } from '@planisphere/runtime';
import { MAX_NUMBER_BYTES, numberSpeller } from './spell-numbers.js';
import { TextBuffer } from './text-buffer.js';

/** Spelling each number of a range once pays when the column is this many times longer than the range. */
const MIN_ROWS_AN_ENTRY = 4;
const USUAL_VALUE_BYTES = 12;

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

/** Entries with their prefix and suffix. The last one is NULL. */
interface Spelled {
  readonly view: DataView;
  readonly offsets: Int32Array;
}

/** The entry of each row. */
type SpelledColumn = Spelled & { readonly codes: Int32Array };

/** As PostgreSQL prints a value, but with booleans in full, which more programs read. */
export function plainSpeller(type: DataType): (value: Value) => string {
  return type.kind === 'boolean' ? String : formatterFor(type);
}

function spellEntries(style: FieldStyle, count: number, quote: string, write: (target: TextBuffer, entry: number) => void, bytes = 0): Spelled {
  const [prefix, suffix] = [Buffer.from(style.prefix + quote), Buffer.from(quote + style.suffix)];
  const nullEntry = Buffer.from(style.prefix + style.nullText + style.suffix);
  const target = new TextBuffer(bytes + count * (prefix.length + USUAL_VALUE_BYTES + suffix.length));
  const offsets = new Int32Array(count + 2);
  for (let entry = 0; entry < count; entry++) {
    target.reserve(prefix.length + MAX_NUMBER_BYTES);
    target.append(prefix);
    write(target, entry);
    target.reserve(suffix.length);
    target.append(suffix);
    offsets[entry + 1] = target.length;
  }
  target.reserve(nullEntry.length);
  target.append(nullEntry);
  offsets[count + 1] = target.length;
  return { view: target.view, offsets };
}

function spellTexts(style: FieldStyle, { offsets, bytes }: TextData, count: number): Spelled {
  const write = (target: TextBuffer, row: number): void => style.writeText(target, bytes, offsets[row], offsets[row + 1]);
  return spellEntries(style, count, '', write, offsets[count] - offsets[0]);
}

/** Without `values`, each row is its own entry. */
function withCodes({ view, offsets }: Spelled, { nulls }: ColumnData, rowCount: number, values?: NumberData['values'], least = 0): SpelledColumn {
  const codes = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) codes[row] = nulls?.[row] ? offsets.length - 2 : values ? values[row] - least : row;
  return { view, offsets, codes };
}

function spellNumbers(data: ColumnData & NumberData, rowCount: number, style: FieldStyle): SpelledColumn | undefined {
  const { values, nulls } = data;
  let [least, greatest] = [Infinity, -Infinity];
  for (let row = 0; row < rowCount; row++) {
    if (nulls?.[row]) continue;
    if (values[row] < least) least = values[row];
    if (values[row] > greatest) greatest = values[row];
  }
  const size = Math.max(0, greatest - least + 1);
  if (style.type.kind === 'boolean') {
    return withCodes(spellTexts(style, textFromStrings(['false', 'true']), 2), data, rowCount, values);
  }
  const [spell, quote] = [numberSpeller(style.type, least, greatest), style.numberQuote];
  if (!spell || quote === undefined) return undefined;
  if (size * MIN_ROWS_AN_ENTRY > rowCount) {
    return withCodes(spellEntries(style, rowCount, quote, (target, row) => spell(target, values[row])), data, rowCount);
  }
  return withCodes(spellEntries(style, size, quote, (target, entry) => spell(target, least + entry)), data, rowCount, values, least);
}

function spellColumn(data: ColumnData, rowCount: number, style: FieldStyle): SpelledColumn {
  if (data.kind === 'text' && style.type.kind !== 'bytea') return withCodes(spellTexts(style, data, rowCount), data, rowCount);
  if (data.kind === 'dictionary' && style.type.kind !== 'bytea') {
    return withCodes(spellTexts(style, textFromStrings(data.entries), data.entries.length), data, rowCount, data.codes);
  }
  const numbers = data.kind === 'numbers' && spellNumbers(data, rowCount, style);
  if (numbers) return numbers;
  const read = valueReader(data, style.type, rowCount);
  const texts = Array.from({ length: rowCount }, (_, row) => (data.nulls?.[row] ? '' : style.spell(read(row))));
  return withCodes(spellTexts(style, textFromStrings(texts), rowCount), data, rowCount);
}

/** Spells a column at a time, which keeps each loop to one type, and then deals the pieces into lines. */
export function spellLines({ columns, rowCount }: RowBatch, styles: readonly FieldStyle[]): Uint8Array {
  const spelled = columns.map((data, position) => spellColumn(data, rowCount, styles[position]));
  let size = 0;
  for (const { offsets, codes } of spelled) {
    for (let row = 0; row < rowCount; row++) size += offsets[codes[row] + 1] - offsets[codes[row]];
  }
  const target = new TextBuffer(size);
  for (let row = 0; row < rowCount; row++) {
    for (let position = 0; position < spelled.length; position++) {
      const { view, offsets, codes } = spelled[position];
      target.copy(view, offsets[codes[row]], offsets[codes[row] + 1]);
    }
  }
  return target.written();
}
