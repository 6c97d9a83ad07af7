import type { Column, ColumnId, SourceColumn as ColumnRead } from '@planisphere/cascades';
import type { TextEncoding } from '../cells/cell.js';
import type { Arena } from '../memory/arena.js';
import type { Uploads } from '../memory/uploads.js';
import { packPlaces, type Place, ZEROS } from '../pipeline/place.js';
import type { StreamPlan } from '../pipeline/run-stream.js';
import { commonForm, type Form, integerForm, lanesOf, type Layout, vacantForm } from '../values/form.js';
import type { Relation, StoredColumn } from './relation.js';

/** One column of a cell or a relation. */
export interface SegmentColumn {
  readonly form: Form;
  readonly lanes: readonly Place[];
  readonly nulls?: Place;
}

/** A column over all of a source's segments, which a scan brings to one layout. */
export interface SourceColumn {
  readonly layout: Layout;
  readonly segments: readonly SegmentColumn[];
  /** Plain integers that never descend, from the first segment to the last. */
  readonly sorted: boolean;
  /** Of a streamed source, which has no segments: each lane's packed place, which a task fills in for each batch. */
  readonly streamedPlaces?: readonly Float64Array[];
}

export interface Piece {
  readonly segment: number;
  readonly start: number;
  readonly end: number;
}

/** The rows that a pipeline reads. */
export interface Source {
  readonly pieces: readonly Piece[];
  readonly columns: ReadonlyMap<ColumnId, SourceColumn>;
  /** Whether each piece is a partition, which must go to one task as a whole. */
  readonly partitioned?: boolean;
  /** To release once the pipeline has run. */
  readonly memory: readonly Arena[];
  /** Present if each piece is a split, which a worker must first read. */
  readonly stream?: { readonly plan: StreamPlan; onRead(split: number, bytes: number): void };
}

export function rowsIn(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** The lanes of text that lies at the positions, or the codes, that `position` gives. */
export function textPlaces({ offsets, bytes }: TextEncoding, position: Place): Place[] {
  return [
    { ...position, transform: 'lookup', table: offsets, base: bytes },
    { ...position, transform: 'gap', table: offsets },
  ];
}

/** Whether a segment's codes stand for other codes, or for text, in the source's common form. */
function isTranslated(form: Form, target: Form): boolean {
  return form.kind === 'code' && (target.kind !== 'code' || form.dictionary.size !== target.dictionary.size);
}

/** Where a segment's values lie, read as the source's common form. */
function convertedPlaces({ form, lanes }: SegmentColumn, target: Form, uploads: Uploads): readonly Place[] {
  if (form.kind === 'integer' && target.kind === 'wide') return [lanes[0], ZEROS, ZEROS];
  if (form.kind !== 'code' || !isTranslated(form, target)) return lanes;
  if (target.kind !== 'code') return textPlaces(uploads.dictionary(form.dictionary), lanes[0]);
  return [{ ...lanes[0], transform: 'lookup', table: uploads.array(form.dictionary.translationTo(target.dictionary)) }];
}

/** Whether loading looks up the zero code of a NULL as if it were an entry, and so leaves more than zeros in its lanes. */
export function translatesNulls({ layout: { form: target }, segments }: SourceColumn): boolean {
  return segments.some(({ form, nulls }) => nulls && isTranslated(form, target));
}

/** Those of the columns that need nothing uploaded, which are the same for every query. */
const lastingPlaces = new WeakMap<SourceColumn, Float64Array[]>();

/** For each lane of the column, its place in each segment. */
export function packedPlaces(column: SourceColumn, uploads: Uploads): readonly Float64Array[] {
  const known = column.streamedPlaces ?? lastingPlaces.get(column);
  if (known) return known;
  const { layout, segments } = column;
  const bySegment = segments.map((segment) => [
    ...convertedPlaces(segment, layout.form, uploads),
    segment.nulls ?? ZEROS,
  ]);
  const packed = lanesOf(layout).map((_, lane) => packPlaces(bySegment.map((places) => places[lane])));
  if (!segments.some(({ form }) => isTranslated(form, layout.form))) lastingPlaces.set(column, packed);
  return packed;
}

/** Consecutive integers from `first` in each segment. */
export function sequenceColumn(firsts: readonly number[], max: number): SourceColumn {
  const form = integerForm(0, max);
  const segments = firsts.map((base): SegmentColumn => ({
    form,
    lanes: [{ element: 'row', transform: 'offset', base }],
  }));
  return { layout: { form, nullable: false }, segments, sorted: false };
}

function segmentOf({ layout, lanes }: StoredColumn): SegmentColumn {
  const places = lanesOf(layout).map((element, lane): Place => ({ element, address: lanes[lane] }));
  return { form: layout.form, nulls: layout.nullable ? places.pop() : undefined, lanes: places };
}

/** The rows of one relation after another. `columns` names their first columns. */
export function sourceOfRelations(relations: readonly Relation[], columns: readonly Column[]): Source {
  const filled = relations.filter(({ rowCount }) => rowCount > 0);
  const sourceColumn = ({ type }: Column, position: number): SourceColumn => {
    const stored = filled.map((relation) => relation.columns[position]);
    const form = stored.length > 0 ? commonForm(stored.map(({ layout }) => layout.form)) : vacantForm(type);
    const layout = { form, nullable: stored.some((column) => column.layout.nullable) };
    return { layout, segments: stored.map(segmentOf), sorted: stored.length === 1 && stored[0].sorted === true };
  };
  return {
    pieces: filled.map(({ rowCount }, segment) => ({ segment, start: 0, end: rowCount })),
    columns: new Map(columns.map((column, position) => [column.id, sourceColumn(column, position)])),
    memory: relations.flatMap(({ memory }) => memory ?? []),
  };
}

/** The same for some of their columns. */
export function sourceOfReads(relations: readonly Relation[], reads: readonly ColumnRead[]): Source {
  return sourceOfRelations(
    relations.map((relation) => ({ ...relation, columns: reads.map(({ position }) => relation.columns[position]) })),
    reads.map(({ column }) => column),
  );
}

/** A stretch of a relation's rows, in the same memory. It has no spare row of its own. */
export function sliceOf(relation: Relation, start: number, end: number): Relation {
  const columns = relation.columns.map((column) => ({
    ...column,
    lanes: lanesOf(column.layout).map((type, lane) => column.lanes[lane] + start * (type === 'int32' ? 4 : 8)),
  }));
  return { rowCount: Math.max(0, end - start), columns, memory: relation.memory };
}
