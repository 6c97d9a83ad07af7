import type { Column, DataType } from '@planisphere/cascades';
import { PLACE_FIELDS } from '../pipeline/place.js';
import type { StreamedColumn } from '../pipeline/place-streamed.js';
import { Dictionary } from '../values/dictionary.js';
import { type Form, formOfType, integerForm, lanesOf, TRANSIENT_TEXT } from '../values/form.js';
import type { Source, SourceColumn } from './source.js';
import type { StreamedSplits, TableSplit } from './split-table.js';

type Bounded = Pick<TableSplit, 'rowCount' | 'columns'>;

/** So that what queries work out from a dictionary is kept with the table's list of its entries. */
const dictionaries = new WeakMap<readonly string[], Dictionary>();

function textForm(entries: readonly string[] | undefined): Form {
  if (!entries) return TRANSIENT_TEXT;
  const dictionary = dictionaries.get(entries) ?? Dictionary.of(entries);
  dictionaries.set(entries, dictionary);
  return { kind: 'code', dictionary };
}

/** As narrow as the splits' bounds allow. */
function exactForm(splits: readonly Bounded[], position: number, type: DataType): Form {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { columns, rowCount } of splits) {
    const { min, max, nullCount } = columns[position];
    if (nullCount === rowCount) continue;
    if (typeof min !== 'number' || typeof max !== 'number') return formOfType(type);
    [least, greatest] = [Math.min(least, min), Math.max(greatest, max)];
  }
  return integerForm(least, greatest);
}

function formOver(splits: readonly Bounded[], position: number, type: DataType, entries?: readonly string[]): Form {
  const form = formOfType(type);
  if (form.kind === 'string') return textForm(entries);
  return form.kind === 'integer' || form.kind === 'wide' ? exactForm(splits, position, type) : form;
}

/** A source with one piece for each split, of which nothing is read until a worker takes it. */
export function streamSource(
  splits: readonly Bounded[],
  reads: readonly { readonly column: Column; readonly position: number }[],
  { reader, tasks, entries }: Pick<StreamedSplits, 'reader' | 'tasks' | 'entries'>,
  onRead: (index: number, bytes: number) => void,
): Source {
  const columns = new Map<number, SourceColumn>();
  const streamed = reads.map(({ column, position }, index): StreamedColumn => {
    const form = formOver(splits, position, column.type, entries[index]);
    const layout = { form, nullable: splits.some((split) => split.columns[position].nullCount !== 0) };
    const places = lanesOf(layout).map(() => new Float64Array(PLACE_FIELDS));
    columns.set(column.id, { layout, segments: [], sorted: false, streamedPlaces: places });
    return { places, form: form.kind, entries: form.kind === 'code' ? form.dictionary.entries : undefined };
  });
  return {
    pieces: splits.map(({ rowCount }, segment) => ({ segment, start: 0, end: rowCount })),
    columns,
    memory: [],
    stream: { plan: { module: reader.module.href, export: reader.export, tasks, columns: streamed }, onRead },
  };
}
