import { describe, expect, it } from 'vitest';
import { QueryMachine, replay } from './query-machine.js';
import { countRecoveries } from './transition-log.js';

const demand = { memory: 1, io: 1, cost: 1 };
const template = (tasks, ...inputs) => ({ tasks, inputs, demand, tables: [] });
const all = (template) => ({ template, from: 'all' });
const same = (template) => ({ template, from: 'same' });

/** Two scans, a task for each, and a gather. */
const CHAIN = { templates: [template(2), template(2, same(0)), template(1, all(1))] };

/** Drives a machine with attempts spelled `template.partition#attempt`, and spells its actions alike. */
function query(graph, recovery) {
  const machine = new QueryMachine(graph, recovery);
  const parse = (name) => {
    const [template, partition, attempt = 1] = name.split(/[.#]/).map(Number);
    return { task: { template, partition }, attempt };
  };
  const send = (event) =>
    machine
      .apply({ at: machine.log.events.length, ...event })
      .map(({ kind, task, attempt }) => `${kind} ${task.template}.${task.partition}#${attempt}`);
  const place = (name, worker = 'a') => send({ kind: 'placed', ...parse(name), worker });
  const succeed = (name) => send({ kind: 'succeeded', ...parse(name) });
  return {
    machine,
    send,
    place,
    succeed,
    first: send({ kind: 'submitted' }),
    run: (name, worker) => (place(name, worker), succeed(name)),
    fail: (name, cause) => send({ kind: 'failed', ...parse(name), cause, message: 'oops' }),
    miss: (name, input) => send({ kind: 'input-lost', ...parse(name), inputs: [parse(input)] }),
    lose: (worker) => send({ kind: 'worker-lost', worker }),
  };
}

describe('a query', () => {
  it('queues a task once its inputs exist, and frees an output once it is read', () => {
    const { machine, first, run } = query(CHAIN);
    expect(first).toEqual(['queue 0.0#1', 'queue 0.1#1']);
    expect(run('0.1')).toEqual(['queue 1.1#1']);
    expect(run('1.1')).toEqual(['discard 0.1#1']);
    run('0.0');
    expect(run('1.0')).toEqual(['discard 0.0#1', 'queue 2.0#1']);
    expect(run('2.0', 'b')).toEqual(['discard 1.0#1', 'discard 1.1#1']);
    expect(machine.outcome).toEqual({
      kind: 'succeeded',
      outputs: [{ task: { template: 2, partition: 0 }, attempt: 1, worker: 'b' }],
    });
  });

  it('retries a task alone, a bounded number of times', () => {
    const { machine, place, fail } = query(CHAIN, { maxFaults: 2 });
    place('0.0');
    expect(fail('0.0', 'timeout')).toEqual(['queue 0.0#2']);
    place('0.0#2');
    expect(fail('0.0#2', 'fault')).toEqual(['stop 0.1#1']);
    expect(machine.outcome).toMatchObject({ cause: 'exhausted', message: 'Task 0.0 failed 2 times: oops' });
  });

  it('forgives a timeout on a worker that turns out to be lost', () => {
    const { machine, place, fail, lose } = query(CHAIN, { maxFaults: 2 });
    for (const attempt of [1, 2, 3]) {
      place(`0.0#${attempt}`, `w${attempt}`);
      lose(`w${attempt - 1}`);
      fail(`0.0#${attempt}`, 'timeout');
    }
    expect(machine.outcome).toBeUndefined();
  });

  it('does not retry its own error', () => {
    const { machine, run, place, fail } = query(CHAIN);
    run('0.0');
    place('0.1');
    expect(fail('0.1', 'error')).toEqual(['stop 1.0#1', 'discard 0.0#1']);
    expect(machine.outcome).toMatchObject({ kind: 'failed', cause: 'error', message: 'oops' });
  });

  it('counts lost workers against the larger bound', () => {
    const { machine, place, lose } = query({ templates: [template(1)] });
    for (let attempt = 1; attempt <= 30; attempt++) {
      expect(machine.outcome).toBeUndefined();
      place(`0.0#${attempt}`);
      lose('a');
    }
    expect(machine.outcome).toMatchObject({ cause: 'exhausted' });
  });

  it.each([
    [false, ['discard 1.0#1', 'queue 0.0#2']],
    [true, ['discard 1.0#1', 'queue 1.0#2']],
  ])('reruns what a lost input was made from, with keepOutputs %s', (keepOutputs, actions) => {
    const { machine, run, place, miss } = query(CHAIN, { keepOutputs });
    for (const name of ['0.0', '0.1', '1.0', '1.1']) run(name);
    place('2.0');
    expect(miss('2.0', '1.0')).toEqual(actions);
    expect(machine.stateOf({ template: 2, partition: 0 })).toBe('blocked');
  });

  it("reruns only those of a lost worker's outputs that are still needed", () => {
    const { machine, run, lose } = query(CHAIN, { keepOutputs: true });
    run('0.0', 'a');
    run('1.0', 'b');
    run('0.1', 'a');
    expect(lose('a')).toEqual(['discard 0.0#1', 'discard 0.1#1', 'queue 0.1#2', 'stop 1.1#1']);
    for (const name of ['0.1#2', '1.1', '2.0']) run(name, 'b');
    expect(machine.outcome.kind).toBe('succeeded');
    expect(countRecoveries(machine.log)).toEqual({ retries: 1, reruns: 1 });
    expect(replay(JSON.parse(JSON.stringify(machine.log))).log).toEqual(machine.log);
  });

  it('stops a rerun when its consumer had read the input after all', () => {
    const { run, place, lose, succeed } = query(CHAIN);
    run('0.0', 'a');
    place('1.0', 'b');
    expect(lose('a')).toEqual(['discard 0.0#1', 'queue 0.0#2']);
    expect(succeed('1.0')).toEqual(['stop 0.0#2']);
  });

  it('undoes what was made from a task whose rows vary, when it must run again', () => {
    const { run, place, lose } = query({
      templates: [{ ...template(1), varies: true }, template(3, all(0)), template(1, all(1))],
    });
    run('0.0', 'a');
    run('1.0', 'b');
    place('1.1', 'b');
    expect(lose('a')).toEqual(['discard 0.0#1', 'discard 1.0#1', 'stop 1.1#1', 'stop 1.2#1', 'queue 0.0#2']);
    expect(run('0.0#2', 'b')).toEqual(['queue 1.0#2', 'queue 1.1#2', 'queue 1.2#1']);
  });

  it('makes its result again if that is lost before it is fetched', () => {
    const { machine, run, send } = query({ templates: [template(1), template(2, all(0))] }, { keepOutputs: true });
    for (const name of ['0.0', '1.0', '1.1']) run(name);
    expect(send({ kind: 'output-lost', outputs: machine.outcome.outputs.slice(1) })).toEqual([
      'discard 1.1#1',
      'queue 1.1#2',
    ]);
    expect(machine.outcome).toBeUndefined();
    run('1.1#2');
    expect(machine.outcome.outputs.map(({ attempt }) => attempt)).toEqual([1, 2]);
  });

  it('ignores late and repeated events', () => {
    const { machine, place, lose, succeed, run, miss } = query(CHAIN);
    place('0.0', 'a');
    lose('a');
    expect([succeed('0.0#1'), place('0.0#1')]).toEqual([[], []]);
    run('0.0#2', 'b');
    expect(succeed('0.0#2')).toEqual([]);
    place('1.0', 'b');
    expect(miss('1.0', '0.0#1')).toEqual(['queue 1.0#2']);
    expect(machine.inputsOf({ template: 1, partition: 0 })).toMatchObject([{ attempt: 2, worker: 'b' }]);
  });

  it('stops its tasks and frees its outputs when cancelled', () => {
    const { machine, run, place, send } = query(CHAIN);
    run('0.0');
    place('0.1');
    expect(send({ kind: 'cancelled' })).toEqual(['stop 0.1#1', 'stop 1.0#1', 'discard 0.0#1']);
    expect(machine.outcome).toEqual({ kind: 'cancelled' });
  });

  it('runs an exchange of 400 million edges', () => {
    const { machine, run } = query({ templates: [template(20_000), template(20_000, all(0))] });
    for (const stage of [0, 1]) for (let partition = 0; partition < 20_000; partition++) run(`${stage}.${partition}`);
    expect(machine.outcome.outputs).toHaveLength(20_000);
  });
});
