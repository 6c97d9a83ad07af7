import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Admission, type AdmissionLimits, type AdmissionRequest } from './admission.js';
import { MemoryForecasts } from './memory-forecasts.js';

const guess = (bytes: number) => ({ bytes, isMeasured: false });
const measured = (bytes: number) => ({ bytes, isMeasured: true });
const DEAR: AdmissionRequest = { group: 'a', memory: guess(100), io: 0, isBrief: false, isUrgent: false };
const CHEAP: AdmissionRequest = { ...DEAR, memory: guess(1), isBrief: true };

function poolWith(limits: Partial<AdmissionLimits>, requests: Record<string, AdmissionRequest>) {
  const pool = new Admission<string>({ memory: Infinity, io: Infinity, concurrency: Infinity, ...limits });
  for (const [name, request] of Object.entries(requests)) pool.submit(name, request);
  return pool;
}

/** The order in which they start, if each ends before the next does. */
function drain(pool: Admission<string>, onStart = (_query: string) => {}) {
  const order = pool.admit();
  for (const query of order) {
    onStart(query);
    pool.remove(query);
    order.push(...pool.admit());
  }
  return order;
}

test('groups take turns, and a writer goes next but one', () => {
  const [other, writer] = [
    { ...DEAR, group: 'b' },
    { ...DEAR, isUrgent: true },
  ];
  const pool = poolWith({ concurrency: 1 }, { a1: DEAR, a2: DEAR, a3: DEAR, b1: other, b2: other, writer });
  expect(drain(pool)).toEqual(['a1', 'b1', 'writer', 'a2', 'b2', 'a3']);
});

test('a query that learns it is cheap goes ahead, and one that gives way keeps its turn', () => {
  const brief = { ...DEAR, isBrief: true };
  const pool = poolWith({ memory: 200, concurrency: 1 }, { first: DEAR, second: DEAR, third: brief });
  pool.admit();
  pool.revise('third', measured(1));
  pool.requeue('first', measured(200));
  expect(drain(pool)).toEqual(['third', 'first', 'second']);
});

test('any number of cheap queries pass a dear one that waits for another', () => {
  const pool = poolWith({ memory: 128 }, { first: { ...DEAR, memory: guess(1e12) }, second: DEAR });
  expect(pool.admit()).toEqual(['first']);
  for (let i = 0; i < 50; i++) {
    pool.submit('cheap', CHEAP);
    expect(drain(pool)).toEqual(['cheap']);
  }
});

test('an endless run of cheap queries starves no dear one', () => {
  for (const limits of [{ concurrency: 1 }, { memory: 100 }]) {
    const pool = poolWith(limits, { cheap: CHEAP, dear: { ...DEAR, memory: measured(100) } });
    let count = 0;
    const order = drain(pool, () => count++ < 100 && pool.submit(`cheap ${count}`, CHEAP));
    expect(order.indexOf('dear')).toBe(8);
  }
});

test('a query that waits for its reader lets others run, and is not waited for once it has stalled', () => {
  const pool = poolWith({ memory: 100, concurrency: 1 }, { stream: { ...DEAR, memory: guess(60) }, next: DEAR });
  pool.admit();
  pool.pause('stream');
  pool.submit('cheap', CHEAP);
  expect(drain(pool)).toEqual(['cheap']);
  pool.stall('stream', 40);
  expect([pool.admit(), pool.standingOf('next').reserved, pool.attainable]).toEqual([['next'], 60, 60]);
  pool.resume('stream');
  expect(pool.admit()).toEqual([]);
  pool.remove('next');
  expect([pool.admit(), pool.standingOf('stream').reserved]).toEqual([['stream'], 60]);
});

test("the machine's room holds back company, but never a query alone or a cheap one", () => {
  const pool = poolWith({}, { first: DEAR, second: DEAR });
  pool.room = 100;
  expect(pool.admit()).toEqual(['first']);
  expect(pool.grow('first', 500)).toBe(true);
  pool.submit('cheap', CHEAP);
  expect(pool.admit()).toEqual(['cheap']);
  expect([pool.grow('cheap', 10), pool.grow('cheap', 20)]).toEqual([true, false]);
});

