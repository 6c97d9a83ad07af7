import type { DataType } from '@planisphere/cascades';
import type { ColumnData, RowBatch } from '../cells/column-data.js';
import { hashOf } from '../codegen/compare.js';
import { asText } from '../codegen/operand.js';
import type { Fragment } from '../execution/fragments.js';
import type { Query } from '../execution/query.js';
import type { CollectOptions } from '../pipeline/collect.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { borrowed, type Relation, viewColumn } from '../sources/relation.js';
import { sliceOf } from '../sources/source.js';
import { formOfType, laneBytes, lanesOf } from '../values/form.js';
import {
  hashBytes,
  hashExact,
  hashFloat,
  hashInt32,
  hashInterval,
  hashWide,
  NULL_WORD,
  partitionOfHash,
} from '../values/hash.js';
import { readWide } from '../values/wide.js';

/** How to collect a fragment's rows: for a Hash exchange, grouped by the partition that their keys hash to. */
export function routingOf(pipeline: Pipeline, { feeds }: Fragment, partitions: number): CollectOptions {
  if (feeds?.operator !== 'Hash') return {};
  const vector = pipeline.computeInt32('partition', (scope) => {
    const { kernel } = scope;
    // Codes mean nothing to other partitions, so text is hashed by its bytes.
    const hash = hashOf(
      kernel,
      feeds.keys.map((key) => asText(kernel, scope.read(key))),
    );
    return `partitionOfHash(${hash}, ${kernel.number('partitions', partitions)})`;
  });
  return { partitionBy: { vector, partitions } };
}

/** What a task's output holds for one partition. */
export function partOf(output: Relation, partition: number): Relation {
  const { boundaries } = output;
  return borrowed(boundaries ? sliceOf(output, boundaries[partition], boundaries[partition + 1]) : output);
}

/** Adds to an exchange's profile the rows that leave the partition that made them. */
export function countMoved(query: Query, { feeds }: Fragment, origin: number, output: Relation): void {
  const profile = feeds && feeds.operator !== 'Share' && query.profileOf(feeds);
  if (!profile) return;
  const targets = [...Array(feeds.operator === 'Gather' ? 1 : query.partitions).keys()];
  const moved = targets.filter((target) => target !== origin).map((target) => partOf(output, target));
  const sizes = new Map<Relation['columns'], number>();
  profile.movedRows ??= 0;
  profile.movedBytes ??= 0;
  for (const part of moved) {
    // A broadcast sends the same columns to all.
    const bytes = sizes.get(part.columns) ?? bytesIn(part);
    sizes.set(part.columns, bytes);
    profile.movedRows += part.rowCount;
    profile.movedBytes += bytes;
  }
}

/** The bytes of a relation's lanes and text. */
export function bytesIn({ rowCount, columns }: Relation): number {
  let bytes = 0;
  for (const column of columns) {
    for (const lane of lanesOf(column.layout)) bytes += laneBytes(lane) * rowCount;
    if (column.layout.form.kind === 'text')
      for (const length of viewColumn(column, rowCount - 1).lanes[1]) bytes += length;
  }
  return bytes;
}

function valueHasher(data: ColumnData, type: DataType): (hash: number, row: number) => number {
  switch (data.kind) {
    case 'numbers': {
      const hashNumber = formOfType(type).kind === 'float' ? hashFloat : hashExact;
      return (hash, row) => hashNumber(hash, data.values[row]);
    }
    case 'triples':
      return (hash, row) => {
        const [first, second, third] = data.values.subarray(3 * row, 3 * row + 3);
        return type.kind === 'interval'
          ? hashInterval(hash, { months: first, days: second, micros: third })
          : hashWide(hash, readWide(first, second, third));
      };
    case 'text': {
      const view = viewOf(data.bytes);
      return (hash, row) => hashBytes(hash, view, data.offsets[row], data.offsets[row + 1] - data.offsets[row]);
    }
    case 'dictionary': {
      const entries = data.entries.map((entry) => viewOf(Buffer.from(entry)));
      return (hash, row) => hashBytes(hash, entries[data.codes[row]], 0, entries[data.codes[row]].byteLength);
    }
  }
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The partition of each row by its keys: the same one that a Hash exchange picks. */
export function partitionsOfRows(
  { rowCount, columns }: RowBatch,
  types: readonly DataType[],
  partitions: number,
): Int32Array {
  const hashes = new Int32Array(rowCount);
  columns.forEach((data, position) => {
    const hashValue = valueHasher(data, types[position]);
    for (let row = 0; row < rowCount; row++)
      hashes[row] = data.nulls?.[row] ? hashInt32(hashes[row], NULL_WORD) : hashValue(hashes[row], row);
  });
  return hashes.map((hash) => partitionOfHash(hash, partitions));
}
