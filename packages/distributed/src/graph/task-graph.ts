/** What one task is expected to need. */
export interface Demand {
  /** Bytes held at once. */
  readonly memory: number;
  /** Bytes read from tables and inputs. */
  readonly io: number;
  /** In the units of the plan's costs: nanoseconds, by default. */
  readonly cost: number;
}

/** A task reads the output of all of a template's tasks, or only that of the one with its own partition. */
export interface TemplateInput {
  readonly template: number;
  readonly from: 'all' | 'same';
}

/** The tasks that run one fragment of a plan, each on its own partition. */
export interface Template {
  readonly tasks: number;
  readonly inputs: readonly TemplateInput[];
  readonly demand: Demand;
  /** The tables that it scans. A worker that has read one's partition may still hold its cells. */
  readonly tables: readonly string[];
  /** Whether a second run of a task may give other rows, so that whoever read the first must run again too. */
  readonly varies?: boolean;
}

/**
 * A query as the state machine and the scheduler see it: plain JSON, whose size does not grow with the partitions.
 * A template's number is its position. Producers come before their consumers, and the last gives the result.
 */
export interface TaskGraph {
  readonly templates: readonly Template[];
}

export interface TaskId {
  readonly template: number;
  readonly partition: number;
}

/** The tasks whose outputs a task reads. */
export function producersOf({ templates }: TaskGraph, { template, partition }: TaskId): TaskId[] {
  return templates[template].inputs.flatMap((input) =>
    input.from === 'same'
      ? { template: input.template, partition }
      : Array.from({ length: templates[input.template].tasks }, (_, partition) => ({
          template: input.template,
          partition,
        })),
  );
}
