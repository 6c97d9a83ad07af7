import { type DataType, isFloatType } from '@planisphere/cascades';
import type { CellColumn, DictionaryEncoding, TableCell, Width } from '../cells/cell.js';
import { bytesAt, int32At } from '../memory/slabs.js';
import { type Element, type Place, ZEROS } from '../pipeline/place.js';
import { Dictionary } from '../values/dictionary.js';
import {
  commonForm,
  FLAG,
  FLOAT,
  type Form,
  integerForm,
  INTERVAL_FORM,
  LASTING_TEXT,
  vacantForm,
  WIDE,
} from '../values/form.js';
import { sequenceColumn, type SegmentColumn, type SourceColumn, textPlaces } from './source.js';

const ELEMENT_OF_WIDTH: Record<Width, Element> = { 1: 'int8', 2: 'int16', 4: 'int32', 8: 'float64' };
/** Cells' dictionaries with more entries than this in all are read as plain text, because merging them takes too long. */
const MAX_MERGED_ENTRIES = 2 ** 17;
/** How many lists of cells that start with the same one are remembered. */
const MAX_KEPT_LISTS = 8;

/* What follows from immutable cells alone is worked out once, and dropped with them. */
const cellDictionaries = new WeakMap<DictionaryEncoding, Dictionary>();
const tableColumns = new WeakMap<CellColumn, { columns: readonly CellColumn[]; described: SourceColumn }[]>();

function entryBytes({ size, entries }: DictionaryEncoding): Uint8Array[] {
  return [bytesAt(entries.offsets, 4 * (size + 1)), bytesAt(entries.bytes, int32At(entries.offsets, size + 1)[size])];
}

function haveSameEntries(first: DictionaryEncoding, second: DictionaryEncoding): boolean {
  const other = entryBytes(second);
  return entryBytes(first).every((bytes, part) => Buffer.compare(bytes, other[part]) === 0);
}

function dictionaryOf(encoding: DictionaryEncoding): Dictionary {
  const dictionary = cellDictionaries.get(encoding) ?? Dictionary.ofCell(encoding.size, encoding.entries);
  cellDictionaries.set(encoding, dictionary);
  return dictionary;
}

function segmentOf(column: CellColumn, first: CellColumn, type: DataType): SegmentColumn {
  const nulls: Place | undefined =
    column.validity === undefined ? undefined : { element: 'clearBit', address: column.validity };
  switch (column.kind) {
    case 'numbers': {
      const form = isFloatType(type) ? FLOAT : integerForm(column.min, column.max);
      return { form, nulls, lanes: [{ element: ELEMENT_OF_WIDTH[column.width], address: column.values }] };
    }
    case 'triples': {
      const lanes = [0, 8, 16].map((offset): Place => ({ element: 'triple', address: column.values + offset }));
      return { form: type.kind === 'interval' ? INTERVAL_FORM : WIDE, nulls, lanes };
    }
    case 'text':
      return { form: LASTING_TEXT, nulls, lanes: textPlaces(column, { element: 'row' }) };
    case 'dictionary': {
      const dictionary = dictionaryOf(first.kind === 'dictionary' && haveSameEntries(first, column) ? first : column);
      return {
        form: { kind: 'code', dictionary },
        nulls,
        lanes: [{ element: ELEMENT_OF_WIDTH[column.width], address: column.codes }],
      };
    }
  }
}

function formOver(columns: readonly CellColumn[], segments: readonly SegmentColumn[], type: DataType): Form {
  // A cell of NULLs has no range to add.
  const forms = segments
    .filter((_, cell) => columns[cell].kind !== 'numbers' || columns[cell].min <= columns[cell].max)
    .map(({ form }) => form);
  if (forms.length === 0) return vacantForm(type);
  const dictionaries = new Set(forms.flatMap((form) => (form.kind === 'code' ? form.dictionary : [])));
  const entries = [...dictionaries].reduce((sum, { size }) => sum + size, 0);
  return entries > MAX_MERGED_ENTRIES ? LASTING_TEXT : commonForm(forms);
}

function isSorted(columns: readonly CellColumn[]): boolean {
  let last = -Infinity;
  for (const column of columns) {
    if (column.kind !== 'numbers' || !column.sorted || column.min < last) return false;
    last = column.max;
  }
  return true;
}

function describeColumn(columns: readonly CellColumn[], type: DataType): SourceColumn {
  const segments = columns.map((column) => segmentOf(column, columns[0], type));
  const layout = { form: formOver(columns, segments, type), nullable: segments.some(({ nulls }) => nulls) };
  return { layout, segments, sorted: layout.form.kind === 'integer' && isSorted(columns) };
}

/** A column of a table, with one segment for each cell. */
export function tableColumn(cells: readonly TableCell[], position: number, type: DataType): SourceColumn {
  const columns = cells.map(({ cell }) => cell.columns[position]);
  if (columns.length === 0) return describeColumn(columns, type);
  const lists = tableColumns.get(columns[0]) ?? [];
  const known = lists.find(
    (list) => list.columns.length === columns.length && list.columns.every((column, at) => column === columns[at]),
  );
  if (known) return known.described;
  const described = describeColumn(columns, type);
  tableColumns.set(columns[0], [{ columns, described }, ...lists.slice(0, MAX_KEPT_LISTS - 1)]);
  return described;
}

export function rowIdColumn(cells: readonly TableCell[]): SourceColumn {
  const last = cells.reduce((greatest, { firstRowId, cell }) => Math.max(greatest, firstRowId + cell.rowCount), 0);
  return sequenceColumn(
    cells.map(({ firstRowId }) => firstRowId),
    last,
  );
}

/** TRUE for each deleted row. */
export function deletedColumn(cells: readonly TableCell[]): SourceColumn {
  const segments = cells.map(({ live }): SegmentColumn => ({
    form: FLAG,
    lanes: [live === undefined ? ZEROS : { element: 'clearBit', address: live }],
  }));
  return { layout: { form: FLAG, nullable: false }, segments, sorted: false };
}
