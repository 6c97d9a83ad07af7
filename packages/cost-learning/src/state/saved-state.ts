import { hashText, PlanisphereError } from '@planisphere/cascades';
import type { Observation } from '../feedback/observation.js';

const FORMAT = 'planisphere-learning';
/** Raise it when the fields change, or the way that steps are hashed. */
const VERSION = 1;

type Check = (value: unknown) => boolean;

const isCount: Check = (value) => typeof value === 'number' && Number.isFinite(value) && value >= 0;
const isBoolean: Check = (value) => typeof value === 'boolean';
const orNull =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const fieldOf = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);
const recordOf =
  (checks: Record<string, Check>): Check =>
  (value) =>
    Object.entries(checks).every(([name, check]) => check(fieldOf(value, name)));

const OBSERVATIONS = listOf(
  recordOf({
    signature: isCount,
    outline: Number.isInteger,
    rows: isCount,
    grows: isBoolean,
    surprised: isBoolean,
    tables: listOf(
      recordOf({ name: (value) => typeof value === 'string', rows: isCount, changedRows: orNull(isCount) }),
    ),
    example: orNull(
      recordOf({
        shape: isCount,
        tests: listOf(recordOf({ 0: isCount, 1: Number.isFinite })),
        constants: listOf(Number.isFinite),
        anchor: Number.isFinite,
        sampled: orNull(Number.isFinite),
      }),
    ),
  }),
);

function areObservations(value: unknown): value is Observation[] {
  return OBSERVATIONS(value);
}

function checksumOf(observations: readonly Observation[]): number {
  return hashText(JSON.stringify(observations));
}

export function writeState(observations: readonly Observation[]): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, checksum: checksumOf(observations), observations });
}

function refuse(reason: string): never {
  throw new PlanisphereError('INVALID_ARGUMENT', `the learned state ${reason}`);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return refuse('is damaged: it is not JSON');
  }
}

export function readState(text: string): Observation[] {
  const state = parse(text);
  if (fieldOf(state, 'format') !== FORMAT) refuse(`is of another kind: its "format" is not "${FORMAT}"`);
  const version = fieldOf(state, 'version');
  if (version !== VERSION) refuse(`has version ${String(version)}, and this release reads version ${VERSION}`);
  const observations = fieldOf(state, 'observations');
  if (!areObservations(observations)) refuse('is damaged: an observation is not well formed');
  if (fieldOf(state, 'checksum') !== checksumOf(observations)) refuse('is damaged: its checksum does not match');
  return observations;
}
