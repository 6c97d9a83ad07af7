import type { ColumnData, RowBatch, TextData } from '@planisphere/database';
import { writeTexts } from '../byte-writer.js';
import { MODULUS } from '../random.js';
import { numbers, type RowRange } from '../row-range.js';
import { MARKET_SEGMENTS, NATIONS } from '../word-lists.js';

const SERIAL_DIGITS = 9;
const ADDRESS_ALPHABET = '0123456789abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ,';
const LONGEST_ADDRESS = 40;
const CHARACTERS_PER_DRAW = 5;
const PHONE_LENGTH = 15;

/** Names such as `Clerk#000000042`. */
export function serialNames(prefix: string, serials: Int32Array): TextData {
  return writeTexts(serials.length, prefix.length + SERIAL_DIGITS, (writer, row) => {
    writer.text(prefix);
    writer.digits(serials[row], SERIAL_DIGITS);
  });
}

function addresses(rows: RowRange, seed: number): TextData {
  const random = rows.stream(seed, 1 + LONGEST_ADDRESS / CHARACTERS_PER_DRAW);
  return writeTexts(rows.rowCount, LONGEST_ADDRESS, (writer) => {
    const length = random.between(10, LONGEST_ADDRESS);
    for (let start = 0; start < LONGEST_ADDRESS; start += CHARACTERS_PER_DRAW) {
      let bits = -random.below(MODULUS + 1);
      for (let index = start; index < Math.min(length, start + CHARACTERS_PER_DRAW); index++, bits >>= 6) {
        writer.byte(ADDRESS_ALPHABET.charCodeAt(bits & 63));
      }
    }
  });
}

function phones(rows: RowRange, seed: number, nations: Int32Array): TextData {
  const random = rows.stream(seed, 3);
  return writeTexts(rows.rowCount, PHONE_LENGTH, (writer, row) => {
    writer.digits(10 + nations[row], 2);
    writer.text('-');
    writer.digits(random.between(100, 999), 3);
    writer.text('-');
    writer.digits(random.between(100, 999), 3);
    writer.text('-');
    writer.digits(random.between(1000, 9999), 4);
  });
}

/** The columns that suppliers and customers both start with. */
function traderColumns(
  rows: RowRange,
  prefix: string,
  seeds: Record<'address' | 'nation' | 'phone' | 'balance', number>,
): ColumnData[] {
  const keys = rows.groupNumbers();
  const nations = rows.integers(seeds.nation, 0, NATIONS.length - 1);
  return [
    numbers(keys),
    serialNames(prefix, keys),
    addresses(rows, seeds.address),
    numbers(nations),
    phones(rows, seeds.phone, nations),
    numbers(rows.integers(seeds.balance, -99_999, 999_999)),
  ];
}

/** In one comment of a thousand, `Customer ` and a verdict overwrite parts of the text. */
function supplierComments(rows: RowRange): TextData {
  const comments = rows.comments(1341315363, 25, 100);
  const lots = rows.integers(202794285, 1, 10_000);
  const moods = rows.integers(753643799, 0, 100);
  const [gaps, starts] = [rows.stream(263032577), rows.stream(715851524)];
  const [subject, complaint, praise] = ['Customer ', 'Complaints', 'Recommends'].map((word) => Buffer.from(word));
  for (let row = 0; row < rows.rowCount; row++) {
    const room = comments.offsets[row + 1] - comments.offsets[row] - subject.length - complaint.length;
    const gap = gaps.between(0, room);
    const start = comments.offsets[row] + starts.between(0, room - gap);
    if (lots[row] > 10) continue;
    comments.bytes.set(subject, start);
    comments.bytes.set(moods[row] < 50 ? complaint : praise, start + subject.length + gap);
  }
  return comments;
}

export function supplierRows(rows: RowRange): RowBatch {
  const seeds = { address: 706178559, nation: 110356601, phone: 884434366, balance: 962338209 };
  return rows.batch([...traderColumns(rows, 'Supplier#', seeds), supplierComments(rows)]);
}

export function customerRows(rows: RowRange): RowBatch {
  const seeds = { address: 881155353, nation: 1489529863, phone: 1521138112, balance: 298370230 };
  return rows.batch([
    ...traderColumns(rows, 'Customer#', seeds),
    rows.picks(1140279430, MARKET_SEGMENTS),
    rows.comments(1335826707, 29, 116),
  ]);
}
