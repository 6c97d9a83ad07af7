import { PlanisphereError } from '@planisphere/database';
import { MODULUS, RandomStream } from '../generator/random.js';
import * as lists from '../generator/word-lists.js';

/** Seeds run from 1 to this. */
export const MAX_SEED = MODULUS - 1;

type Draw = (random: RandomStream, scaleFactor: number) => (string | number)[];

function isoDate(year: number, month: number, day: number): string {
  return new Date(Date.UTC(year, month - 1, day)).toISOString().slice(0, 10);
}

function year(random: RandomStream): string {
  return isoDate(random.between(1993, 1997), 1, 1);
}

/** Months are counted from January 1993. */
function month(random: RandomStream, earliest: number, latest: number): string {
  return isoDate(1993, 1 + random.between(earliest, latest), 1);
}

function brand(random: RandomStream): string {
  return `Brand#${random.between(1, 5)}${random.between(1, 5)}`;
}

function twoOf(random: RandomStream, items: readonly string[]): string[] {
  const first = random.pick(items);
  let second = first;
  while (second === first) second = random.pick(items);
  return [first, second];
}

function distinctIntegers(random: RandomStream, count: number, low: number, high: number): number[] {
  const all = Uint8Array.from({ length: high - low + 1 }, (_, index) => low + index);
  random.shuffleFront(all, count);
  return [...all.subarray(0, count)];
}

function nationAndRegion(random: RandomStream): string[] {
  const nation = random.below(lists.NATIONS.length);
  return [lists.NATIONS[nation], lists.REGIONS[lists.REGION_OF_NATION[nation]]];
}

function typeWords(random: RandomStream, start: number, end: number): string {
  return random.pick(lists.PART_TYPES).split(' ').slice(start, end).join(' ');
}

/** The share of a nation's stock that makes a part important in query 11. */
export function stockFraction(scaleFactor: number): string {
  return (0.0001 / scaleFactor).toFixed(10);
}

const DRAWS: Readonly<Record<number, Draw>> = {
  1: (random) => [random.between(60, 120)],
  2: (random) => [random.between(1, 50), typeWords(random, 2, 3), random.pick(lists.REGIONS)],
  3: (random) => [random.pick(lists.MARKET_SEGMENTS), isoDate(1995, 3, random.between(1, 31))],
  4: (random) => [month(random, 0, 57)],
  5: (random) => [random.pick(lists.REGIONS), year(random)],
  6: (random) => [year(random), `0.0${random.between(2, 9)}`, random.between(24, 25)],
  7: (random) => twoOf(random, lists.NATIONS),
  8: (random) => [...nationAndRegion(random), random.pick(lists.PART_TYPES)],
  9: (random) => [random.pick(lists.COLORS)],
  10: (random) => [month(random, 1, 24)],
  11: (random, scaleFactor) => [random.pick(lists.NATIONS), stockFraction(scaleFactor)],
  12: (random) => [...twoOf(random, lists.SHIP_MODES), year(random)],
  13: (random) => [random.pick(lists.COMMON_ADJECTIVES), random.pick(lists.COMMON_NOUNS)],
  14: (random) => [month(random, 0, 59)],
  15: (random) => [month(random, 0, 57)],
  16: (random) => [brand(random), typeWords(random, 0, 2), ...distinctIntegers(random, 8, 1, 50)],
  17: (random) => [brand(random), random.pick(lists.CONTAINERS)],
  18: (random) => [random.between(312, 315)],
  19: (random) => [
    ...[1, 2, 3].map(() => brand(random)),
    random.between(1, 10),
    random.between(10, 20),
    random.between(20, 30),
  ],
  20: (random) => [random.pick(lists.COLORS), year(random), random.pick(lists.NATIONS)],
  21: (random) => [random.pick(lists.NATIONS)],
  22: (random) => distinctIntegers(random, 7, 10, 34),
};

/** The parameters that TPC's `qgen` draws for a query from this seed. */
export function drawParameters(query: number, seed: number, scaleFactor: number): string[] {
  if (!Number.isInteger(seed) || seed < 1 || seed > MAX_SEED) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `The seed must be a whole number from 1 to ${MAX_SEED}, not ${seed}`,
    );
  }
  return DRAWS[query](new RandomStream(seed, query), scaleFactor).map(String);
}
