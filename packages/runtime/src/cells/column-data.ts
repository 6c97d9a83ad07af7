/**
 * Every type but text, bytea and interval, as the number that its `Value` is; booleans are 0 and 1.
 * Exact types use it while all their values are safe integers.
 */
export interface NumberData {
  readonly kind: 'numbers';
  readonly values: Int32Array | Float64Array;
}

/** Three numbers a row: a wide integer as `writeWide` lays it out, or an interval's months, days and microseconds. */
export interface TripleData {
  readonly kind: 'triples';
  readonly values: Float64Array;
}

/** The UTF-8 of the `Value`, which for bytea too is a string. Row `i` spans `offsets[i]` to `offsets[i + 1]`. */
export interface TextData {
  readonly kind: 'text';
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

/** The entries are in any order, and some may be unused. There is at least one. */
export interface DictionaryData {
  readonly kind: 'dictionary';
  readonly codes: Int32Array;
  readonly entries: readonly string[];
}

/** One column in ordinary memory: what loaders make, and what queries return. A NULL row holds zeros or no bytes. */
export type ColumnData = (NumberData | TripleData | TextData | DictionaryData) & {
  /** 1 for each row that is NULL. Absent when none is. */
  readonly nulls?: Uint8Array;
};

export interface RowBatch {
  readonly rowCount: number;
  readonly columns: readonly ColumnData[];
}
