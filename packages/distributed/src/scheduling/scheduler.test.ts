import { describe, expect, it } from 'vitest';
import { Scheduler } from './scheduler.js';
import { poolSnapshots, taskSnapshots } from './snapshots.js';

const template = ({ tasks = 1, inputs = [], tables = [], ...demand } = {}) => ({
  tasks,
  inputs,
  tables,
  demand: { memory: 0, io: 0, cost: 1, ...demand },
});

/** A scheduler whose workers are named by letters. */
function cluster(workers, ordering) {
  const scheduler = new Scheduler(ordering);
  workers.forEach((worker, index) => scheduler.join({ id: 'abcd'[index], slots: 1, memory: 100, ...worker }));
  return {
    scheduler,
    /** Opens a query, and queues the tasks of its first template. */
    submit(id, templates, { now = 0, partitions = [...Array(templates[0].tasks).keys()], ...spec } = {}) {
      const query = scheduler.open({ id, graph: { templates }, ...spec });
      return partitions.map((partition) =>
        scheduler.request(query, { task: { template: 0, partition }, attempt: 1 }, now),
      );
    },
    starts: (now = 0) =>
      scheduler
        .schedule(now)
        .map(({ request, worker }) => `${request.stage.query.id}${request.task.partition} on ${worker.spec.id}`),
  };
}

describe('order', () => {
  const feeds = (producer) => template({ inputs: [{ template: producer, from: 'all' }] });

  it.each([
    ['fifo', 'deep cheap last'],
    ['demand', 'cheap last deep'],
    ['root', 'last cheap deep'],
  ])('follows %s', (policy, order) => {
    const { submit, starts } = cluster([{ slots: 3 }], { policy });
    submit('deep', [template({ cost: 900 }), feeds(0), feeds(1)], { now: 1 });
    submit('cheap', [template({ cost: 1 }), feeds(0)], { now: 2 });
    submit('last', [template({ cost: 50 })], { now: 3 });
    expect(
      starts(3)
        .map((start) => start.split('0')[0])
        .join(' '),
    ).toBe(order);
  });

  it('lets small tasks pass one that does not fit, until it has waited long enough', () => {
    const { scheduler, submit, starts } = cluster([{ slots: 4 }], { policy: 'fifo', ageing: 10 });
    const [first] = submit('first', [template({ memory: 30 })]);
    submit('large', [template({ memory: 90 })]);
    const [early] = submit('early', [template({ memory: 30 })]);
    expect(starts()).toEqual(['first0 on a', 'early0 on a']);
    submit('late', [template({ memory: 30 })], { now: 10 });
    expect(starts(10)).toEqual([]);
    for (const request of [first, early]) scheduler.release(request);
    expect(starts(11)).toEqual(['large0 on a']);
  });

  it('keeps no worker from other pools for a task that its own pool holds back', () => {
    const { scheduler, submit, starts } = cluster([{ slots: 2 }], { policy: 'fifo', ageing: 1 });
    scheduler.setPool('batch', { tasks: 1 });
    submit('batch', [template({ tasks: 50 })], { pool: 'batch' });
    expect(starts()).toEqual(['batch0 on a']);
    submit('short', [template()], { now: 100 });
    expect(starts(100)).toEqual(['short0 on a']);
  });
});

describe('demand', () => {
  it.each([1e9, Infinity, NaN])('of %d runs alone, on the largest worker', (memory) => {
    const { scheduler, submit, starts } = cluster([{ slots: 2 }, { slots: 2, memory: 200 }]);
    const [first] = submit('q', [template({ tasks: 2, memory })]);
    expect(starts()).toEqual(['q0 on b']);
    scheduler.release(first);
    expect(starts()).toEqual(['q1 on b']);
  });

  it('is corrected from real use, for later tasks too', () => {
    const { scheduler, submit, starts } = cluster([{ slots: 9 }]);
    const [first] = submit('q', [template({ tasks: 5, memory: 80 })]);
    expect(starts()).toHaveLength(1);
    scheduler.correct(first, { memory: 30 });
    expect(starts()).toHaveLength(2);
    expect(poolSnapshots(scheduler)[0].used).toEqual({ memory: 90, io: 0, tasks: 3 });
    expect(
      taskSnapshots(scheduler)
        .map(({ state }) => state)
        .join(),
    ).toBe('running,running,running,ready,ready');
  });
});

describe('placement', () => {
  it('spreads tasks, and keeps to their pool and away from a draining worker', () => {
    const { scheduler, submit, starts } = cluster(['x', 'y', 'x', 'x'].map((pool) => ({ pool, slots: 2 })));
    scheduler.drain('d');
    submit('q', [template({ tasks: 5 })], { pool: 'x' });
    expect(starts()).toEqual(['q0 on a', 'q1 on c', 'q2 on a', 'q3 on c']);
  });

  it('sends a scan to the worker that read its partition before', () => {
    const { scheduler, submit, starts } = cluster([{}, {}, {}]);
    const scan = [template({ tasks: 3, tables: ['t'] })];
    const requests = submit('q', scan);
    expect(starts()).toEqual(['q0 on a', 'q1 on b', 'q2 on c']);
    submit('r', scan);
    scheduler.release(requests[2]);
    expect(starts()).toEqual(['r2 on c']);
    for (const request of requests.toReversed()) scheduler.release(request);
    expect(starts()).toEqual(['r0 on a', 'r1 on b']);
  });

  it.each([
    [1000, 'near0 on b'],
    [2000, 'far0 on b'],
  ])('gives a worker a task whose data it holds before one that is %d ms older: %s', (now, start) => {
    const { scheduler, submit, starts } = cluster([{}, {}], { policy: 'fifo' });
    const scanOf = (table) => [template({ tables: [table] })];
    const [, [second]] = [submit('first', scanOf('t')), submit('second', scanOf('u'))];
    expect(starts()).toEqual(['first0 on a', 'second0 on b']);
    submit('far', scanOf('t'));
    submit('near', scanOf('u'), { now });
    scheduler.release(second);
    expect(starts(now)).toEqual([start]);
  });

  it('sends a task to the worker that holds its input', () => {
    const { scheduler, submit, starts } = cluster([{}, {}]);
    const requests = submit('q', [
      template({ tasks: 2 }),
      template({ tasks: 2, inputs: [{ template: 0, from: 'same' }] }),
    ]);
    starts();
    for (const request of requests) scheduler.release(request);
    scheduler.request(requests[0].stage.query, { task: { template: 1, partition: 1 }, attempt: 1 }, 0);
    expect(starts()).toEqual(['q1 on b']);
  });
});
