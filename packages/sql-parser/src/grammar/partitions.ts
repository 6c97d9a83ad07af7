import { unsupported } from '../errors/unsupported.js';
import type { Expression } from '../tree/expressions.js';
import type {
  CreatePartition,
  PartitionChange,
  PartitionDefinition,
  Partitioning,
  PartitionValues,
} from '../tree/partitions.js';
import { name, qualifiedName } from './names.js';
import {
  accept,
  acceptAll,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  inParentheses,
  list,
  listInParentheses,
  peek,
  pick,
  rule,
  type Rule,
  spanFrom,
  spanOf,
  when,
} from './notation.js';
import { expression } from './operators.js';

export function optionalPartitioning(): Partitioning | undefined {
  return when(at('PARTITION'), partitioning);
}

const partitioning = rule('Partitioning', (): Partitioning => {
  const start = here();
  expectAll('PARTITION', 'BY');
  const method = pick({ RANGE: 'range', LIST: 'list' } as const);
  accept('COLUMNS');
  const column = inParentheses(() => {
    if (at('name') && !at(')', 2) && !at('EOF', 2)) {
      throw unsupported('partitioning by anything but one column', spanOf(peek()));
    }
    return name();
  });
  return { method, column, partitions: when(at('('), partitionList) ?? [], span: spanFrom(start) };
});

function partitionList(): PartitionDefinition[] {
  return listInParentheses(() => expectAll('PARTITION') && partitionDefinition());
}

function partitionDefinition(): PartitionDefinition {
  return { name: name(), values: partitionValues() };
}

const partitionValues = rule('PartitionValues', (): PartitionValues => {
  const start = here();
  const stated = when(!accept('DEFAULT'), () => {
    accept('FOR');
    expect('VALUES');
    return statedValues(start);
  });
  return stated ?? { kind: 'default', span: spanFrom(start) };
});

const statedValues: Rule<PartitionValues, [start: number]> = choice('LESS THAN, FROM or IN', () => [
  (start) => {
    expectAll('LESS', 'THAN');
    return { kind: 'below', to: when(!accept('MAXVALUE'), () => bound('MAXVALUE')), span: spanFrom(start) };
  },
  (start) => {
    const from = expectAll('FROM') && bound('MINVALUE');
    const to = expectAll('TO') && bound('MAXVALUE');
    return { kind: 'between', from, to, span: spanFrom(start) };
  },
  (start) => expectAll('IN') && listedValues(start),
  listedValues,
]);

function bound(unbounded: 'MINVALUE' | 'MAXVALUE'): Expression | undefined {
  return inParentheses(() => when(!accept(unbounded), expression));
}

function listedValues(start: number): PartitionValues {
  const values = inParentheses(() => when(!accept('DEFAULT'), () => list(expression)));
  return values ? { kind: 'list', values, span: spanFrom(start) } : { kind: 'default', span: spanFrom(start) };
}

export function partitionOf(start: number, head: Pick<CreatePartition, 'table' | 'ifNotExists'>): CreatePartition {
  expectAll('PARTITION', 'OF');
  const { table, ifNotExists } = head;
  const [parent, values] = [qualifiedName(), partitionValues()];
  return { kind: 'createPartition', table, ifNotExists, parent, values, span: spanFrom(start) };
}

export const partitionChange = rule('PartitionChange', (): PartitionChange => {
  const partitions = after('ADD', () => {
    expect('PARTITION');
    return when(at('('), partitionList) ?? [partitionDefinition()];
  });
  if (partitions) return { action: 'add', partitions };
  const action = pick({ DROP: 'drop', TRUNCATE: 'truncate' } as const);
  expect('PARTITION');
  return { action, ifExists: acceptAll('IF', 'EXISTS'), names: list(name) };
});
