import { describe, expect, it } from 'vitest';
import { replay } from '../state/query-machine.js';
import { countRecoveries } from '../state/transition-log.js';
import { sharesOf, totalOf } from './critical-path.js';
import { DEFAULT_MODEL } from './scenario.js';
import { simulate } from './simulate.js';

/** A scan of 100 MB and 400 ms of work in each partition, a shuffle, and a gather. */
function query(partitions) {
  const template = (tasks, producer) => ({
    tasks,
    inputs: producer === undefined ? [] : [{ template: producer, from: 'all' }],
    demand: { memory: 1, io: 1, cost: 400e6 },
    tables: producer === undefined ? ['t'] : [],
  });
  const shuffled = { inputs: 10e6, tables: {} };
  return {
    name: 'q',
    graph: { templates: [template(partitions), template(partitions, 0), template(1, 1)] },
    reads: [{ inputs: 0, tables: { t: 100e6 } }, shuffled, shuffled],
  };
}

function run({ workers = 4, count = 1, model, ...scenario } = {}) {
  const calm = {
    clients: 1,
    slots: 1,
    joins: 0,
    killEveryMs: Infinity,
    faultRate: 0,
    seed: 1,
    policy: 'fifo',
    ageing: 1000,
  };
  const queries = Array(count).fill(query(scenario.partitions ?? workers));
  return simulate({ ...calm, queries, workers, model: { ...DEFAULT_MODEL, straggle: 0, ...model }, ...scenario });
}

describe('a simulation', () => {
  it('takes the time that the model gives, and finds the table cached the second time', () => {
    const [cold, warm] = run({ count: 2 }).queries.map(({ spent }) => spent);
    const expected = {
      queue: 0,
      dispatch: 8 + 8 + 2,
      roundTrip: 300,
      streams: 1.6,
      network: 20,
      compute: 200,
      serial: 100,
      recovery: 0,
    };
    for (const [phase, ms] of Object.entries(expected)) expect(cold[phase], phase).toBeCloseTo(ms);
    expect([cold.store, warm.store]).toEqual([200, 0]);
  });

  it('reads again what does not fit in the cache', () => {
    expect(run({ count: 2, model: { cacheMB: 25 } }).queries[1].spent.store).toBe(150);
  });

  it('recovers from deaths and faults, accounts for all of the time, and repeats for a seed', () => {
    const stormy = { count: 40, clients: 4, killEveryMs: 4000, faultRate: 0.02, model: { straggle: 0.2 } };
    const { queries, deaths } = run(stormy);
    expect(deaths).toBeGreaterThan(3);
    expect(queries.some(({ log }) => countRecoveries(log).reruns > 0)).toBe(true);
    expect(queries.some(({ log }) => log.events.some(({ kind }) => kind === 'input-lost'))).toBe(true);
    for (const { succeeded, spent, log } of queries) {
      expect(succeeded).toBe(true);
      expect(totalOf(spent)).toBeCloseTo(log.events.at(-1).at - log.events[0].at);
      expect(replay(log).log).toEqual(log);
    }
    expect(run(stormy).queries).toEqual(queries);
    expect(run({ ...stormy, seed: 2 }).queries).not.toEqual(queries);
  });

  it.each([{ faultRate: 1 }, { workers: 1, killEveryMs: 10 }])('ends with failed queries under %o', (scenario) => {
    expect(run({ count: 2, ...scenario }).queries.map(({ succeeded }) => succeeded)).toEqual([false, false]);
  });

  it('uses the workers that join', () => {
    const alone = { workers: 1, partitions: 8, count: 20 };
    expect(run({ ...alone, joins: 3 }).makespanMs).toBeLessThan(run(alone).makespanMs / 2);
  });

  it.each([
    [{}, 'dispatch'],
    [{ dispatchMs: 0, streamMs: 1 }, 'streams'],
  ])('finds the bottleneck of 1,000 workers with %o', (model, phase) => {
    expect(sharesOf(run({ workers: 1000, model }).queries[0].spent)[0].phase).toBe(phase);
  });
});
