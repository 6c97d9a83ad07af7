import type { ColumnData, RowBatch, TextData } from '@planisphere/database';
import { ByteWriter, COPY_STRIDE, writeTexts } from './byte-writer.js';
import type { ColumnKind } from './schema.js';
import { FIRST_DAY, LAST_DAY } from './tables/orders.js';

/** `tbl` is TPC's format: no header or quotes, and `|` after every field. `csv` has a header and quotes free text. */
export type TextFormat = 'tbl' | 'csv';

/** A column, ready to be written. Every kind has the same fields, which keeps the loop over them fast. */
interface Field {
  readonly spelling: 'integer' | 'decimal' | 'lookup' | 'text' | 'quoted';
  /** The numbers, or for a lookup the positions of the texts. */
  readonly values: Int32Array | Float64Array;
  readonly texts: DataView;
  readonly offsets: Int32Array;
  /** At least as many bytes as all its rows take. */
  readonly room: number;
}

const [COMMA, BAR, QUOTE, NEWLINE, MINUS, POINT] = Buffer.from(',|"\n-.');
const DAY_MILLISECONDS = 86_400_000;
const LONGEST_NUMBER = 12;
const LONGEST_ENTRY = 25;
const NO_VALUES = new Int32Array(0);
const NO_TEXTS = encode([]);

const DATES = encode(
  Array.from({ length: LAST_DAY - FIRST_DAY + 1 }, (_, day) =>
    new Date((FIRST_DAY + day) * DAY_MILLISECONDS).toISOString().slice(0, 10),
  ),
);

function encode(entries: readonly string[]): TextData {
  return writeTexts(entries.length, LONGEST_ENTRY, (writer, row) => writer.text(entries[row]));
}

function field(spelling: Field['spelling'], values: Field['values'], { bytes, offsets } = NO_TEXTS): Field {
  const padded = new Uint8Array(bytes.length + COPY_STRIDE);
  padded.set(bytes);
  const room =
    values.length * (spelling === 'lookup' ? LONGEST_ENTRY : LONGEST_NUMBER) + bytes.length + 2 * offsets.length;
  return { spelling, values, texts: new DataView(padded.buffer), offsets, room };
}

function fieldOf(column: ColumnData, kind: ColumnKind, format: TextFormat): Field {
  if (column.kind === 'dictionary') return field('lookup', column.codes, encode(column.entries));
  // No generated text holds a quote, so none needs escaping.
  if (column.kind === 'text') return field(format === 'csv' ? 'quoted' : 'text', NO_VALUES, column);
  const { values } = column;
  if (kind === 'date')
    return field(
      'lookup',
      values.map((day) => day - FIRST_DAY),
      DATES,
    );
  if (kind === 'quantity')
    return field(
      'integer',
      values.map((hundredths) => hundredths / 100),
    );
  return field(kind === 'decimal' ? 'decimal' : 'integer', values);
}

function writeDecimal(writer: ByteWriter, hundredths: number): void {
  if (hundredths < 0) writer.byte(MINUS);
  const size = Math.abs(hundredths) | 0;
  writer.integer((size / 100) | 0);
  writer.byte(POINT);
  writer.lastDigits(size % 100, 2);
}

function writeField(writer: ByteWriter, { spelling, values, texts, offsets }: Field, row: number): void {
  if (spelling === 'integer') return writer.integer(values[row]);
  if (spelling === 'decimal') return writeDecimal(writer, values[row]);
  const entry = spelling === 'lookup' ? values[row] : row;
  if (spelling === 'quoted') writer.byte(QUOTE);
  writer.copy(texts, offsets[entry], offsets[entry + 1]);
  if (spelling === 'quoted') writer.byte(QUOTE);
}

export function headerLine(columns: readonly string[], format: TextFormat): string {
  return format === 'csv' ? `${columns.join(',')}\n` : '';
}

/** The lines of a file for these rows. */
export function formatRows(
  { rowCount, columns }: RowBatch,
  kinds: readonly ColumnKind[],
  format: TextFormat,
): Uint8Array {
  const fields = columns.map((column, index) => fieldOf(column, kinds[index], format));
  const writer = new ByteWriter(fields.reduce((bytes, { room }) => bytes + room + rowCount, rowCount));
  const [separator, unwantedAtEnd] = format === 'csv' ? [COMMA, 1] : [BAR, 0];
  for (let row = 0; row < rowCount; row++) {
    for (let index = 0; index < fields.length; index++) {
      writeField(writer, fields[index], row);
      writer.byte(separator);
    }
    writer.length -= unwantedAtEnd;
    writer.byte(NEWLINE);
  }
  return writer.written();
}
