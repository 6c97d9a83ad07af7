import {
  type DataType,
  formatterFor,
  type Plan,
  publisherFor,
  type PublicValue,
  TEXT,
  typeName,
} from '@planisphere/cascades';
import { columnFromValues, type Profile, type RowBatch, rowCountOf } from '@planisphere/runtime';
import { loadArrow, toArrowTable } from '@planisphere/storage';
import type * as Arrow from 'apache-arrow';
import { convertRows } from './convert-rows.js';

/** A column of a result. `String(type)` is the type's SQL name. */
export interface ResultColumn {
  readonly name: string;
  readonly type: DataType;
}

/** How a statement's query was planned and run. */
export interface QueryDetails {
  readonly plan?: Plan | undefined;
  readonly queryId?: number | undefined;
  readonly planningMs?: number | undefined;
  readonly profile?: Profile | undefined;
}

function printable(type: DataType): DataType {
  return Object.defineProperty({ ...type }, 'toString', { value: () => typeName(type) });
}

/** A name that repeats gets `_1`, `_2` and so on, so that no column hides another. */
export function distinctNames(columns: readonly ResultColumn[]): string[] {
  const taken = new Set(columns.map(({ name }) => name));
  const uses = new Map<string, number>();
  return columns.map(({ name }) => {
    let count = uses.get(name) ?? 0;
    while (count > 0 && taken.has(`${name}_${count}`)) count++;
    uses.set(name, count + 1);
    const distinct = count === 0 ? name : `${name}_${count}`;
    taken.add(distinct);
    return distinct;
  });
}

/** What a statement gave. It holds its own copy of the rows, so it outlives the database. */
export class Result {
  /** Empty for a statement that gives no rows. */
  readonly columns: readonly ResultColumn[];
  readonly plan: Plan | undefined;
  /** The id of its query in the system views, if it ran one. */
  readonly queryId: number | undefined;
  /** The time to parse, bind and optimize. */
  readonly planningMs: number;
  /** What happened at each node of the plan, if `profile` was asked for. */
  readonly profile: Profile | undefined;
  readonly #batches: readonly RowBatch[];

  constructor(
    /** Such as `SELECT`, `INSERT` or `CREATE TABLE`. */
    readonly command: string,
    /** The rows that were returned or changed. */
    readonly rowCount: number,
    details: QueryDetails = {},
    columns: readonly ResultColumn[] = [],
    batches: readonly RowBatch[] = [],
  ) {
    this.columns = columns.map(({ name, type }) => ({ name, type: printable(type) }));
    this.plan = details.plan;
    this.queryId = details.queryId;
    this.planningMs = details.planningMs ?? 0;
    this.profile = details.profile;
    this.#batches = batches;
  }

  /** The rows from `start` up to `end`, as arrays of values. */
  rows(start = 0, end = Infinity): PublicValue[][] {
    return convertRows(this.#batches, this.columns, start, end, publisherFor, (readers, row) =>
      readers.map((read) => read(row)),
    );
  }

  /** As `rows`, with each row an object keyed by the columns' names. */
  toObjects(start = 0, end = Infinity): Record<string, PublicValue>[] {
    const names = distinctNames(this.columns);
    // A copy of this has every name as its own property, so assigning to `__proto__` is ordinary.
    const template: Record<string, PublicValue> = Object.fromEntries(names.map((name) => [name, null]));
    return convertRows(this.#batches, this.columns, start, end, publisherFor, (readers, row) => {
      const object = { ...template };
      for (let i = 0; i < names.length; i++) object[names[i]] = readers[i](row);
      return object;
    });
  }

  /** As `rows`, with each value spelled as PostgreSQL prints it. */
  toText(start = 0, end = Infinity): (string | null)[][] {
    return convertRows(this.#batches, this.columns, start, end, formatterFor, (readers, row) =>
      readers.map((read) => read(row)),
    );
  }

  /** All rows as an apache-arrow Table. The first call loads the library, unless you pass your own copy of it. */
  toArrow(arrow: typeof Arrow = loadArrow()): Arrow.Table {
    return toArrowTable(
      arrow,
      distinctNames(this.columns),
      this.columns.map(({ type }) => type),
      this.#batches,
    );
  }
}

export function rowsResult(
  command: string,
  columns: readonly ResultColumn[],
  batches: readonly RowBatch[],
  details?: QueryDetails,
): Result {
  return new Result(command, rowCountOf(batches), details, columns, batches);
}

/** A result of text, from each column's name and values. */
export function textResult(
  command: string,
  columns: readonly (readonly [string, readonly string[]])[],
  details?: QueryDetails,
): Result {
  const batch = { rowCount: columns[0][1].length, columns: columns.map(([, texts]) => columnFromValues(texts, TEXT)) };
  return rowsResult(
    command,
    columns.map(([name]) => ({ name, type: TEXT })),
    [batch],
    details,
  );
}
