import { WaitingLine } from './waiting-line.js';

/** What the running queries of a pool may take together. Infinity is no limit. */
export interface AdmissionLimits {
  readonly memory: number;
  readonly io: number;
  readonly concurrency: number;
}

/** The memory that a query is expected to hold at once. */
export interface MemoryNeed {
  readonly bytes: number;
  /** Whether a run has shown it. Otherwise it is the optimizer's guess. */
  readonly isMeasured: boolean;
}

export interface AdmissionRequest {
  /** Groups take turns. */
  readonly group: string;
  readonly memory: MemoryNeed;
  readonly io: number;
  /** Whether it should be over in moments. */
  readonly isBrief: boolean;
  /** Whether others wait for something that it holds, as they do for a writer. It goes next but one. */
  readonly isUrgent: boolean;
}

/** A `paused` query holds memory while it waits for its reader, and a `stalled` one may do so for ever. */
export type AdmissionState = 'waiting' | 'running' | 'paused' | 'stalled';

/** Where a query stands in its pool. */
export interface Standing {
  readonly state: AdmissionState;
  readonly need: MemoryNeed;
  readonly reserved: number;
  /** Whether it was given all the memory that there was, so that waiting for more is of no use. */
  readonly hasAll: boolean;
}

interface Entry<Query> extends Omit<AdmissionRequest, 'memory'> {
  readonly query: Query;
  state: AdmissionState;
  need: MemoryNeed;
  reserved: number;
  hasAll: boolean;
  isCheap: boolean;
  /** How many cheap queries have taken a place that could have been its. */
  overtakes: number;
}

/** What some queries take. */
interface Load {
  memory: number;
  io: number;
  running: number;
}

/** Dear queries leave this share of memory and I/O to cheap ones, each of which takes at most half of it. */
const CHEAP_SHARE = 1 / 8;
/** A guess, which may be far too high, never gets more of a pool than this. */
const GUESS_SHARE = 3 / 4;
const MAX_OVERTAKES = 8;
/** Keeps sums of wild estimates exact. */
const MAX_IO = 2 ** 40;
const NO_LOAD: Load = { memory: 0, io: 0, running: 0 };

/**
 * Decides which of a pool's queries run. It has no clock or I/O: tell it what happened, then ask `admit`.
 *
 * No query waits for memory while it runs. One that cannot `grow` gives up all it has and is requeued with a larger
 * need, and the first in line always starts once nothing runs. So a pool cannot deadlock.
 */
export class Admission<Query> {
  /** The memory that the machine has for the pool. Unlike the limit it is advice, which a query alone may pass. */
  room = Infinity;
  private readonly entries = new Map<Query, Entry<Query>>();
  private readonly cheapLine = new WaitingLine<Entry<Query>>();
  private readonly dearLine = new WaitingLine<Entry<Query>>();
  private readonly cheapLoad = { ...NO_LOAD };
  private readonly dearLoad = { ...NO_LOAD };
  private paused = 0;
  private stalledBytes = 0;

  constructor(public limits: AdmissionLimits) {}

  get waiting(): number {
    return this.cheapLine.length + this.dearLine.length;
  }

  get load(): Readonly<Load> {
    const { cheapLoad: cheap, dearLoad: dear } = this;
    return { memory: cheap.memory + dear.memory, io: cheap.io + dear.io, running: cheap.running + dear.running };
  }

  /** The most memory that a query can come by, however long it waits. */
  get attainable(): number {
    return Math.max(0, this.limits.memory - this.stalledBytes);
  }

  standingOf(query: Query): Standing {
    return this.entryOf(query);
  }

  submit(query: Query, { group, memory, io, isBrief, isUrgent }: AdmissionRequest): void {
    const entry: Entry<Query> = {
      query,
      group,
      io: Math.floor(Math.min(io, GUESS_SHARE * this.limits.io, MAX_IO)),
      isBrief,
      isUrgent,
      state: 'waiting',
      need: memory,
      reserved: 0,
      hasAll: false,
      isCheap: false,
      overtakes: 0,
    };
    this.entries.set(query, entry);
    this.enqueue(entry);
  }

  /** Starts every query whose turn has come, and gives them in that order. */
  admit(): Query[] {
    const started: Query[] = [];
    for (let entry = this.next(); entry; entry = this.next()) {
      this.start(entry);
      started.push(entry.query);
    }
    return started;
  }

  /** Raises a running query's reservation to `bytes`, if no other query has a claim to them. */
  grow(query: Query, bytes: number): boolean {
    const entry = this.entryOf(query);
    const more = bytes - entry.reserved;
    const isAlone = this.load.running === 1 && this.paused === 0;
    return (isAlone || entry.hasAll || this.hasRoom(entry, more, this.cheapLoad.memory)) && this.insist(query, bytes);
  }

  /** As `grow`, but only the limit can refuse it. */
  insist(query: Query, bytes: number): boolean {
    const entry = this.entryOf(query);
    if (this.load.memory + bytes - entry.reserved > this.limits.memory) return false;
    this.change(entry, entry.state, bytes);
    return true;
  }

  /** Lowers a running query's reservation. */
  trim(query: Query, bytes: number): void {
    const entry = this.entryOf(query);
    if (bytes >= entry.reserved) return;
    entry.hasAll = false;
    this.change(entry, 'running', bytes);
  }

  /** Changes the need of a query that has not started. */
  revise(query: Query, need: MemoryNeed): void {
    const entry = this.entryOf(query);
    entry.need = need;
    if (entry.isCheap === this.isCheap(entry)) return;
    this.vacate(entry);
    this.enqueue(entry);
  }

