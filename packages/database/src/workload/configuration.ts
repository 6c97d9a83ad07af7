import { nameKey, PlanisphereError, suggest } from '@planisphere/cascades';
import { DEFAULT_ORDERING, POLICIES, type Policy } from '@planisphere/distributed';
import { parseByteSize, readByteSize } from '../settings/memory-size.js';
import { checkOptions, OBJECT, type OptionRule, type OptionRules, wholeNumber } from '../settings/settings.js';

export const DEFAULT_POOL = 'default_pool';
export const DEFAULT_GROUP = 'default_group';

const MIN_BYTES = 2 ** 20;
const DEFAULT_QUEUE_LENGTH = 10_000;

/** A resource pool's limits. Sizes are bytes, or text such as `'512MB'`. */
export interface ResourcePoolOptions {
  /** What its running queries may hold together. */
  readonly memory?: number | string | undefined;
  /** What its running queries may be estimated to read together. */
  readonly io?: number | string | undefined;
  /** The most queries that run at once. */
  readonly concurrency?: number | undefined;
  /** The most tasks that run at once. */
  readonly tasks?: number | undefined;
  /** The most queries that wait. 10,000 by default. */
  readonly queueLength?: number | undefined;
  /** The milliseconds that a query may wait to start. */
  readonly queueTimeout?: number | undefined;
  /** In cluster mode, the pool of workers that runs its queries. */
  readonly workerPool?: string | undefined;
}

/** The `workload` option of `Database.open`. Names match in any case. */
export interface WorkloadOptions {
  /** The order in which ready tasks start. `root` by default. */
  readonly policy?: Policy | undefined;
  readonly pools?: Readonly<Record<string, ResourcePoolOptions>> | undefined;
  /** The pool of each workload group. */
  readonly groups?: Readonly<Record<string, string>> | undefined;
  /** The workload group of each application. */
  readonly applications?: Readonly<Record<string, string>> | undefined;
}

/** Infinity is no limit. */
export type PoolDefinition = { readonly name: string; readonly workerPool?: string | undefined } & Readonly<
  Record<Exclude<keyof ResourcePoolOptions, 'workerPool'>, number>
>;

/** A group and its pool, or an application and its group. */
export interface Mapping {
  readonly name: string;
  readonly target: string;
}

const SIZE: OptionRule = {
  expected: "a size of at least 1 MB, in bytes or such as '512MB'",
  accepts: (value) => wholeNumber(MIN_BYTES, Infinity).accepts(typeof value === 'string' ? readByteSize(value) : value),
};
const NAME: OptionRule = { expected: 'a name', accepts: (value) => typeof value === 'string' && value !== '' };

export const POOL_RULES: OptionRules<ResourcePoolOptions> = {
  memory: SIZE,
  io: SIZE,
  concurrency: wholeNumber(1, Infinity),
  tasks: wholeNumber(1, Infinity),
  queueLength: wholeNumber(0, Infinity),
  queueTimeout: { ...wholeNumber(1, Infinity), expected: 'a whole number of milliseconds, and at least 1' },
  workerPool: NAME,
};

const RULES: OptionRules<WorkloadOptions> = {
  policy: {
    expected: `one of ${Object.keys(POLICIES).join(', ')}`,
    accepts: (value) => typeof value === 'string' && Object.hasOwn(POLICIES, value),
  },
  pools: OBJECT,
  groups: OBJECT,
  applications: OBJECT,
};

/** Definitions of one kind, by their names in any case. */
export class Definitions<Definition extends { readonly name: string }> {
  private readonly byKey = new Map<string, Definition>();

  constructor(readonly kind: string) {}

  get all(): Definition[] {
    return [...this.byKey.values()];
  }

  find(name: string): Definition | undefined {
    return this.byKey.get(nameKey(name));
  }

  /** `refuse` puts the message in its place. */
  require(name: string, refuse: (message: string, suggestion: string | undefined) => PlanisphereError): Definition {
    const found = this.find(name);
    if (found) return found;
    const names = this.all.map(({ name }) => name);
    throw refuse(`${this.kind} "${name}" does not exist`, suggest(name, names));
  }

  set(definition: Definition): void {
    this.byKey.set(nameKey(definition.name), definition);
  }

  delete(name: string): void {
    this.byKey.delete(nameKey(name));
  }
}

/** Which pool each application's queries run in, and the limits of the pools. Every target exists. */
export class Configuration {
  readonly policy: Policy;
  readonly pools = new Definitions<PoolDefinition>('resource pool');
  readonly groups = new Definitions<Mapping>('workload group');
  readonly applications = new Definitions<Mapping>('application mapping');

  constructor(options: WorkloadOptions = {}) {
    checkOptions(options, RULES, 'workload');
    this.policy = options.policy ?? DEFAULT_ORDERING.policy;
    this.pools.set({ ...poolOf(DEFAULT_POOL, {}), queueLength: Infinity });
    this.groups.set({ name: DEFAULT_GROUP, target: DEFAULT_POOL });
    for (const [name, limits] of entriesOf(options.pools, 'workload.pools')) {
      checkOptions(limits, POOL_RULES, `workload.pools.${name}`);
      this.pools.set(poolOf(this.pools.find(name)?.name ?? name, limits));
    }
    readMappings(options.groups, 'workload.groups', this.groups, this.pools);
    readMappings(options.applications, 'workload.applications', this.applications, this.groups);
  }

  /** An application without a mapping is in the default group. */
  route(application: string): { group: string; pool: string } {
    const group = this.applications.find(application)?.target ?? DEFAULT_GROUP;
    return { group, pool: this.groups.find(group)?.target ?? DEFAULT_POOL };
  }
}

/** The options must be valid. */
export function poolOf(name: string, options: ResourcePoolOptions): PoolDefinition {
  const bytesOf = (size: number | string = Infinity): number => (typeof size === 'string' ? parseByteSize(size) : size);
  const { concurrency = Infinity, tasks = Infinity, queueTimeout = Infinity, workerPool } = options;
  const { memory, io, queueLength = DEFAULT_QUEUE_LENGTH } = options;
  return { name, memory: bytesOf(memory), io: bytesOf(io), concurrency, tasks, queueLength, queueTimeout, workerPool };
}

function refusal(path: string, message: string, suggestion?: string): PlanisphereError {
  const advice = suggestion ? `; did you mean "${suggestion}"?` : '';
  return new PlanisphereError('INVALID_ARGUMENT', `${path}: ${message}${advice}`, { suggestion });
}

function entriesOf<Value>(named: Readonly<Record<string, Value>> | undefined, path: string): [string, Value][] {
  const entries = Object.entries(named ?? {});
  const seen = new Set<string>();
  for (const [name] of entries) {
    if (name === '') throw refusal(path, 'a name is empty');
    if (seen.has(nameKey(name))) throw refusal(path, `"${name}" is named twice, since names match in any case`);
    seen.add(nameKey(name));
  }
  return entries;
}

function readMappings(
  given: Readonly<Record<string, string>> | undefined,
  path: string,
  mappings: Definitions<Mapping>,
  targets: Definitions<{ readonly name: string }>,
): void {
  for (const [name, wanted] of entriesOf(given, path)) {
    if (!NAME.accepts(wanted)) throw refusal(`${path}.${name}`, `expected the name of a ${targets.kind}`);
    const target = targets.require(wanted, (message, suggestion) => refusal(`${path}.${name}`, message, suggestion));
    mappings.set({ name: mappings.find(name)?.name ?? name, target: target.name });
  }
}
