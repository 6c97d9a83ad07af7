import { BOOLEAN, type ErrorCode, nameKey, PlanisphereError, suggest } from '@planisphere/cascades';
import type { CancelQuery, Located, Name, Option, WorkloadDefinition } from '@planisphere/sql-parser';
import { columnFromValues } from '@planisphere/runtime';
import { Result, rowsResult } from '../results/result.js';
import { commandOf } from '../statements/commands.js';
import {
  DEFAULT_GROUP,
  DEFAULT_POOL,
  type Definitions,
  type Mapping,
  POOL_RULES,
  type PoolDefinition,
  poolOf,
  type ResourcePoolOptions,
} from './configuration.js';
import type { WorkloadManager } from './workload-manager.js';
import { checkQueryId } from './workload.js';

/** A pool's options by their names in SQL. `active_statements` and `memory_limit` are LibrA's. */
const POOL_OPTIONS = new Map<string, keyof ResourcePoolOptions>([
  ['memory_limit', 'memory'],
  ['io_limit', 'io'],
  ['active_statements', 'concurrency'],
  ['active_tasks', 'tasks'],
  ['queue_length', 'queueLength'],
  ['queue_timeout', 'queueTimeout'],
  ['worker_pool', 'workerPool'],
]);
const GROUP_OPTION = 'workload_gpname';

function fail(code: ErrorCode, message: string, { span }: Located, suggestion?: string): never {
  throw new PlanisphereError(code, message, { span, suggestion });
}

function required<Definition extends { readonly name: string }>(
  definitions: Definitions<Definition>,
  { text, span }: Name,
): Definition {
  return definitions.require(
    text,
    (message, suggestion) => new PlanisphereError('INVALID_ARGUMENT', message, { span, suggestion }),
  );
}

/** The text of each option, which must be among `known`. */
function textsOf(options: readonly Option[], known: readonly string[]): (Option & Name)[] {
  return options.map((option, position) => {
    const { name, value } = option;
    if (!known.includes(name)) {
      const message = `there is no option "${name}"; the options are ${known.join(', ')}`;
      fail('INVALID_ARGUMENT', message, option, suggest(name, known));
    }
    if (options.findIndex((other) => other.name === name) < position)
      fail('INVALID_ARGUMENT', `${name} is given more than once`, option);
    return typeof value === 'string'
      ? { ...option, text: value }
      : fail('INVALID_ARGUMENT', `${name} needs a value`, option);
  });
}

/** -1 lifts a limit. */
function changedPool(pool: PoolDefinition, options: readonly Option[]): PoolDefinition {
  const changes = textsOf(options, [...POOL_OPTIONS.keys()]).map((option) => {
    const { name, text } = option;
    const key = POOL_OPTIONS.get(name) ?? 'memory';
    if (key === 'workerPool') return [key, text || undefined];
    const value = text === '-1' ? Infinity : /^\d+$/.test(text) ? Number(text) : text;
    const { accepts, expected } = POOL_RULES[key];
    return accepts(value) ? [key, value] : fail('INVALID_ARGUMENT', `${name} must be ${expected}, or -1`, option);
  });
  return poolOf(pool.name, { ...pool, ...Object.fromEntries(changes) });
}

function requireUnused(name: Name, kind: string, users: Definitions<Mapping>): void {
  const user = users.all.find(({ target }) => nameKey(target) === nameKey(name.text));
  if (user) fail('INVALID_QUERY', `${kind} "${user.target}" is used by ${users.kind} "${user.name}"`, name);
}

function definePool({ action, name, options }: WorkloadDefinition, manager: WorkloadManager): void {
  const { pools, groups } = manager.configuration;
  const pool = pools.find(name.text) ?? poolOf(name.text, {});
  if (action !== 'drop') return manager.setPool(changedPool(pool, options));
  if (pool.name === DEFAULT_POOL) fail('INVALID_QUERY', `${DEFAULT_POOL} cannot be dropped`, name);
  requireUnused(name, pools.kind, groups);
  if (manager.poolNamed(pool.name).queries.size > 0)
    fail('INVALID_QUERY', `queries still wait or run in resource pool "${pool.name}"`, name);
  manager.dropPool(pool.name);
}

function defineGroup({ action, name, pool }: WorkloadDefinition, { configuration }: WorkloadManager): void {
  const { pools, groups, applications } = configuration;
  const group = groups.find(name.text) ?? { name: name.text, target: DEFAULT_POOL };
  if (action !== 'drop') return groups.set(pool ? { ...group, target: required(pools, pool).name } : group);
  if (group.name === DEFAULT_GROUP) fail('INVALID_QUERY', `${DEFAULT_GROUP} cannot be dropped`, name);
  requireUnused(name, groups.kind, applications);
  groups.delete(group.name);
}

function defineApplication({ action, name, options }: WorkloadDefinition, { configuration }: WorkloadManager): void {
  const { groups, applications } = configuration;
  if (action === 'drop') return applications.delete(name.text);
  const mapping = applications.find(name.text) ?? { name: name.text, target: DEFAULT_GROUP };
  const group = textsOf(options, [GROUP_OPTION]).at(0);
  applications.set(group ? { ...mapping, target: required(groups, group).name } : mapping);
}

const OBJECTS = {
  'resource pool': { definitions: 'pools', define: definePool },
  'workload group': { definitions: 'groups', define: defineGroup },
  'app workload group mapping': { definitions: 'applications', define: defineApplication },
} as const;

/** It takes effect at once for every connection, whatever transaction it is in, and lasts until the database closes. */
export function defineWorkload(statement: WorkloadDefinition, manager: WorkloadManager): Result {
  const { action, object, name, isOptional } = statement;
  const { definitions: field, define } = OBJECTS[object];
  const definitions: Definitions<{ readonly name: string }> = manager.configuration[field];
  const exists = definitions.find(name.text) !== undefined;
  if (exists !== (action === 'create')) define(statement, manager);
  else if (!isOptional) {
    if (exists) fail('ALREADY_EXISTS', `${definitions.kind} "${name.text}" already exists`, name);
    required(definitions, name);
  }
  return new Result(commandOf(statement), 0);
}

/** Gives one row, which says whether there was such a query. */
export function cancelQuery(statement: CancelQuery, parameters: readonly unknown[], manager: WorkloadManager): Result {
  const { id } = statement;
  if (id.kind !== 'number' && id.kind !== 'parameter')
    fail('INVALID_QUERY', "a query's id must be a number or a parameter", id);
  const given = id.kind === 'number' ? id.text : parameters[id.position - 1];
  const wanted = /^\d+$/.test(String(given)) ? Number(given) : given;
  const columns = [columnFromValues([manager.cancel(checkQueryId(wanted))], BOOLEAN)];
  return rowsResult(commandOf(statement), [{ name: 'cancelled', type: BOOLEAN }], [{ rowCount: 1, columns }]);
}
