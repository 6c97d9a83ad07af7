import type { CancelQuery, WorkloadDefinition } from '../tree/workloads.js';
import { name } from './names.js';
import {
  acceptAll,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  listInParentheses,
  lookUp,
  pick,
  rule,
  spanFrom,
  type TokenTable,
  when,
} from './notation.js';
import { expression } from './operators.js';
import { option } from './options.js';

const ACTIONS: TokenTable<WorkloadDefinition['action']> = { CREATE: 'create', ALTER: 'alter', DROP: 'drop' };

const workloadObject = choice<WorkloadDefinition['object']>('RESOURCE POOL or WORKLOAD GROUP', () => [
  () => expectAll('RESOURCE', 'POOL') && 'resource pool',
  () => expectAll('WORKLOAD', 'GROUP') && 'workload group',
  () => expectAll('APP', 'WORKLOAD', 'GROUP', 'MAPPING') && 'app workload group mapping',
]);

export function atWorkloadDefinition(): boolean {
  return lookUp(ACTIONS) !== undefined && (at('RESOURCE', 2) || at('WORKLOAD', 2) || at('APP', 2));
}

export const workloadDefinition = rule('WorkloadDefinition', (): WorkloadDefinition => {
  const start = here();
  const action = pick(ACTIONS);
  const object = workloadObject();
  const ifNotExists = when(action === 'create', () => acceptAll('IF', 'NOT', 'EXISTS'));
  const isOptional = ifNotExists ?? acceptAll('IF', 'EXISTS');
  const defined = name();
  const isGroup = object === 'workload group';
  const pool = when(isGroup && action !== 'drop', () => after('USING', () => expectAll('RESOURCE', 'POOL') && name()));
  const options = when(!isGroup && action !== 'drop', () => after('WITH', () => listInParentheses(option))) ?? [];
  return {
    kind: 'workloadDefinition',
    action,
    object,
    isOptional,
    name: defined,
    pool,
    options,
    span: spanFrom(start),
  };
});

export function cancelQuery(): CancelQuery {
  const start = expect('CANCEL').startOffset;
  expect('QUERY');
  return { kind: 'cancelQuery', id: expression(), span: spanFrom(start) };
}