const limit = (most: number) => fc.oneof(fc.integer({ min: 1, max: most }), fc.constant(Infinity));
const LIMITS = fc.record({ memory: limit(1000), io: limit(1000), concurrency: limit(5) });
const QUERY = fc.record({
  group: fc.constantFrom('a', 'b'),
  memory: fc.record({ bytes: fc.oneof(fc.nat(20), fc.nat(2000)), isMeasured: fc.boolean() }),
  io: fc.oneof(fc.nat(20), fc.nat(2000)),
  isBrief: fc.boolean(),
  isUrgent: fc.boolean(),
  /** What it really holds after each of its steps. */
  steps: fc.array(fc.oneof(fc.nat(20), fc.nat(1200)), { maxLength: 4 }),
  reader: fc.constantFrom('none', 'none', 'slow', 'gone'),
});

test('whatever queries really need, no limit is exceeded and each ends after few runs', () => {
  const schedules = fc.infiniteStream(fc.nat());
  const property = fc.property(LIMITS, limit(1000), fc.array(QUERY, { maxLength: 25 }), schedules, (...drawn) => {
    const [limits, room, arrivals, schedule] = drawn;
    const pick = <Item>(items: Item[]) => items[schedule.next().value % items.length];
    const coming = arrivals.map((query) => ({ ...query, step: 0, held: 0, runs: 1, hasPaused: false }));
    type Query = (typeof coming)[number];
    const pool = new Admission<Query>(limits);
    const present = new Set<Query>();
    pool.room = room;

    const end = (query: Query) => present.delete(query) && pool.remove(query);
    function advance(query: Query) {
      const { state, reserved, hasAll } = pool.standingOf(query);
      const bytes = query.steps.at(query.step++);
      if (state === 'paused' && (query.reader === 'gone' || pick([true, false]))) return pool.stall(query, query.held);
      if (state !== 'running') return pool.resume(query);
      if (bytes === undefined) {
        if (query.reader === 'none' || query.hasPaused) return end(query);
        query.hasPaused = true;
        return pool.pause(query);
      }
      if (bytes <= reserved || pool.grow(query, bytes)) return pool.trim(query, (query.held = bytes) + pick([0, 999]));
      if (hasAll || bytes > pool.attainable) return end(query);
      Object.assign(query, { step: 0, held: 0, runs: query.runs + 1 });
      expect(query.runs).toBeLessThanOrEqual(query.steps.length + 12);
      pool.requeue(query, measured(2 * Math.max(bytes, pool.standingOf(query).need.bytes)));
    }
    const canAdvance = (query: Query) => {
      const { state } = pool.standingOf(query);
      return state !== 'waiting' && !(state === 'stalled' && query.reader === 'gone');
    };

    for (let active: Query[] = []; active.length + coming.length > 0; active = [...present].filter(canAdvance)) {
      const query = pick([...active, ...coming.slice(0, 1)]);
      if (present.has(query)) advance(query);
      else {
        present.add(query);
        pool.submit(coming.splice(0, 1)[0], query);
      }
      pool.admit();
      const standings = [...present].map((query) => ({ ...pool.standingOf(query), held: query.held }));
      const { memory, io, running } = pool.load;
      const isSound =
        standings.every(({ held, reserved }) => held <= reserved) &&
        memory === standings.reduce((sum, { reserved }) => sum + reserved, 0) &&
        running === standings.filter(({ state }) => state === 'running').length;
      if (!isSound || memory > limits.memory || io > limits.io || running > limits.concurrency) return false;
    }
    return pool.waiting === 0;
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test('a forecast follows the last run, and the estimate where that has changed', () => {
  const forecasts = new MemoryForecasts();
  expect(forecasts.needOf('q', 100)).toEqual(guess(100));
  expect([forecasts.record('q', 100, 800), forecasts.record('q', 100, 800)]).toEqual([true, false]);
  expect([100, 50, 900].map((estimate) => forecasts.needOf('q', estimate))).toEqual([
    measured(900),
    measured(450),
    guess(1800),
  ]);
});
