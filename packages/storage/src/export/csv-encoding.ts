import { type DataType, TEXT } from '@planisphere/cascades';
import { bufferOf, textFromStrings } from '@planisphere/runtime';
import { FORMULA_STARTS, looksLikeFormula } from './csv-field.js';
import type { Encoding, FileStyle } from './encoding.js';
import { type FieldStyle, plainSpeller, spellLines } from './spell-lines.js';
import { textEncoding } from './text-encoding.js';

const APOSTROPHE = 0x27;
/** The first byte of a byte-order mark. */
const MARK_BYTE = 0xef;
/** What the spelling of a number, date or time may hold. */
const IN_NUMBERS = /^[\d.:+ -]/;

function byteFlags(bytes: Iterable<number>): Uint8Array {
  const flags = new Uint8Array(256);
  for (const byte of bytes) flags[byte] = 1;
  return flags;
}

/** Readers may trim spaces, skip a line that starts with `#`, and drop a byte-order mark. */
const UNSAFE_FIRST = byteFlags([...Buffer.from(' \t#'), MARK_BYTE]);
const UNSAFE_LAST = byteFlags(Buffer.from(' \t'));
const FORMULA_FIRST = byteFlags(Buffer.from(FORMULA_STARTS));

function textWriter(style: FileStyle<'csv'>, isQuoted: boolean, escapesFormulas: boolean): FieldStyle['writeText'] {
  const [quote, escape] = Buffer.from(style.quote + style.escape);
  const special = byteFlags(Buffer.from(`${style.delimiter}${style.quote}${style.escape}\r\n`));
  const nullText = Buffer.from(style.nullText);
  return (target, bytes, start, end) => {
    target.reserve(2 * (end - start) + 3);
    const isFormula =
      escapesFormulas &&
      FORMULA_FIRST[bytes[start]] === 1 &&
      looksLikeFormula(bufferOf(bytes).toString('utf8', start, end));
    const output = target.bytes;
    let [to, unsafe] = [target.length, 0];
    for (let from = start; from < end; from++) unsafe |= special[(output[to++] = bytes[from])];
    const readsAsNull = end === start || (end - start === nullText.length && nullText.compare(bytes, start, end) === 0);
    if (!(
      unsafe ||
      isQuoted ||
      isFormula ||
      readsAsNull ||
      UNSAFE_FIRST[bytes[start]] ||
      UNSAFE_LAST[bytes[end - 1]]
    )) {
      target.length = to;
      return;
    }
    to = target.length;
    output[to++] = quote;
    if (isFormula && quote === APOSTROPHE) output[to++] = escape;
    if (isFormula) output[to++] = APOSTROPHE;
    for (let from = start; from < end; from++) {
      if (bytes[from] === quote || bytes[from] === escape) output[to++] = escape;
      output[to++] = bytes[from];
    }
    output[to++] = quote;
    target.length = to;
  };
}

function fieldStyle(style: FileStyle<'csv'>, position: number, type: DataType, isQuoted: boolean): FieldStyle {
  const { delimiter, quote, escape, nullText, columns } = style;
  const mayClash = [delimiter, quote, escape, nullText].some((text) => IN_NUMBERS.test(text));
  return {
    type,
    prefix: '',
    suffix: position + 1 < columns.length ? delimiter : '\n',
    nullText,
    numberQuote: mayClash ? undefined : isQuoted ? quote : '',
    writeText: textWriter(style, isQuoted, style.escapesFormulas && type.kind === 'text'),
    spell: plainSpeller(type),
  };
}

export function csvEncoding(style: FileStyle<'csv'>): Encoding {
  const { columns, header, quoted, gzip } = style;
  const names = { rowCount: Number(header), columns: columns.map(({ name }) => textFromStrings([name])) };
  const head = spellLines(
    names,
    columns.map((_, position) => fieldStyle(style, position, TEXT, false)),
  );
  const fields = columns.map(({ type }, position) => fieldStyle(style, position, type, quoted.includes(position)));
  return textEncoding(fields, { head, between: '', tail: '' }, gzip);
}
