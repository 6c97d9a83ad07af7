import { describe, expect, it } from 'vitest';
import { QueryMachine } from '../state/query-machine.js';
import { countRecoveries } from '../state/transition-log.js';
import { fitsInWorkflow, MAX_PENDING, MAX_PENDING_BYTES } from './limits.js';
import { RECOVERY, unpackOrder } from './protocol.js';
import { QueryDriver } from './query-driver.js';

const demand = { memory: 1, io: 1, cost: 1 };
const template = (tasks, ...inputs) => ({
  tasks,
  inputs: inputs.map((template) => ({ template, from: 'all' })),
  demand,
  tables: [],
});
const worker = (number) => `http://127.0.0.1:${40_000 + number}#life`;
const NOTHING = { lostWorkers: [], lostOutputs: [], placements: [] };

/** Stands for Temporal and the front end: it places whatever is ready, and ends attempts when told. */
function workflow(...templates) {
  const input = { query: { id: 'q' }, graph: { templates } };
  const launched = [];
  const events = [];
  const launch = (worker, order) => {
    const attempt = { worker, order, isStopped: false };
    launched.push(attempt);
    return { ended: new Promise((end) => (attempt.end = end)), stop: () => (attempt.isStopped = true) };
  };
  const run = {
    launched,
    driver: new QueryDriver(input, launch),
    consult(advice = {}, place = ({ task }) => worker(task.partition)) {
      const report = run.driver.report();
      events.splice(report.reported, Infinity, ...report.events);
      const placements = report.ready.map((attempt) => ({ ...attempt, worker: place(attempt) }));
      run.driver.follow({ ...NOTHING, placements, ...advice });
      return report;
    },
    async end(outcome = { kind: 'succeeded' }) {
      for (const { end } of launched.splice(0)) end(outcome);
      await new Promise(setImmediate);
    },
    renew() {
      const carried = JSON.parse(JSON.stringify(run.driver.carried));
      run.driver = new QueryDriver({ ...input, carried }, launch);
    },
    async finish() {
      while (!run.consult().outcome) await run.end();
      const machine = new QueryMachine(input.graph, RECOVERY);
      for (const event of events) machine.apply(event);
      expect(machine.outcome).toEqual(run.driver.outcome);
      return machine.log;
    },
  };
  return run;
}

describe("a query's workflow", () => {
  it('tells a task where its inputs are', async () => {
    const run = workflow(template(2), template(1, 0));
    run.consult();
    await run.end();
    run.consult();
    expect(unpackOrder(run.launched[0].order).inputs).toEqual([
      { task: { template: 0, partition: 0 }, attempt: 1, address: 'http://127.0.0.1:40000' },
      { task: { template: 0, partition: 1 }, attempt: 1, address: 'http://127.0.0.1:40001' },
    ]);
  });

  it("keeps 1,024 partitions on as many workers within Temporal's limits", async () => {
    const run = workflow(template(1024), template(1024), template(64, 0, 1), template(1, 2));
    const rounds = [];
    while (!run.consult().outcome) {
      const sizes = run.launched.map(({ order }) => JSON.stringify(order).length);
      rounds.push(sizes.length);
      expect(sizes.slice(1).reduce((sum, size) => sum + size, 0)).toBeLessThan(MAX_PENDING_BYTES);
      await run.end();
    }
    expect(rounds).toEqual([MAX_PENDING, MAX_PENDING, 48, 40, 24, 1]);
  });

  it('holds only as many tasks as fit in a payload', () => {
    const graphOf = (templates) => ({ templates: Array(templates).fill(template(1024)) });
    expect([fitsInWorkflow(graphOf(90)), fitsInWorkflow(graphOf(100))]).toEqual([true, false]);
    const checkpoint = new QueryMachine(graphOf(90)).checkpoint();
    expect(JSON.stringify([graphOf(90), checkpoint]).length).toBeLessThan(2e6);
  });

  it('hands its state to a new run once its tasks have ended', async () => {
    const run = workflow(template(3), template(3, 0), template(1, 1));
    run.consult();
    run.driver.pause();
    run.consult();
    expect(run.driver.carried).toBeUndefined();
    await run.end();
    expect(run.consult().ready).toEqual([]);
    run.renew();
    run.consult({ lostWorkers: [worker(1)] });
    expect(run.launched).toEqual([]);
    expect(countRecoveries(await run.finish())).toEqual({ retries: 1, reruns: 1 });
  });

  it('stops the attempts of a lost worker, and ignores how they end', async () => {
    const run = workflow(template(2));
    run.consult();
    run.consult({ lostWorkers: [worker(0)] });
    expect(run.launched.map(({ isStopped }) => isStopped)).toEqual([true, false]);
    await run.end();
    expect(run.consult()).toMatchObject({ ready: [{ attempt: 2 }], successes: [{}], workers: [worker(1)] });
  });

  it('makes a lost result again, from what its lost worker held too', async () => {
    const run = workflow(template(2), template(1, 0));
    await run.finish();
    run.consult({ lostWorkers: [worker(0)] });
    expect(run.driver.hasNews).toBe(false);
    run.consult({ lostWorkers: [worker(0)], lostOutputs: run.driver.outcome.outputs });
    const { transitions } = await run.finish();
    const reruns = transitions.filter(({ to, attempt }) => to === 'running' && attempt === 2).map(({ task }) => task);
    expect(reruns).toContainEqual({ template: 0, partition: 0 });
    expect(run.driver.outcome.outputs).toMatchObject([{ attempt: 2 }]);
  });

  it.each([
    [{ kind: 'error', code: 'DIVISION_BY_ZERO', message: 'oops' }, 'DIVISION_BY_ZERO', 1],
    [{ kind: 'failed', code: 'BAD_FILE', message: 'oops' }, 'BAD_FILE', 4],
    [{ kind: 'broken', cause: 'timeout', message: 'oops' }, 'UNAVAILABLE', 4],
  ])('gives up on %j', async (outcome, code, attempts) => {
    const run = workflow(template(1));
    for (let attempt = 0; attempt < attempts; attempt++) {
      expect(run.consult().outcome).toBeUndefined();
      await run.end(outcome);
    }
    expect(run.consult()).toMatchObject({
      code,
      outcome: { kind: 'failed', message: expect.stringContaining('oops') },
    });
  });
});
