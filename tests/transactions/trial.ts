/** Takes a database and the reference through the same steps. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Database } from '@planisphere/database';
import { expect } from 'vitest';
import { apply, commit, EMPTY, linesOf, SCHEMA, sqlOf, TABLES } from './reference.js';
import { CONNECTIONS } from './steps.js';

const DONE = 'done';

function orders(items) {
  if (items.length === 0) return [[]];
  return items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}

/** Fails the writes of durable databases when it is told to. */
export class Faults {
  fired = 0;
  /** How many more writes succeed before one fails. */
  countdown = Infinity;
  isDiskGone = false;

  beforeWrite = () => {
    if (this.countdown-- !== 0 && !this.isDiskGone) return;
    this.fired++;
    throw new Error('injected failure');
  };
}

export class Trial {
  head = EMPTY;
  alteration = undefined;

  /** With a `path`, the last connection belongs to a second database on the same folder, as in another process. */
  constructor(options, faults = new Faults()) {
    this.options = { ...options, threads: 1, warmUp: false, learning: false, sampling: false };
    this.faults = faults;
  }

  async run(steps) {
    await this.open();
    try {
      await this.databases[0].query(SCHEMA);
      for (const step of steps) {
        await this[step.kind](step);
        await nextTurn();
      }
      await this.commitAll();
      await this.finishAlter();
      this.faults.countdown = Infinity;
      for (const connection of this.connections.keys()) await this.read({ connection });
      if (this.options.path) await this.reopen();
      else await this.expectNoLeak();
    } finally {
      await this.close();
    }
  }

  async open() {
    const first = await Database.open(this.options);
    // An existing database has its own number of partitions.
    if (this.options.path) delete this.options.partitions;
    this.databases = this.options.path ? [first, await Database.open(this.options)] : [first];
    this.connections = Array.from({ length: CONNECTIONS }, (_, at) =>
      at === 0 ? first : this.databases.at(at === CONNECTIONS - 1 ? -1 : 0).connect(),
    );
    this.transactions = this.connections.map(() => undefined);
  }

  close() {
    return Promise.all(this.databases.map((db) => db.close()));
  }

  /** The code of the statement's error. Undefined if it failed when a fault was injected. */
  async outcomeOf(connection, sql) {
    const { fired } = this.faults;
    try {
      await this.connections[connection].query(sql);
      return DONE;
    } catch (error) {
      if (this.faults.fired > fired && error.message.includes('injected')) return undefined;
      if (!error.code || error.code === 'INTERNAL') throw error;
      return error.code;
    }
  }

  /** Whether the statement took effect. It must do so exactly if the reference gives a state. */
  async agrees(connection, sql, expected) {
    const outcome = await this.outcomeOf(connection, sql);
    if (outcome) expect(outcome, sql).toBe(typeof expected === 'string' ? expected : DONE);
    return outcome === DONE;
  }

  async write({ connection, write }) {
    const transaction = this.transactions[connection];
    const next = apply(transaction?.state ?? this.head, write);
    if (!(await this.agrees(connection, sqlOf(write), next))) return;
    if (transaction) transaction.state = next;
    else this.head = next;
  }

  async begin({ connection }) {
    if (this.transactions[connection]) return;
    await this.connections[connection].query('BEGIN');
    this.transactions[connection] = { base: this.head, state: this.head };
  }

  async commit({ connection }) {
    if (!this.transactions[connection]) return;
    const next = commit(this.head, this.transactions[connection]);
    this.transactions[connection] = undefined;
    if (await this.agrees(connection, 'COMMIT', next)) this.head = next;
    await this.read({ connection });
  }

  /** Commits that overlap must end as they would in some order. */
  async commitAll() {
    this.faults.countdown = Infinity;
    const open = this.transactions.flatMap((transaction, connection) =>
      transaction ? { transaction, connection } : [],
    );
    const outcomes = await Promise.all(open.map(({ connection }) => this.outcomeOf(connection, 'COMMIT')));
    const heads = orders([...open.keys()]).flatMap((order) => {
      let { head } = this;
      for (const at of order) {
        const next = commit(head, open[at].transaction);
        if (outcomes[at] && outcomes[at] !== (typeof next === 'string' ? next : DONE)) return [];
        if (outcomes[at] === DONE) head = next;
      }
      return head;
    });
    expect(heads, `no order of the commits gives ${outcomes}`).not.toEqual([]);
    this.transactions.fill(undefined);
    [this.head] = heads;
    await this.read({ connection: 0 });
  }

  async rollback({ connection }) {
    if (this.transactions[connection]) await this.connections[connection].query('ROLLBACK');
    this.transactions[connection] = undefined;
  }

  /** A window over a column needs no shuffle if the table is distributed by it, and so finds misplaced rows. */
  async read({ connection }) {
    const state = this.transactions[connection]?.state ?? this.head;
    const lines = [];
    for (const name of TABLES.filter((name) => state[name])) {
      const column = state[name].writes % 2 === 0 ? 'k' : 'v';
      const sql = `SELECT k, v, note, count(*) OVER (PARTITION BY ${column}) AS peers FROM ${name}`;
      for (const row of (await this.connections[connection].query(sql)).toObjects()) {
        expect(row.peers, sql).toBe(state[name].rows.filter((other) => other[column] === row[column]).length);
        lines.push(`${name} ${row.k} ${row.v} ${row.note}`);
      }
    }
    expect(lines.sort()).toEqual(linesOf(state));
  }

  /** It runs beside the next steps. */
  async alter({ connection, sql }) {
    await this.finishAlter();
    const { fired } = this.faults;
    const db = this.databases.at(connection === CONNECTIONS - 1 ? -1 : 0);
    const failure = db
      .connect()
      .query(sql)
      .then(
        () => undefined,
        (error) => error,
      );
    this.alteration = { sql, failure, fired, isCancelled: false };
  }

  async finishAlter() {
    if (!this.alteration) return;
    const { sql, failure, fired, isCancelled } = this.alteration;
    const error = await failure;
    this.alteration = undefined;
    const mayStop = error?.code === 'CANCELLED' && (isCancelled || sql.includes('extra'));
    if (error && !mayStop && !(this.faults.fired > fired && error.message.includes('injected'))) throw error;
  }

  async cancelAlter() {
    if (this.alteration) this.alteration.isCancelled = true;
    if (!this.transactions[0]) await this.agrees(0, 'ALTER DATABASE CANCEL REDISTRIBUTION', this.head);
  }

  failWrite({ after }) {
    this.faults.countdown = after;
  }

  async reopen() {
    await this.finishAlter();
    await this.close();
    this.faults.isDiskGone = false;
    await this.open();
    await this.read({ connection: 0 });
  }

  /** Nothing more reaches the disk, so a redistribution is left half done. The same statement then resumes it. */
  async crash() {
    const sql = this.alteration?.sql;
    this.faults.isDiskGone = true;
    await this.reopen();
    if (sql) await this.alter({ connection: 0, sql });
  }

  async expectNoLeak() {
    const [db] = this.databases;
    await db.query('DROP TABLE IF EXISTS child, parent, bag, extra');
    expect(db.usedBytes).toBe(0);
  }
}
