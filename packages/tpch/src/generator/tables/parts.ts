import type { RowBatch, TextData } from '@planisphere/database';
import { writeTexts } from '../byte-writer.js';
import { coded, numbers, type RowRange } from '../row-range.js';
import { type Scale, supplierOfPart, SUPPLIERS_PER_PART } from '../scale.js';
import { COLORS, CONTAINERS, PART_TYPES } from '../word-lists.js';

const COLORS_PER_NAME = 5;
const LONGEST_NAME = 55;
const DIGITS = [1, 2, 3, 4, 5];
const MANUFACTURERS = DIGITS.map((maker) => `Manufacturer#${maker}`);
const BRANDS = DIGITS.flatMap((maker) => DIGITS.map((line) => `Brand#${maker}${line}`));

/** In cents. */
export function retailPrice(part: number): number {
  return 90_000 + (((part / 10) | 0) % 20_001) + 100 * (part % 1000);
}

function partNames(rows: RowRange): TextData {
  const random = rows.stream(709314158, COLORS.length);
  const unshuffled = Uint8Array.from(COLORS.keys());
  const colors = unshuffled.slice();
  return writeTexts(rows.rowCount, LONGEST_NAME, (writer) => {
    colors.set(unshuffled);
    random.shuffleFront(colors, COLORS_PER_NAME);
    random.skip(COLORS.length - COLORS_PER_NAME);
    for (let index = 0; index < COLORS_PER_NAME; index++) {
      if (index > 0) writer.text(' ');
      writer.text(COLORS[colors[index]]);
    }
  });
}

export function partRows(rows: RowRange): RowBatch {
  const keys = rows.groupNumbers();
  const makers = rows.picks(1, MANUFACTURERS);
  const brands = rows
    .integers(46831694, 0, DIGITS.length - 1)
    .map((line, row) => DIGITS.length * makers.codes[row] + line);
  return rows.batch([
    numbers(keys),
    partNames(rows),
    makers,
    coded(brands, BRANDS),
    rows.picks(1841581359, PART_TYPES),
    numbers(rows.integers(1193163244, 1, 50)),
    rows.picks(727633698, CONTAINERS),
    numbers(keys.map(retailPrice)),
    rows.comments(804159733, 5, 22),
  ]);
}

export function partSupplierRows(parts: RowRange, { suppliers }: Scale): RowBatch {
  const rows = parts.children(new Int32Array(parts.rowCount).fill(SUPPLIERS_PER_PART), SUPPLIERS_PER_PART);
  const keys = rows.spread(parts.groupNumbers());
  return rows.batch([
    numbers(keys),
    numbers(rows.slots(0).map((slot, row) => supplierOfPart(keys[row], slot, suppliers))),
    numbers(rows.integers(1671059989, 1, 9999)),
    numbers(rows.integers(1051288424, 100, 100_000)),
    rows.comments(1961692154, 49, 198),
  ]);
}
