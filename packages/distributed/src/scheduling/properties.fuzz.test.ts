/** The state machine and the scheduler together, under random graphs, limits and mishaps. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { producersOf } from '../graph/task-graph.js';
import { QueryMachine, replay } from '../state/query-machine.js';
import { POLICIES } from './policies.js';
import { Scheduler } from './scheduler.js';

const runs = (numRuns) => (import.meta.env.MODE === 'fuzz' ? { numRuns: 20 * numRuns } : { numRuns, seed: 1 });

/** A record of choices drawn as one number, which is many times quicker to generate. It shrinks to the first of each. */
function choices(options) {
  const fields = Object.entries(options);
  return fc.noBias(fc.nat(fields.reduce((count, [, values]) => count * values.length, 1) - 1)).map((number) => {
    const chosen = {};
    for (const [name, values] of fields) {
      chosen[name] = values[number % values.length];
      number = Math.floor(number / values.length);
    }
    return chosen;
  });
}
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

const templates = choices({
  tasks: [1, 2, 3, 3],
  memory: [0, 1, 3, 7, 20],
  io: [0, 2, 9],
  cost: [1, 50, 1e6],
  tables: [[], ['t']],
  varies: [false, false, true],
  consumer: upTo(4),
  secondConsumer: [undefined, undefined, 0, 1],
  from: ['all', 'same'],
});

/** Each template feeds one or two later ones. */
const graphs = fc.array(templates, { minLength: 1, maxLength: 5 }).map((shapes) => {
  const built = shapes.map(({ tasks, memory, io, cost, tables, varies }) => ({
    tasks,
    inputs: [],
    demand: { memory, io, cost },
    tables,
    varies,
  }));
  shapes.slice(0, -1).forEach(({ tasks, consumer, secondConsumer = consumer, from }, template) => {
    const later = built.slice(template + 1);
    for (const target of new Set([consumer, secondConsumer].map((choice) => later[choice % later.length]))) {
      target.inputs.push({ template, from: target.tasks === tasks ? from : 'all' });
    }
  });
  return { templates: built };
});

const clusters = choices({
  policy: Object.keys(POLICIES),
  ageing: [1, 5, 20],
  workers: [1, 2, 3],
  slots: [1, 2, 4],
  poolMemory: [Infinity, 4, 10],
  poolIo: [Infinity, 5],
  poolTasks: [Infinity, 1, 3],
  maxRunning: [Infinity, Infinity, 1],
  keepOutputs: [false, true],
  maxAttempts: [30, 3],
  maxFaults: [4, 2],
});

const MOVES = {
  finish: 14,
  kill: 3,
  join: 1,
  drain: 1,
  fault: 2,
  loseOutput: 3,
  repeatEvent: 2,
  restore: 1,
  submit: 3,
  endQuery: 1,
};
const moves = choices({
  move: Object.entries(MOVES).flatMap(([move, weight]) => Array(weight).fill(move)),
  pick: upTo(24),
});

const keyOf = ({ task, attempt }) => `${task.template}.${task.partition}#${attempt}`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const oneOf = (items, pick) => items[pick % items.length];

/** Plays the workers, and keeps its own account of what runs and what exists, to hold the other two to. */
class World {
  now = 0;
  queries = [];
  running = [];
  workers = new Map();
  joined = 0;

  constructor(cluster, waiting = []) {
    Object.assign(this, { cluster, waiting: [...waiting], scheduler: new Scheduler(cluster) });
    this.limits = { memory: cluster.poolMemory, io: cluster.poolIo, tasks: cluster.poolTasks };
    this.scheduler.setPool('limited', this.limits);
    for (let count = 0; count < cluster.workers; count++) this.join();
  }

  get open() {
    return this.queries.filter(({ machine }) => !machine.outcome);
  }

  start(graph, pool) {
    const { keepOutputs, maxAttempts, maxFaults, maxRunning } = this.cluster;
    const machine = new QueryMachine(graph, { keepOutputs, maxAttempts, maxFaults });
    const scheduled = this.scheduler.open({ id: 'q', graph, pool, maxRunning });
    const query = { graph, pool, machine, scheduled, requests: new Map(), outputs: new Map(), twin: undefined };
    this.queries.push(query);
    this.send(query, { kind: 'submitted' });
    return query;
  }

  send(query, partial) {
    const event = { ...partial, at: this.now };
    const actions = query.machine.apply(event);
    if (query.twin) assert.equal(JSON.stringify(query.twin.apply(event)), JSON.stringify(actions), 'a restore agrees');
    for (const action of actions) this[action.kind](query, action);
  }

  queue(query, action) {
    query.requests.set(keyOf(action), this.scheduler.request(query.scheduled, action, this.now));
  }

