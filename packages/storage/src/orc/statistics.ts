import { parseValue, type Value } from '@planisphere/cascades';
import type { SplitColumn } from '../formats/file-format.js';
import { FIRST_GREGORIAN_DAY } from './calendar.js';
import { BOUNDS, STATISTICS } from './field-numbers.js';
import type { Message } from './message.js';
import type { OrcColumn } from './schema.js';

/** The writer versions from which the bounds of these types are right. Writers other than Java's start at 6. */
const SOUND_FROM = { string: 1, timestamp: 6, decimal: 7 };
const MILLISECONDS_IN_DAY = 86_400_000;

type Bounds = readonly (Value | undefined)[];

function decimalBounds(bounds: Message | undefined, { type }: OrcColumn): Bounds {
  try {
    return [BOUNDS.minimum, BOUNDS.maximum].map((tag) => parseValue(bounds?.string(tag) ?? '', type));
  } catch {
    return [];
  }
}

/** Writers differ in the zone that these are in, so a day is added at each end. */
function timestampBounds(bounds: Message | undefined): Bounds {
  const [min, max] = [bounds?.signed(BOUNDS.minimumUtc), bounds?.signed(BOUNDS.maximumUtc)];
  if (min === undefined || max === undefined) return [];
  const micros = [1000 * (min - MILLISECONDS_IN_DAY), 1000 * (max + MILLISECONDS_IN_DAY)];
  return micros.every(Number.isSafeInteger) ? micros : [];
}

function boundsOf(statistics: Message, column: OrcColumn, writerVersion: number): Bounds {
  const ends = (field: number, read: 'signed' | 'number' | 'string'): Bounds => {
    const bounds = statistics.message(field);
    return [bounds?.[read](BOUNDS.minimum), bounds?.[read](BOUNDS.maximum)];
  };
  switch (column.kind) {
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
      return ends(STATISTICS.integer, 'signed');
    case 'float':
    case 'double':
      // A NaN is left out of the bounds, but shows in the sum.
      return Number.isFinite(statistics.message(STATISTICS.double)?.number(BOUNDS.sum))
        ? ends(STATISTICS.double, 'number')
        : [];
    case 'date': {
      const days = ends(STATISTICS.date, 'signed');
      return Number(days[0]) >= FIRST_GREGORIAN_DAY ? days : [];
    }
    case 'string':
    case 'varchar':
      return writerVersion >= SOUND_FROM.string ? ends(STATISTICS.string, 'string') : [];
    case 'decimal':
      return writerVersion >= SOUND_FROM.decimal ? decimalBounds(statistics.message(STATISTICS.decimal), column) : [];
    case 'timestamp':
    case 'instant':
      return writerVersion >= SOUND_FROM.timestamp ? timestampBounds(statistics.message(STATISTICS.timestamp)) : [];
    default:
      return [];
  }
}

/** Some writers that kept no row index left every count at zero, which shows in that of the root. */
export function countsAllRows(root: Message | undefined, rowCount: number): boolean {
  return root?.number(STATISTICS.numberOfValues) === rowCount;
}

/** What a stripe's statistics can be trusted to say of one of the table's columns. */
export function splitColumnOf(
  statistics: Message | undefined,
  column: OrcColumn,
  rowCount: number,
  writerVersion: number,
): SplitColumn {
  const values = statistics?.number(STATISTICS.numberOfValues);
  if (!statistics || values === undefined || values > rowCount) return {};
  const [min, max] = values > 0 ? boundsOf(statistics, column, writerVersion) : [];
  return min === undefined || max === undefined
    ? { nullCount: rowCount - values }
    : { min, max, nullCount: rowCount - values };
}
