import { LOG_VERSION, type QueryEvent, type TaskId } from '@planisphere/distributed';
import { z } from 'zod';

const MAX_TASKS = 1_000_000;

const index = z.int().min(0);
const task = z.object({ template: index, partition: index });
const attempt = z.object({ task, attempt: index });
const at = z.number();

const template = z.object({
  tasks: z.int().min(1),
  inputs: z.array(z.object({ template: index, from: z.enum(['all', 'same']) })),
  demand: z.object({ memory: z.number(), io: z.number(), cost: z.number() }),
  tables: z.array(z.string()),
  varies: z.boolean().optional(),
});

const graph = z
  .object({ templates: z.array(template).min(1) })
  .refine(
    ({ templates }) => templates.every(({ inputs }, consumer) => inputs.every((input) => input.template < consumer)),
    'a template reads one that does not come before it',
  )
  .refine(
    ({ templates }) => templates.reduce((sum, { tasks }) => sum + tasks, 0) <= MAX_TASKS,
    `it has over ${MAX_TASKS} tasks`,
  );

const event = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['submitted', 'cancelled']), at }),
  attempt.extend({ kind: z.literal('placed'), at, worker: z.string() }),
  attempt.extend({ kind: z.literal('succeeded'), at }),
  attempt.extend({ kind: z.literal('failed'), at, cause: z.enum(['error', 'fault', 'timeout']), message: z.string() }),
  attempt.extend({ kind: z.literal('input-lost'), at, inputs: z.array(attempt) }),
  z.object({ kind: z.literal('output-lost'), at, outputs: z.array(attempt) }),
  z.object({ kind: z.literal('worker-lost'), at, worker: z.string() }),
]);

/** Enough to tell a log from other JSON, and from another version's, before its fields are faulted one by one. */
export const logHeading = z.looseObject(
  {
    version: z.literal(LOG_VERSION, {
      error: ({ input }) =>
        input === undefined
          ? 'missing, so this is no transition log'
          : `only ${LOG_VERSION} can be read, not ${JSON.stringify(input)}`,
    }),
  },
  'this is no transition log',
);

/** Its transitions are checked by replay. */
export const logSchema = z
  .object({
    version: z.literal(LOG_VERSION),
    name: z.string().optional(),
    graph,
    recovery: z.object({ maxFaults: index, maxAttempts: index, keepOutputs: z.boolean() }),
    events: z.array(event).min(1),
    transitions: z.array(z.unknown()),
  })
  .superRefine(({ graph: { templates }, events }, context) => {
    const isUnknown = ({ template, partition }: TaskId): boolean => partition >= (templates.at(template)?.tasks ?? 0);
    const position = events.findIndex((event) => tasksIn(event).some(isUnknown));
    if (position >= 0)
      context.addIssue({ code: 'custom', path: ['events', position], message: 'no such task in the graph' });
  });

function tasksIn(event: QueryEvent): TaskId[] {
  const others = 'inputs' in event ? event.inputs : 'outputs' in event ? event.outputs : [];
  return [...('task' in event ? [event] : []), ...others].map(({ task }) => task);
}