  run(query, { task, attempt, worker }) {
    const inputs = query.machine.inputsOf(task);
    assert.equal(inputs.length, producersOf(query.graph, task).length);
    const origins = new Map();
    for (const input of inputs) {
      assert.ok(query.outputs.has(keyOf(input)), 'no task runs before its inputs');
      mergeOrigins(origins, query.outputs.get(keyOf(input)).origins);
    }
    const { demand, varies } = query.graph.templates[task.template];
    if (varies) origins.set(keyOf({ task, attempt: 0 }), attempt);
    const missing = inputs.filter((input) => query.outputs.get(keyOf(input)).isLost);
    this.running.push({ query, task, attempt, worker, demand, origins, missing });
  }

  stop(query, action) {
    this.scheduler.release(query.requests.get(keyOf(action)));
    this.running = this.running.filter((run) => run.query !== query || keyOf(run) !== keyOf(action));
  }

  discard(query, action) {
    assert.ok(query.outputs.delete(keyOf(action)), 'an output is freed once');
  }

  end(run, end) {
    this.stop(run.query, run);
    if (end.kind === 'succeeded') run.query.outputs.set(keyOf(run), run);
    this.send(run.query, { ...end, task: run.task, attempt: run.attempt });
  }

  finish(pick) {
    const run = oneOf(this.running, pick);
    if (run)
      this.end(
        run,
        run.missing.length > 0 ? { kind: 'input-lost', inputs: run.missing.map(plain) } : { kind: 'succeeded' },
      );
  }

  fault(pick) {
    const run = oneOf(this.running, pick);
    if (run) this.end(run, { kind: 'failed', cause: oneOf(['fault', 'timeout'], pick), message: '' });
  }

  endQuery(pick) {
    const run = oneOf(this.running, pick);
    if (run && pick % 4 === 0) this.end(run, { kind: 'failed', cause: 'error', message: '' });
    if (run && pick % 4 === 1) this.send(run.query, { kind: 'cancelled' });
  }

  loseOutput(pick) {
    const output = oneOf(
      this.open.flatMap(({ outputs }) => [...outputs.values()]),
      pick,
    );
    if (output) output.isLost = true;
  }

  repeatEvent(pick) {
    const query = oneOf(this.queries, pick);
    const event = query && oneOf(query.machine.log.events, pick);
    if (event && event.kind !== 'worker-lost')
      assert.equal(query.machine.apply(event).length, 0, 'a repeat is ignored');
  }

  restore(pick) {
    const query = oneOf(this.open, pick);
    if (!query) return;
    const checkpoint = JSON.parse(JSON.stringify(query.machine.checkpoint()));
    query.twin = QueryMachine.restore(query.graph, query.machine.log.recovery, checkpoint);
  }

  submit(pick) {
    if (this.waiting.length > 0) this.start(this.waiting.pop(), oneOf(['limited', 'limited', 'free'], pick));
  }

  join() {
    const worker = { id: `w${this.joined}`, slots: this.cluster.slots, memory: oneOf([8, 5, 12], this.joined++) };
    this.workers.set(worker.id, { ...worker, draining: false });
    this.scheduler.join(worker);
  }

  drain(pick) {
    const worker = oneOf([...this.workers.values()], pick);
    if (!worker) return;
    worker.draining = true;
    this.scheduler.drain(worker.id);
  }

  kill(pick) {
    const worker = oneOf([...this.workers.keys()], pick);
    if (!worker) return;
    this.workers.delete(worker);
    this.scheduler.leave(worker);
    for (const query of this.open) this.send(query, { kind: 'worker-lost', worker });
    if (pick % 3 > 0) this.join();
  }

  tick() {
    this.now++;
    for (const { request, worker } of this.scheduler.schedule(this.now)) {
      const { id } = worker.spec;
      assert.equal(this.workers.get(id).draining, false);
      const query = this.queries.find(({ scheduled }) => scheduled === request.stage.query);
      this.send(query, { kind: 'placed', task: request.task, attempt: request.attempt, worker: id });
      this.checkLimits(this.running.at(-1));
    }
  }

  /** A task that is larger than a limit shares it with no other that needs any. */
  checkLimits({ query, worker }) {
    const within = (runs, resource, limit) =>
      runs.filter(({ demand }) => demand[resource] > 0).length <= 1 ||
      sum(runs, (run) => this.chargeOf(run, resource)) <= limit;
    const onWorker = this.running.filter((run) => run.worker === worker);
    const inPool = this.running.filter((run) => run.query.pool === 'limited');
    assert.ok(onWorker.length <= this.cluster.slots && within(onWorker, 'memory', this.workers.get(worker).memory));
    assert.ok(inPool.length <= this.limits.tasks);
    assert.ok(within(inPool, 'memory', this.limits.memory) && within(inPool, 'io', this.limits.io));
    assert.ok(this.running.filter((run) => run.query === query).length <= this.cluster.maxRunning);
  }

