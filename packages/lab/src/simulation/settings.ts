import { DEFAULT_MODEL, DEFAULT_ORDERING, POLICIES, type Policy } from '@planisphere/distributed';
import { QUERY_NUMBERS } from '@planisphere/tpch';
import { z } from 'zod';
import { checked } from '../files/read-files.js';

export const MAX_WORKERS = 1000;

const ALL_POLICIES = Object.keys(POLICIES) as Policy[];

const count = (most: number): z.ZodInt => z.int().min(1).max(most);
const duration = z.number().min(0).max(600_000);
const size = z.number().min(1).max(1e9);

const modelSchema = z.strictObject({
  dispatchMs: duration.default(DEFAULT_MODEL.dispatchMs),
  roundTripMs: duration.default(DEFAULT_MODEL.roundTripMs),
  streamMs: duration.default(DEFAULT_MODEL.streamMs),
  networkMBPerSecond: size.default(DEFAULT_MODEL.networkMBPerSecond),
  storeMBPerSecond: size.default(DEFAULT_MODEL.storeMBPerSecond),
  threads: size.default(DEFAULT_MODEL.threads),
  memoryMB: size.default(DEFAULT_MODEL.memoryMB),
  cacheMB: z.number().min(0).max(1e9).default(DEFAULT_MODEL.cacheMB),
  straggle: z.number().min(0).max(100).default(DEFAULT_MODEL.straggle),
  detectionMs: duration.default(DEFAULT_MODEL.detectionMs),
  startMs: duration.default(DEFAULT_MODEL.startMs),
});

const settingsSchema = z.strictObject({
  scaleFactor: z.number().min(0.01).max(1000).default(100),
  /** The TPC-H queries to draw from. */
  queries: z
    .array(count(QUERY_NUMBERS.length))
    .min(1)
    .default([...QUERY_NUMBERS]),
  count: count(10_000).default(110),
  clients: count(1000).default(12),
  workers: count(MAX_WORKERS).default(10),
  slots: count(64).default(1),
  /** One for each slot of each worker, if left out. */
  partitions: count(1024).optional(),
  policies: z.array(z.enum(ALL_POLICIES)).min(1).default(ALL_POLICIES),
  ageing: z.number().positive().or(z.literal(Infinity)).default(DEFAULT_ORDERING.ageing),
  joins: z.int().min(0).max(MAX_WORKERS).default(0),
  killEveryMs: z.number().min(100).or(z.literal(Infinity)).default(Infinity),
  faultRate: z.number().min(0).max(1).default(0),
  seed: z.int32().default(1),
  model: modelSchema.prefault({}),
});

export type SimulationOptions = z.input<typeof settingsSchema>;
export type SimulationSettings = z.output<typeof settingsSchema>;

/** Checks the options. One that is undefined is taken from `defaults`, or else from the usual ones. */
export function simulationSettings(options: SimulationOptions, defaults: SimulationOptions = {}): SimulationSettings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return checked(settingsSchema, { ...defaults, ...Object.fromEntries(given) }, 'the simulation');
}
