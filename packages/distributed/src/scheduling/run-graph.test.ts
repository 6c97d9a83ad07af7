import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { replay } from '../state/query-machine.js';
import { Dispatcher } from './dispatcher.js';
import { runGraph } from './run-graph.js';

const template = (tasks, ...inputs) => ({ tasks, inputs, demand: { memory: 10, io: 0, cost: 1 }, tables: [] });
const graph = {
  templates: [template(3), template(3, { template: 0, from: 'same' }), template(1, { template: 1, from: 'all' })],
};
const nameOf = ({ template, partition }) => `${template}.${partition}`;

/** Starts a query whose outputs spell out what they were made from. `work` runs within each task. */
function start(work = () => {}, { workers = ['here'], signal, ...query } = {}) {
  const dispatcher = new Dispatcher();
  for (const id of workers) dispatcher.join({ id, slots: 4, memory: 100 });
  const seen = { dispatcher, started: [], held: new Set(), log: undefined };
  const runner = {
    async runTask(run) {
      seen.started.push(nameOf(run.task));
      await work(run, dispatcher);
      for (const input of run.inputs.flat()) expect(seen.held).toContain(input);
      const output = { text: `${nameOf(run.task)}(${run.inputs.flat().map(({ text }) => text)})` };
      seen.held.add(output);
      return output;
    },
    discard: (output) => expect(seen.held.delete(output)).toBe(true),
    onEnd: (log) => (seen.log = log),
  };
  return Object.assign(seen, { result: runGraph(dispatcher, { id: 'q', graph, ...query }, runner, signal) });
}

const RESULT = [{ text: '2.0(1.0(0.0()),1.1(0.1()),1.2(0.2()))' }];

describe('runGraph', () => {
  it('gives the result, frees all else, and leaves a log that replays', async () => {
    const run = start();
    expect(await run.result).toEqual(RESULT);
    expect([...run.held]).toEqual(RESULT);
    expect(replay(run.log).log).toEqual(run.log);
    expect(run.dispatcher.pools()[0].used).toEqual({ memory: 0, io: 0, tasks: 0 });
  });

  it('runs one task at a time if told to', async () => {
    const running = [];
    const count = (_, dispatcher) => running.push(dispatcher.tasks().filter(({ worker }) => worker).length);
    await start(count, { maxRunning: 1 }).result;
    expect(running).toEqual(Array(7).fill(1));
  });

  it("throws a task's error once the others have stopped", async () => {
    const error = new Error('division by zero');
    const run = start(async ({ task }) => {
      if (nameOf(task) === '1.0') throw error;
      if (task.partition > 0) await setImmediate();
    });
    await expect(run.result).rejects.toBe(error);
    expect(run.started).toEqual(['0.0', '0.1', '0.2', '1.0']);
    expect([run.held.size, run.dispatcher.tasks()]).toEqual([0, []]);
  });

  it('is cancelled from within a task, and while it waits for a worker', async () => {
    for (const workers of [['here'], []]) {
      const controller = new AbortController();
      const run = start(({ task }) => task.template === 1 && controller.abort(), {
        workers,
        signal: controller.signal,
      });
      if (workers.length === 0) controller.abort();
      await expect(run.result).rejects.toMatchObject({ code: 'CANCELLED' });
      expect([run.held.size, run.dispatcher.tasks()]).toEqual([0, []]);
    }
  });
});
