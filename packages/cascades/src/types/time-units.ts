import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from './timestamp.js';
import type { Interval } from './value.js';

export interface TimeUnit extends Interval {
  readonly name: string;
}

function spelled(spellings: string, length: Partial<Interval>): [string, TimeUnit][] {
  const words = spellings.split(' ');
  const unit = { name: words[0], months: 0, days: 0, micros: 0, ...length };
  return words.map((word) => [word, unit]);
}

/** The units of intervals, `extract` and `date_trunc`, by each of their spellings. */
export const TIME_UNITS: ReadonlyMap<string, TimeUnit> = new Map([
  ...spelled('microseconds microsecond usec usecs us', { micros: 1 }),
  ...spelled('milliseconds millisecond msec msecs ms', { micros: 1000 }),
  ...spelled('second seconds sec secs s', { micros: MICROS_PER_SECOND }),
  ...spelled('minute minutes min mins m', { micros: MICROS_PER_MINUTE }),
  ...spelled('hour hours hr hrs h', { micros: MICROS_PER_HOUR }),
  ...spelled('day days d', { days: 1 }),
  ...spelled('week weeks w', { days: 7 }),
  ...spelled('month months mon mons', { months: 1 }),
  ...spelled('quarter quarters qtr', { months: 3 }),
  ...spelled('year years yr yrs y', { months: 12 }),
  ...spelled('decade decades dec decs', { months: 120 }),
  ...spelled('century centuries cent c', { months: 1200 }),
  ...spelled('millennium millennia millenniums mil mils', { months: 12000 }),
]);
