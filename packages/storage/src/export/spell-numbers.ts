import {
  type DataType,
  dateFromParts,
  dayOfDate,
  isExactType,
  monthOfDate,
  scaleOf,
  yearOfDate,
} from '@planisphere/cascades';
import type { TextBuffer } from './text-buffer.js';

const [MINUS, POINT, COLON, SPACE, ZERO] = Buffer.from('-.: 0');
const UTC = Buffer.from('+00');
const MICROS_IN_DAY = 86_400_000_000;
const [FIRST_DAY, LAST_DAY] = [dateFromParts(1, 1, 1), dateFromParts(9999, 12, 31)];

/** No speller here writes more. */
export const MAX_NUMBER_BYTES = 48;

/** Writes a value as `formatterFor` spells it, without making a string. */
export type NumberSpeller = (target: TextBuffer, value: number) => void;

function spellExact(target: TextBuffer, value: number, scale: number): void {
  if (value < 0) target.byte(MINUS);
  target.integer(Math.abs(value), scale + 1);
  if (scale === 0) return;
  const { bytes, length } = target;
  for (let at = length; at > length - scale; at--) bytes[at] = bytes[at - 1];
  bytes[length - scale] = POINT;
  target.length++;
}

function spellDate(target: TextBuffer, day: number): void {
  target.digits(yearOfDate(day), 4);
  target.byte(MINUS);
  target.digits(monthOfDate(day), 2);
  target.byte(MINUS);
  target.digits(dayOfDate(day), 2);
}

function spellTime(target: TextBuffer, micros: number): void {
  const seconds = Math.floor(micros / 1e6);
  target.digits(seconds / 3600, 2);
  target.byte(COLON);
  target.digits((seconds / 60) % 60, 2);
  target.byte(COLON);
  target.digits(seconds % 60, 2);
  if (micros === 1e6 * seconds) return;
  target.byte(POINT);
  target.digits(micros - 1e6 * seconds, 6);
  while (target.bytes[target.length - 1] === ZERO) target.length--;
}

/** A safe integer of microseconds always has a year of four digits. */
function spellTimestamp(target: TextBuffer, micros: number): void {
  const rest = micros % MICROS_IN_DAY;
  spellDate(target, (micros - rest) / MICROS_IN_DAY - (rest < 0 ? 1 : 0));
  target.byte(SPACE);
  spellTime(target, rest < 0 ? rest + MICROS_IN_DAY : rest);
}

/** Undefined for a column that needs the general formatter. */
export function numberSpeller(type: DataType, least: number, greatest: number): NumberSpeller | undefined {
  if (isExactType(type)) {
    const scale = scaleOf(type);
    return (target, value) => spellExact(target, value, scale);
  }
  switch (type.kind) {
    case 'date':
      return least >= FIRST_DAY && greatest <= LAST_DAY ? spellDate : undefined;
    case 'time':
      return spellTime;
    case 'timestamp':
      return spellTimestamp;
    case 'timestamptz':
      return (target, value) => {
        spellTimestamp(target, value);
        target.append(UTC);
      };
    default:
      return undefined;
  }
}