  /** Puts a running query that has freed its memory back in line, with another need. It keeps its turn. */
  requeue(query: Query, need: MemoryNeed): void {
    const entry = this.entryOf(query);
    this.vacate(entry);
    entry.need = need;
    entry.isCheap = this.isCheap(entry);
    this.lineOf(entry).rejoin(entry);
  }

  /** Lets another query run in the place of one that waits for its reader. */
  pause(query: Query): void {
    const entry = this.entryOf(query);
    entry.need = { bytes: entry.reserved, isMeasured: true };
    this.change(entry, 'paused', entry.reserved);
  }

  /** Stops waiting for a paused query, and takes back all but the `bytes` that it holds. */
  stall(query: Query, bytes: number): void {
    const entry = this.entryOf(query);
    this.change(entry, 'stalled', Math.min(entry.reserved, bytes));
  }

  /** A paused or stalled query goes first, since it has memory to give back. */
  resume(query: Query): void {
    const entry = this.entryOf(query);
    const { reserved } = entry;
    this.vacate(entry);
    entry.isCheap = false;
    this.change(entry, 'waiting', reserved);
    this.dearLine.joinFirst(entry);
  }

  remove(query: Query): void {
    this.vacate(this.entryOf(query));
    this.entries.delete(query);
  }

  private get capacity(): number {
    return Math.min(this.limits.memory, this.room);
  }

  private entryOf(query: Query): Entry<Query> {
    const entry = this.entries.get(query);
    if (!entry) throw new RangeError('the query is not in the pool');
    return entry;
  }

  private lineOf({ isCheap }: Entry<Query>): WaitingLine<Entry<Query>> {
    return isCheap ? this.cheapLine : this.dearLine;
  }

  private isCheap({ isBrief, need, io }: Entry<Query>): boolean {
    const share = CHEAP_SHARE / 2;
    return isBrief && need.bytes <= share * this.capacity && io <= share * this.limits.io;
  }

  private enqueue(entry: Entry<Query>): void {
    entry.isCheap = this.isCheap(entry);
    if (entry.isUrgent) this.lineOf(entry).joinEarly(entry);
    else this.lineOf(entry).join(entry, entry.group);
  }

  /** Leaves it in no line and with no claim. */
  private vacate(entry: Entry<Query>): void {
    if (entry.state === 'waiting') this.lineOf(entry).remove(entry);
    this.change(entry, 'waiting', 0);
  }

  private next(): Entry<Query> | undefined {
    const [cheap, dear] = [this.cheapLine.first, this.dearLine.first];
    const isHeldUpByCheap = dear !== undefined && this.canStart(dear, NO_LOAD);
    const mustYield = isHeldUpByCheap && (dear.overtakes >= MAX_OVERTAKES || dear.reserved > 0);
    if (cheap && !mustYield && this.canStart(cheap, this.cheapLoad)) {
      if (isHeldUpByCheap) dear.overtakes++;
      return cheap;
    }
    return dear && this.canStart(dear, this.cheapLoad) ? dear : undefined;
  }

  /** Whether it could start beside the dear queries and this load of cheap ones. */
  private canStart(entry: Entry<Query>, cheap: Load): boolean {
    const { limits, dearLoad: dear } = this;
    const running = cheap.running + dear.running;
    if (running === 0 && this.paused === 0) return true;
    const more = Math.max(0, this.claimOf(entry) - entry.reserved);
    const leavesCheapShare =
      (more === 0 || dear.memory === entry.reserved || dear.memory + more <= (1 - CHEAP_SHARE) * this.capacity) &&
      dear.io + entry.io <= (1 - CHEAP_SHARE) * limits.io;
    return (
      running < limits.concurrency &&
      cheap.io + dear.io + entry.io <= limits.io &&
      cheap.memory + dear.memory + more <= limits.memory &&
      (more === 0 || this.hasRoom(entry, more, cheap.memory)) &&
      (entry.isCheap || leavesCheapShare)
    );
  }

  /** Cheap queries have their share of the room even when dear ones have grown into it. */
  private hasRoom({ isCheap }: Entry<Query>, more: number, cheapBytes: number): boolean {
    const { room } = this;
    return this.dearLoad.memory + cheapBytes + more <= room || (isCheap && cheapBytes + more <= CHEAP_SHARE * room);
  }

  private claimOf({ need }: Entry<Query>): number {
    return Math.floor(Math.min(need.bytes, (need.isMeasured ? 1 : GUESS_SHARE) * this.capacity));
  }

  private start(entry: Entry<Query>): void {
    this.lineOf(entry).serveFirst();
    const claim = this.claimOf(entry);
    const most = this.limits.memory - this.load.memory + entry.reserved;
    entry.hasAll = claim >= Math.min(Math.floor(this.capacity), this.attainable);
    entry.overtakes = 0;
    this.change(entry, 'running', Math.max(entry.reserved, Math.min(claim, most)));
  }

  private change(entry: Entry<Query>, state: AdmissionState, reserved: number): void {
    this.count(entry, -1);
    entry.state = state;
    entry.reserved = reserved;
    this.count(entry, 1);
  }

  private count({ isCheap, state, reserved, io }: Entry<Query>, sign: 1 | -1): void {
    const load = isCheap ? this.cheapLoad : this.dearLoad;
    load.memory += sign * reserved;
    if (state === 'paused') this.paused += sign;
    if (state === 'stalled') this.stalledBytes += sign * reserved;
    if (state !== 'running') return;
    load.io += sign * io;
    load.running += sign;
  }
}
