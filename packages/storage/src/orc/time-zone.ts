import { PlanisphereError } from '@planisphere/cascades';

/** Gives the seconds by which a zone's clocks are ahead of UTC, at a second since 1970. */
export type ZoneOffset = (second: number) => number;

/** No zone changes its offset and changes it back within this long. */
const PERIOD_SECONDS = 4 * 86_400;
const MAX_PERIODS = 100_000;
const LAST_JAVASCRIPT_SECOND = 8.64e12;
const OFFSET = /(?:GMT|UTC)(?:([+-])(\d\d):?(\d\d)(?::(\d\d))?)?$/;

function parseOffset(text: string): number {
  const [, sign = '+', hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
}

function offsetsFromIntl(timeZone: string): ZoneOffset {
  try {
    const { format } = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' });
    return (second) =>
      parseOffset(format(1000 * Math.min(Math.max(second, -LAST_JAVASCRIPT_SECOND), LAST_JAVASCRIPT_SECOND)));
  } catch {
    throw new PlanisphereError('UNSUPPORTED', `its writer's time zone "${timeZone}" is not known`);
  }
}

interface Period {
  readonly before: number;
  readonly after: number;
  /** The first second of `after`. */
  readonly change: number;
}

function periodFrom(start: number, lookUp: ZoneOffset): Period {
  let [low, change] = [start, start + PERIOD_SECONDS];
  const [before, after] = [lookUp(low), lookUp(change)];
  while (before !== after && change - low > 1) {
    const middle = Math.floor((low + change) / 2);
    if (lookUp(middle) === before) low = middle;
    else change = middle;
  }
  return { before, after, change };
}

/** `Intl` takes microseconds to answer, so it is asked once for each period of a few days. */
function remembered(lookUp: ZoneOffset): ZoneOffset {
  const periods = new Map<number, Period>();
  return (second) => {
    const index = Math.floor(second / PERIOD_SECONDS);
    let period = periods.get(index);
    if (!period) {
      if (periods.size >= MAX_PERIODS) periods.clear();
      periods.set(index, (period = periodFrom(index * PERIOD_SECONDS, lookUp)));
    }
    return second < period.change ? period.before : period.after;
  };
}

const zones = new Map<string, ZoneOffset>();

export function zoneOffset(name: string): ZoneOffset {
  if (OFFSET.test(name)) {
    const offset = parseOffset(name);
    return () => offset;
  }
  const zone = zones.get(name) ?? remembered(offsetsFromIntl(name));
  zones.set(name, zone);
  return zone;
}
