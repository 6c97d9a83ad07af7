import type { TaskGraph, TaskId, TemplateInput } from '../graph/task-graph.js';

/** A template's tasks, with the counts that stand for the edges of an all-to-all exchange. */
interface Stage {
  readonly inputs: Edge[];
  readonly consumers: Edge[];
  /** The partitions whose output can be read. */
  readonly held: Set<number>;
  /** The partitions whose output is needed and not held. */
  readonly owed: Set<number>;
  /** The partitions that a change may have affected. */
  readonly touched: Set<number>;
  readonly tasks: number;
}

interface Edge {
  readonly stage: Stage;
  readonly from: TemplateInput['from'];
}

/**
 * Which outputs exist and which are still needed. Only the first and last change in a template is passed across an
 * all-to-all exchange, so a whole query costs time in proportion to its tasks and not to its edges.
 */
export class Dependencies {
  private readonly stages: Stage[] = [];
  private readonly root: Stage;

  constructor({ templates }: TaskGraph) {
    for (const { tasks, inputs } of templates) {
      const edges = inputs.map(({ template, from }) => ({ stage: this.stages[template], from }));
      const stage = {
        inputs: edges,
        consumers: [],
        held: new Set<number>(),
        owed: new Set<number>(),
        touched: new Set<number>(),
        tasks,
      };
      for (const { stage: producer, from } of edges) producer.consumers.push({ stage, from });
      this.stages.push(stage);
    }
    this.root = this.stages[templates.length - 1];
    touchAll(this.root);
  }

  get hasResult(): boolean {
    return isComplete(this.root);
  }

  isHeld({ template, partition }: TaskId): boolean {
    return this.stages[template].held.has(partition);
  }

  /** Whether it is part of the result, or is read by a task that has yet to give its own output. */
  isNeeded({ template, partition }: TaskId): boolean {
    return this.needs(this.stages[template], partition);
  }

  hasInputs({ template, partition }: TaskId): boolean {
    return this.stages[template].inputs.every(({ stage, from }) =>
      from === 'same' ? stage.held.has(partition) : isComplete(stage),
    );
  }

  setHeld({ template, partition }: TaskId, isHeld: boolean): void {
    const stage = this.stages[template];
    const wasComplete = isComplete(stage);
    setMember(stage.held, partition, isHeld);
    stage.touched.add(partition);
    touchAcross(stage.consumers, partition, wasComplete !== isComplete(stage));
  }

  touch({ template, partition }: TaskId): void {
    this.stages[template].touched.add(partition);
  }

  /** The tasks that read from any of these, directly or not. */
  downstreamOf(tasks: readonly TaskId[]): TaskId[] {
    const reached = new Map(this.stages.map((stage) => [stage, new Set<number>()]));
    for (const { template, partition } of tasks) reached.get(this.stages[template])?.add(partition);
    const downstream: TaskId[] = [];
    this.stages.forEach((consumer, template) => {
      for (let partition = 0; partition < consumer.tasks; partition++) {
        const reads = ({ stage, from }: Edge): unknown =>
          from === 'same' ? reached.get(stage)?.has(partition) : reached.get(stage)?.size;
        if (!consumer.inputs.some(reads)) continue;
        reached.get(consumer)?.add(partition);
        downstream.push({ template, partition });
      }
    });
    return downstream;
  }

  /** Passes need down from consumers to producers, and gives the tasks whose state may now be out of date. */
  takeTouched(): TaskId[] {
    for (let template = this.stages.length - 1; template >= 0; template--) this.updateOwed(this.stages[template]);
    const tasks: TaskId[] = [];
    this.stages.forEach(({ touched }, template) => {
      if (touched.size === 0) return;
      for (const partition of [...touched].sort((a, b) => a - b)) tasks.push({ template, partition });
      touched.clear();
    });
    return tasks;
  }

  private updateOwed(stage: Stage): void {
    for (const partition of stage.touched) {
      const isOwed = !stage.held.has(partition) && this.needs(stage, partition);
      if (isOwed === stage.owed.has(partition)) continue;
      setMember(stage.owed, partition, isOwed);
      touchAcross(stage.inputs, partition, stage.owed.size === (isOwed ? 1 : 0));
    }
  }

  private needs(producer: Stage, partition: number): boolean {
    return (
      producer === this.root ||
      producer.consumers.some(({ stage, from }) => (from === 'same' ? stage.owed.has(partition) : stage.owed.size > 0))
    );
  }
}

function isComplete(stage: Stage): boolean {
  return stage.held.size === stage.tasks;
}

function setMember(set: Set<number>, partition: number, isMember: boolean): void {
  if (isMember) set.add(partition);
  else set.delete(partition);
}

function touchAcross(edges: readonly Edge[], partition: number, affectsAll: boolean): void {
  for (const { stage, from } of edges) {
    if (from === 'all' && affectsAll) touchAll(stage);
    if (from === 'same' && partition < stage.tasks) stage.touched.add(partition);
  }
}

function touchAll(stage: Stage): void {
  for (let partition = 0; partition < stage.tasks; partition++) stage.touched.add(partition);
}
