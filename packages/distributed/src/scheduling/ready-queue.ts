import type { Request, Stage } from './workload-graph.js';

interface Entry {
  readonly oldest: Request;
  readonly priority: number;
}

/** The stages that have ready tasks, in the order in which they may start one. */
export class ReadyQueue {
  private readonly entries: Entry[] = [];

  constructor(private readonly ageing: number) {}

  /** The oldest request of the stage at a position. */
  at(position: number): Request | undefined {
    return this.entries.at(position)?.oldest;
  }

  /** The oldest requests of the stages that follow a position, by less than some ranks. */
  *closeBehind(position: number, ranks: number): Generator<Request> {
    const { entries } = this;
    const limit = entries[position].priority + ranks;
    for (let next = position + 1; next < entries.length && entries[next].priority < limit; next++) {
      yield entries[next].oldest;
    }
  }

  add(request: Request): void {
    const { waiting } = request.stage;
    waiting.set(request.task.partition, request);
    if (waiting.size === 1) this.insert(request.stage);
  }

  /** A stage only ever moves back, so a walk through the queue can go on from where it is. */
  remove(request: Request): void {
    const { stage, task } = request;
    if (stage.waiting.get(task.partition) !== request) return;
    stage.waiting.delete(task.partition);
    const position = this.entries.findIndex(({ oldest }) => oldest.stage === stage);
    const entry = this.entries[position];
    if (entry.oldest !== request) return;
    const next = this.entryOf(stage);
    if (next?.priority === entry.priority) this.entries[position] = next;
    else {
      this.entries.splice(position, 1);
      this.insert(stage);
    }
  }

  private insert(stage: Stage): void {
    const entry = this.entryOf(stage);
    if (entry)
      this.entries.splice(this.entries.findLastIndex((other) => other.priority <= entry.priority) + 1, 0, entry);
  }

  /** All tasks age at one rate, so the order that ageing gives is fixed from the time that each became ready. */
  private entryOf({ waiting, rank }: Stage): Entry | undefined {
    const [oldest] = waiting.values();
    return oldest && { oldest, priority: rank + oldest.readyAt / this.ageing };
  }
}
