import type { RowBatch, DictionaryData, NumberData } from '@planisphere/database';
import { coded, numbers, type RowRange } from '../row-range.js';
import { orderKey, type Scale, supplierOfPart, SUPPLIERS_PER_PART, USED_KEYS } from '../scale.js';
import { ORDER_PRIORITIES, SHIP_INSTRUCTIONS, SHIP_MODES } from '../word-lists.js';
import { retailPrice } from './parts.js';
import { serialNames } from './traders.js';

/** Days since 1970 of 1992-01-01, 1995-06-17, 1998-08-02 and 1998-12-31. */
export const FIRST_DAY = 8035;
const TODAY = FIRST_DAY + 1263;
const LAST_ORDER_DAY = FIRST_DAY + 2405;
export const LAST_DAY = FIRST_DAY + 2556;

const MOST_LINES = 7;
const STATUSES = ['F', 'O', 'P'];
const [FULFILLED, OPEN, PARTIAL] = STATUSES.keys();
const RETURN_FLAGS = ['R', 'A', 'N'];
const NOT_RECEIVED = RETURN_FLAGS.indexOf('N');

/** What both tables are made from: an order's status and total follow from its lines. Money is in cents. */
interface Sales {
  readonly orderDates: Int32Array;
  readonly lines: RowRange;
  readonly lineOrderDates: Int32Array;
  readonly parts: Int32Array;
  readonly quantities: Int32Array;
  readonly prices: Int32Array;
  readonly discounts: Int32Array;
  readonly taxes: Int32Array;
  readonly shipDates: Int32Array;
}

function after(dates: Int32Array, delays: Int32Array): Int32Array {
  for (let row = 0; row < delays.length; row++) delays[row] += dates[row];
  return delays;
}

function drawSales(orders: RowRange, scale: Scale): Sales {
  const orderDates = orders.integers(1066728069, FIRST_DAY, LAST_ORDER_DAY);
  const lines = orders.children(orders.integers(1434868289, 1, MOST_LINES), MOST_LINES);
  const lineOrderDates = lines.spread(orderDates);
  const parts = lines.integers(1808217256, 1, scale.parts);
  const quantities = lines.integers(209208115, 1, 50);
  return {
    orderDates,
    lines,
    lineOrderDates,
    parts,
    quantities,
    prices: parts.map((part, line) => retailPrice(part) * quantities[line]),
    discounts: lines.integers(554590007, 0, 10),
    taxes: lines.integers(721958466, 0, 8),
    shipDates: after(lineOrderDates, lines.integers(1769349045, 1, 121)),
  };
}

/** They pass 2^31 above scale factor 357. The orders of refresh sets take the keys after those of the first orders. */
function orderKeys(orderNumbers: Int32Array, { orders }: Scale): NumberData {
  const keys = new Float64Array(orderNumbers.length);
  for (let row = 0; row < keys.length; row++) {
    const number = orderNumbers[row];
    keys[row] = number > orders ? orderKey(number - orders) + USED_KEYS : orderKey(number);
  }
  return numbers(keys);
}

function summarizeLines({ lines, prices, discounts, taxes, shipDates }: Sales): [DictionaryData, NumberData] {
  const statuses = new Int32Array(lines.rowsOfGroups.length);
  const totals = new Int32Array(statuses.length);
  for (let order = 0, line = 0; order < statuses.length; order++) {
    const lineCount = lines.rowsOfGroups[order];
    let shipped = 0;
    for (const end = line + lineCount; line < end; line++) {
      const discounted = ((prices[line] * (100 - discounts[line])) / 100) | 0;
      totals[order] += ((discounted * (100 + taxes[line])) / 100) | 0;
      shipped += Number(shipDates[line] <= TODAY);
    }
    statuses[order] = shipped === lineCount ? FULFILLED : shipped === 0 ? OPEN : PARTIAL;
  }
  return [coded(statuses, STATUSES), numbers(totals)];
}

/** Every third customer places no order. */
function buyers(orders: RowRange, { customers }: Scale): Int32Array {
  return orders
    .integers(851767375, 1, customers)
    .map((key) => (key % 3 > 0 ? key : key === customers ? key - 1 : key + 1));
}

export function orderRows(orders: RowRange, scale: Scale): RowBatch {
  const sales = drawSales(orders, scale);
  return orders.batch([
    orderKeys(orders.groupNumbers(), scale),
    numbers(buyers(orders, scale)),
    ...summarizeLines(sales),
    numbers(sales.orderDates),
    orders.picks(591449447, ORDER_PRIORITIES),
    serialNames('Clerk#', orders.integers(1171034773, 1, scale.clerks)),
    numbers(new Int32Array(orders.rowCount)),
    orders.comments(276090261, 19, 78),
  ]);
}

/** Only the lines that have arrived take a draw. */
function returnFlags(lines: RowRange, receiptDates: Int32Array): DictionaryData {
  const draws = lines.integers(717419739, 0, 1);
  const flags = new Int32Array(lines.rowCount);
  let line = 0;
  for (const lineCount of lines.rowsOfGroups) {
    for (let draw = line, end = line + lineCount; line < end; line++) {
      flags[line] = receiptDates[line] <= TODAY ? draws[draw++] : NOT_RECEIVED;
    }
  }
  return coded(flags, RETURN_FLAGS);
}

export function lineItemRows(orders: RowRange, scale: Scale): RowBatch {
  const { lines, lineOrderDates, parts, quantities, prices, discounts, taxes, shipDates } = drawSales(orders, scale);
  const slots = lines.integers(2095021727, 0, SUPPLIERS_PER_PART - 1);
  const receiptDates = after(shipDates, lines.integers(373135028, 1, 30));
  const statuses = shipDates.map((date) => (date <= TODAY ? FULFILLED : OPEN));
  return lines.batch([
    orderKeys(lines.spread(orders.groupNumbers()), scale),
    numbers(parts),
    numbers(parts.map((part, line) => supplierOfPart(part, slots[line], scale.suppliers))),
    numbers(lines.slots(1)),
    numbers(quantities.map((quantity) => 100 * quantity)),
    numbers(prices),
    numbers(discounts),
    numbers(taxes),
    returnFlags(lines, receiptDates),
    coded(statuses, STATUSES),
    numbers(shipDates),
    numbers(after(lineOrderDates, lines.integers(904914315, 30, 90))),
    numbers(receiptDates),
    lines.picks(1371272478, SHIP_INSTRUCTIONS),
    lines.picks(675466456, SHIP_MODES),
    lines.comments(1095462486, 10, 43),
  ]);
}
