// A front end keeps one such request open to each worker, so it learns at once when the worker drains or dies.
import { z } from 'zod';

/** How long a worker with no news waits to answer. */
export const HOLD_MS = 500;

export const STATUS_REQUEST = z.object({
  frontEnd: z.string(),
  /** What the front end has heard from this worker so far. */
  knows: z.enum(['nothing', 'active', 'draining']),
  /** Whether it may yet send a task there, or need an output. */
  needsWorker: z.boolean(),
});

export const STATUS = z.object({
  name: z.string(),
  state: z.enum(['active', 'draining']),
  slots: z.int().positive(),
  memory: z.number().positive(),
});

export type StatusRequest = z.infer<typeof STATUS_REQUEST>;
export type Status = z.infer<typeof STATUS>;
