import { PlanisphereError } from '@planisphere/database';

export const MAX_SCALE_FACTOR = 1000;
export const SUPPLIERS_PER_PART = 4;

/** How many of each thing a scale factor has. */
export interface Scale {
  /** The scale factor that takes effect: rounded down to a whole number, or below 1 to thousandths. */
  readonly factor: number;
  readonly suppliers: number;
  readonly customers: number;
  readonly parts: number;
  readonly orders: number;
  readonly clerks: number;
}

/** The row counts of a scale factor, rounded as TPC's generator rounds them. */
export function scaleOf(scaleFactor: number): Scale {
  if (!(scaleFactor > 0 && scaleFactor <= MAX_SCALE_FACTOR)) {
    const message = `The scale factor must be above 0 and at most ${MAX_SCALE_FACTOR}, not ${scaleFactor}`;
    throw new PlanisphereError('INVALID_ARGUMENT', message);
  }
  const thousandths = scaleFactor < 1 ? Math.trunc(1000 * scaleFactor) : 1000 * Math.trunc(scaleFactor);
  const count = (base: number): number => Math.max(1, Math.floor((thousandths * base) / 1000));
  return {
    factor: thousandths / 1000 || scaleFactor,
    suppliers: count(10_000),
    customers: count(150_000),
    parts: count(200_000),
    orders: count(1_500_000),
    clerks: Math.max(1000, thousandths),
  };
}

/** The supplier in one of a part's four slots. */
export function supplierOfPart(part: number, slot: number, suppliers: number): number {
  const step = (suppliers >> 2) + (((part - 1) / suppliers) | 0);
  return ((part + slot * step) % suppliers) + 1;
}

/** At some tiny scales a part has one supplier twice, so that `partsupp` has no key. */
export function repeatsSuppliers({ parts, suppliers }: Scale): boolean {
  // The distance between a part's suppliers changes only once in `suppliers` parts.
  for (let part = 1; part <= parts; part += suppliers) {
    const chosen = Array.from({ length: SUPPLIERS_PER_PART }, (_, slot) => supplierOfPart(part, slot, suppliers));
    if (new Set(chosen).size < SUPPLIERS_PER_PART) return true;
  }
  return false;
}

/** Of every 32 order keys, the first 8 are used. */
export const [KEY_PERIOD, USED_KEYS] = [32, 8];

export function orderKey(row: number): number {
  return KEY_PERIOD * (row >> 3) + (row & 7);
}

/** The row that `orderKey` gives this key. */
export function orderNumber(key: number): number {
  return USED_KEYS * Math.floor(key / KEY_PERIOD) + (key % KEY_PERIOD);
}
