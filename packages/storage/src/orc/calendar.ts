import { dateFromParts } from '@planisphere/cascades';

/** 15 October 1582, in days since 1970. Before it, Java's old date classes count by the Julian calendar. */
export const FIRST_GREGORIAN_DAY = dateFromParts(1582, 10, 15);

/** 1 March of year 0 in the Julian calendar. Years that start in March have their leap day last. */
const JULIAN_ORIGIN = -719_470;
const DAYS_IN_FOUR_YEARS = 1461;

/** The day that has, in today's calendar, the date which the writer saw for this one. */
export function fromHybridCalendar(day: number): number {
  if (day >= FIRST_GREGORIAN_DAY) return day;
  const year = Math.floor((4 * (day - JULIAN_ORIGIN) + 3) / DAYS_IN_FOUR_YEARS);
  return dateFromParts(year, 3, 1) + day - JULIAN_ORIGIN - Math.floor((DAYS_IN_FOUR_YEARS * year) / 4);
}
