export const MICROSECONDS_A_DAY = 86_400_000_000;

/** Intervals compare by these two numbers, in which a month is 30 days and a day 24 hours. */
export function intervalDays(months: number, days: number, micros: number): number {
  return 30 * months + days + (micros - intervalMicros(micros)) / MICROSECONDS_A_DAY;
}

export function intervalMicros(micros: number): number {
  return ((micros % MICROSECONDS_A_DAY) + MICROSECONDS_A_DAY) % MICROSECONDS_A_DAY;
}