  /** No task can hold more than its pool allows, or than its worker has. */
  chargeOf({ query, worker, demand }, resource) {
    const poolLimit = query.pool === 'limited' ? this.limits[resource] : Infinity;
    return Math.min(demand[resource], poolLimit, resource === 'memory' ? this.workers.get(worker).memory : Infinity);
  }
}

const plain = ({ task, attempt }) => ({ task, attempt });

function mergeOrigins(into, origins) {
  for (const [task, attempt] of origins) {
    assert.equal(into.get(task) ?? attempt, attempt, 'two attempts of a varying task are never mixed');
    into.set(task, attempt);
  }
}

function checkEnded({ machine, outputs }) {
  const { outcome, log } = machine;
  const result = outcome.kind === 'succeeded' ? outcome.outputs.map(keyOf) : [];
  const isKept = log.recovery.keepOutputs && outcome.kind === 'succeeded';
  if (!isKept) assert.equal(String([...outputs.keys()].sort()), String(result), 'all but the result is freed');
  const origins = new Map();
  for (const key of result) mergeOrigins(origins, outputs.get(key).origins);
  const replayed = replay(log);
  assert.equal(
    JSON.stringify([replayed.outcome, replayed.log.transitions]),
    JSON.stringify([outcome, log.transitions]),
  );
}

test('every query ends, within the limits, each task after its inputs, and its log replays', () => {
  const seen = new Set();
  const queries = fc.array(graphs, { minLength: 1, maxLength: 2 });
  const property = fc.property(
    clusters,
    queries,
    fc.array(moves, { maxLength: 40, size: 'max' }),
    (cluster, queries, moves) => {
      const world = new World(cluster, queries);
      for (const { move, pick } of [{ move: 'submit', pick: 0 }, ...moves]) {
        world[move](pick);
        world.tick();
      }
      world.join();
      for (world.tick(); world.open.length > 0; world.tick()) {
        assert.ok(world.running.length > 0 && world.now < 1000, 'every query ends');
        world.finish(0);
      }
      for (const query of world.queries) {
        checkEnded(query);
        seen.add(query.machine.outcome.cause ?? query.machine.outcome.kind);
        for (const { reason } of query.machine.log.transitions) if (reason) seen.add(reason);
      }
      for (const { used } of world.scheduler.pools.values()) assert.equal(used.memory + used.io + used.tasks, 0);
    },
  );
  fc.assert(property, runs(10_000));
  expect([...seen].sort().join(' ')).toBe(
    'cancelled error exhausted fault input-changed input-lost not-needed output-lost query-ended succeeded timeout worker-lost',
  );
});

const SMALL = { templates: [{ tasks: 1, inputs: [], demand: { memory: 1, io: 1, cost: 0 }, tables: ['t'] }] };

/** Whether a query ends while small ones, which every policy but FIFO prefers, never stop coming. */
function endsInFlood(cluster, graph, ticks) {
  const world = new World(cluster);
  const flood = () => {
    world.queries = world.open;
    while (world.queries.length - world.running.length < 6)
      world.start(SMALL, oneOf(['limited', 'free'], world.now + world.queries.length));
    world.tick();
  };
  for (let count = 0; count < 4; count++) flood();
  const { machine } = world.start(graph, 'limited');
  while (!machine.outcome && world.now < ticks) {
    world.finish(0);
    flood();
  }
  return machine.outcome?.kind === 'succeeded';
}

test('no query starves', () => {
  fc.assert(
    fc.property(clusters, graphs, (cluster, graph) => endsInFlood(cluster, graph, 20_000)),
    runs(200),
  );
});

test.each([
  ['fifo', 'needs a whole worker', 4, { memory: 8, io: 0, cost: 0 }],
  ['demand', 'costs more', 1, { memory: 1, io: 0, cost: 100 }],
  ['root', 'is further from its root', 1, { memory: 1, io: 0, cost: 0 }],
])('under %s, a task that %s starves without ageing', (policy, _, slots, demand) => {
  const cluster = { policy, workers: 1, slots, maxAttempts: 1, maxFaults: 1, maxRunning: Infinity };
  const limits = { poolMemory: Infinity, poolIo: Infinity, poolTasks: Infinity };
  const [small] = SMALL.templates;
  const graph = {
    templates: [
      { ...small, demand },
      { ...small, inputs: [{ template: 0, from: 'all' }] },
    ],
  };
  expect(endsInFlood({ ...cluster, ...limits, ageing: Infinity }, graph, 2000)).toBe(false);
  expect(endsInFlood({ ...cluster, ...limits, ageing: 10 }, graph, 200)).toBe(true);
});
