import {
  comparatorFor,
  comparesDirectly,
  type DataType,
  type FileTable,
  PlanisphereError,
  type TableDefinition,
} from '@planisphere/cascades';
import type { TableSplit } from '@planisphere/runtime';
import type { Split, SplitColumn } from '../formats/file-format.js';
import type { Buckets } from './buckets.js';
import type { ColumnOrigin, DescribedFile, MatchedColumns } from './match-columns.js';
import type { SplitTask } from './read-split.js';
import type { TableOptions } from './table-options.js';

/** A split of a file, with its columns in the table's order and types. */
export interface FileSplit extends TableSplit {
  readonly columns: readonly SplitColumn[];
  readonly stored: Split;
  /** Among all of the table's splits. */
  readonly index: number;
}

function boundsOf(origin: ColumnOrigin, type: DataType, split: Split, isTrusted: boolean): SplitColumn {
  if ('value' in origin) {
    const { value } = origin;
    if (value === null) return { nullCount: split.rowCount, distinctCount: 0, bytes: 0, listsTexts: true };
    return { min: value, max: value, nullCount: 0, distinctCount: 1, bytes: 0, listsTexts: true };
  }
  const stated = split.columns[origin.position] ?? {};
  const { min, max, nullCount, distinctCount, bytes } = stated;
  // A blank field is NULL among numbers, but may be a value when it is read as text.
  if (!isTrusted || (type.kind === 'text' && origin.type.kind !== 'text')) return { distinctCount, bytes };
  const keepsValues = comparesDirectly(origin.type, type);
  const isSound = keepsValues && (min == null || max == null || comparatorFor(type)(min, max) <= 0);
  return isSound ? stated : { nullCount, distinctCount, bytes };
}

/** All that an external table is made from. It is plain data, so another process can make the very same table. */
export interface TableRecipe {
  readonly declared: FileTable;
  readonly files: readonly DescribedFile[];
  readonly matched: MatchedColumns;
  readonly options: Pick<TableOptions, 'formatName' | 'trustsStatistics'>;
  readonly buckets: Buckets | undefined;
  readonly partitionCount: number;
}

/** One version of a table in files: what their footers say, and nothing of their rows. */
export class ExternalTable {
  readonly definition: TableDefinition;
  readonly files: readonly DescribedFile[];
  readonly splits: readonly FileSplit[];
  readonly partitions: readonly (readonly FileSplit[])[];
  readonly rowCount: number;
  readonly bytes: number;
  /** Whether folders give some of its columns. */
  readonly isPartitioned: boolean;

  constructor(readonly recipe: TableRecipe) {
    const { declared, files, matched, options, buckets, partitionCount } = recipe;
    this.files = files;
    if (matched.columns.length === 0) throw new PlanisphereError('BAD_FILE', `${declared.files.path} has no columns`);
    // A bucket lies in one partition only if the partitions divide the buckets.
    const kept = buckets && buckets.count % partitionCount === 0 ? buckets : undefined;
    const isFromFolder = (origin: ColumnOrigin): boolean => 'value' in origin && origin.value !== null;
    const partitionColumns = [...matched.columns.keys()].filter((position) =>
      matched.origins.some((own) => isFromFolder(own[position])),
    );
    this.definition = {
      ...declared,
      columns: matched.columns.map((column) => ({ notNull: false, ...column })),
      distribution: kept ? { kind: 'hashed', columns: kept.columns } : { kind: 'arbitrary' },
      files: { ...declared.files, format: options.formatName, partitionColumns },
    };
    this.splits = files
      .flatMap(({ description }, file) => description.splits.map((stored) => ({ file, stored })))
      .filter(({ stored }) => stored.rowCount > 0)
      .map(({ file, stored }, index) => {
        const columns = matched.origins[file].map((origin, position) =>
          boundsOf(origin, matched.columns[position].type, stored, options.trustsStatistics),
        );
        return { rowCount: stored.rowCount, file, columns, stored, index };
      });
    this.partitions = Array.from({ length: partitionCount }, (_, partition) =>
      this.splits.filter(({ file, index }) => (kept ? kept.ofFile[file] : index) % partitionCount === partition),
    );
    this.rowCount = this.splits.reduce((sum, { rowCount }) => sum + rowCount, 0);
    this.bytes = files.reduce((sum, { file }) => sum + file.size, 0);
    this.isPartitioned = partitionColumns.length > 0;
  }

  /** All that a worker needs to read some columns of a split. */
  taskFor(split: FileSplit, positions: readonly number[]): SplitTask {
    const { matched, options } = this.recipe;
    const { file, description } = this.files[split.file];
    const columns = positions.map((position) => {
      const { name, type, notNull } = this.definition.columns[position];
      const { min, max, nullCount } = split.columns[position];
      return { name, type, notNull, min, max, nullCount, origin: matched.origins[split.file][position] };
    });
    const { place, rowCount } = split.stored;
    return { format: options.formatName, file, layout: description.layout, place, rowCount, columns };
  }
}
