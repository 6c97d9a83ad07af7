/** Skips the hash buckets and the user partitions of a table that a scan need not read. */
import {
  type Column,
  columnsOf,
  constantValue,
  PartitionMap,
  type PlanNode,
  type Scalar,
  type ScanOperator,
  type TablePartitioning,
  type Value,
} from '@planisphere/cascades';
import { columnFromValues } from '../cells/column-values.js';
import type { NodeProfile } from '../execution/profile.js';
import { partitionsOfRows } from '../operators/exchange.js';
import { plainColumn } from '../operators/join/filter-routes.js';
import type { JoinFilter } from '../operators/join/join-filter.js';
import { splitsMatching, splitsPassing } from './split-pruning.js';
import type { SplitBounds, TableSplit } from './split-table.js';

type ScanNode = ScanOperator & PlanNode;

/** More keys than this leave no bucket out, in all likelihood. */
const MAX_HASHED_KEYS = 4096;

/** The only values that the column can have where the condition holds, if the condition lists them. */
function allowedValues(condition: Scalar, column: Column): Value[] | undefined {
  const isColumn = (scalar: Scalar): boolean => plainColumn(scalar)?.id === column.id;
  switch (condition.kind) {
    case 'comparison': {
      const { left, right, operator } = condition;
      const other = isColumn(left) ? right : isColumn(right) ? left : undefined;
      const isEquality = operator === '=' || operator === 'is not distinct from';
      return isEquality && other?.kind === 'constant' ? [constantValue(other)] : undefined;
    }
    case 'in':
      return isColumn(condition.operand) ? condition.values.map(constantValue) : undefined;
    case 'isNull':
      return isColumn(condition.operand) ? [null] : undefined;
    case 'and':
      return allowedByAll(condition.operands, column);
    case 'or': {
      const lists = condition.operands.map((operand) => allowedValues(operand, column));
      return lists.every((values) => values !== undefined) ? lists.flat() : undefined;
    }
    default:
      return undefined;
  }
}

function allowedByAll(conditions: readonly Scalar[], column: Column): Value[] | undefined {
  const lists = conditions
    .map((condition) => allowedValues(condition, column))
    .filter((values) => values !== undefined);
  return lists.sort((left, right) => left.length - right.length).at(0);
}

/** The buckets that the distribution key's values hash to, if the conditions list those. */
function neededBuckets({ distribution, conditions }: ScanNode, buckets: number): number[] | undefined {
  if (distribution.kind !== 'hashed') return undefined;
  let keys: Value[][] = [[]];
  for (const column of distribution.columns) {
    const values = allowedByAll(conditions, column);
    if (!values || keys.length * values.length > MAX_HASHED_KEYS) return undefined;
    keys = keys.flatMap((key) => values.map((value) => [...key, value]));
  }
  const types = distribution.columns.map(({ type }) => type);
  const columns = types.map((type, part) =>
    columnFromValues(
      keys.map((key) => key[part]),
      type,
    ),
  );
  return [...new Set(partitionsOfRows({ rowCount: keys.length, columns }, types, buckets))];
}

/** Some values of one user partition, posing as a split so that they are pruned as files are. */
interface PartitionSplit extends TableSplit {
  readonly partition: string;
}

function splitsOf({ spans, partitionOfNull }: PartitionMap): PartitionSplit[] {
  const split = (partition: string, bounds: SplitBounds): PartitionSplit => ({
    partition,
    rowCount: 1,
    file: 0,
    columns: [bounds],
  });
  return [
    ...spans.map((span) => split(span.partition, { ...span, nullCount: 0 })),
    ...(partitionOfNull === undefined ? [] : [split(partitionOfNull, { nullCount: 1 })]),
  ];
}

/** What is left of one bucket of a table. */
export interface Pruning {
  keeps(userPartition: string | undefined): boolean;
  /** Whether the conditions alone would have left more. */
  readonly skipsForJoins: boolean;
}

function neededPartitions(
  { reads, conditions }: ScanNode,
  partitioning: TablePartitioning,
  filters: readonly JoinFilter[],
): { names: Set<string>; skipsForJoins: boolean } {
  const column = reads.find(({ position }) => position === partitioning.column)?.column;
  const isKey = ({ id }: Column): boolean => id === column?.id;
  const ownConditions = conditions.filter((condition) => columnsOf(condition).some(isKey));
  const ownFilters = filters.filter((filter) => isKey(filter.column));
  if (!column || ownConditions.length + ownFilters.length === 0)
    return { names: new Set(partitioning.partitions.map(({ name }) => name)), skipsForJoins: false };
  const positions = new Map([[column.id, 0]]);
  const passing = splitsPassing(splitsOf(PartitionMap.of(partitioning, column.type)), ownConditions, positions);
  const matching = splitsMatching(passing, ownFilters, positions);
  return {
    names: new Set(matching.map(({ partition }) => partition)),
    skipsForJoins: matching.length < passing.length,
  };
}

/** Looks at no cell, so it comes before any is loaded. What it leaves is added to the profile. */
export function pruneLayout(
  node: ScanNode,
  { bucket, buckets }: { readonly bucket: number; readonly buckets: number },
  filters: readonly JoinFilter[],
  profile: NodeProfile | undefined,
): Pruning {
  const read = neededBuckets(node, buckets);
  if (profile && read) profile.buckets = { read, total: buckets };
  if (read?.includes(bucket) === false) return { keeps: () => false, skipsForJoins: false };
  const { partitioning } = node;
  if (!partitioning) return { keeps: () => true, skipsForJoins: false };
  const { names, skipsForJoins } = neededPartitions(node, partitioning, filters);
  if (profile) {
    const read = [...new Set([...(profile.userPartitions?.read ?? []), ...names])];
    profile.userPartitions = { read, total: partitioning.partitions.length };
  }
  return { keeps: (name) => name === undefined || names.has(name), skipsForJoins };
}
