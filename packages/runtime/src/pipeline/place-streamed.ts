import { PlanisphereError } from '@planisphere/cascades';
import type { ColumnData, DictionaryData, TextData } from '../cells/column-data.js';
import { allRows } from '../cells/decode-cell.js';
import { stringReader, textFromStrings } from '../cells/text-data.js';
import type { Allocator } from '../memory/arena.js';
import { type Address, copyBytes, int32At, offsetOf, slabAt } from '../memory/slabs.js';
import { textPlaces } from '../sources/source.js';
import type { Form } from '../values/form.js';
import { packPlaces, type Place, ZEROS } from './place.js';

/** One column of a streamed source, as plain data. */
export interface StreamedColumn {
  /** For each lane, the very array that the program reads its place from. A task writes it anew for each batch. */
  readonly places: readonly Float64Array[];
  readonly form: Form['kind'];
  /** Of a dictionary, by code. */
  readonly entries: readonly string[] | undefined;
}

/** SIMD kernels read whole vectors, past an array's end. */
const PADDING = 64;

function share({ buffer, byteOffset, byteLength }: ArrayBufferView, memory: Allocator): Address {
  const address = memory.allocate(byteLength + PADDING);
  copyBytes(new Uint8Array(buffer, byteOffset, byteLength), slabAt(address).bytes, offsetOf(address));
  return address;
}

function shareText({ offsets, bytes }: TextData, position: Place, memory: Allocator): Place[] {
  const [first] = offsets;
  const used = share(bytes.subarray(first, offsets[offsets.length - 1]), memory);
  // An address before the bytes might lie in another slab, so the offsets of a slice start again from 0.
  const rebased = first === 0 ? offsets : offsets.map((offset) => offset - first);
  return textPlaces({ kind: 'text', offsets: share(rebased, memory), bytes: used }, position);
}

/** The codes through a table. A NULL row gets `ofNull`. */
function shareCodes(
  { codes, nulls }: ColumnData & DictionaryData,
  table: Int32Array,
  ofNull: number,
  memory: Allocator,
): Place {
  const address = memory.allocate(4 * codes.length + PADDING);
  const target = int32At(address, codes.length);
  let signs = 0;
  if (nulls)
    for (let row = 0; row < codes.length; row++) signs |= target[row] = nulls[row] ? ofNull : table[codes[row]];
  else for (let row = 0; row < codes.length; row++) signs |= target[row] = table[codes[row]];
  if (signs < 0) throw new PlanisphereError('BAD_FILE', 'a file holds text that its dictionary does not list');
  return { element: 'int32', address };
}

/** Puts one column of each batch where the program will look for it. */
export class ColumnPlacer {
  private readonly codes: ReadonlyMap<string, number>;

  constructor(private readonly column: StreamedColumn) {
    this.codes = new Map(column.entries?.map((entry, code) => [entry, code]));
  }

  place(data: ColumnData, rowCount: number, memory: Allocator): void {
    const lanes = this.valuePlaces(data, rowCount, memory);
    lanes.push(data.nulls ? { element: 'int8', address: share(data.nulls, memory) } : ZEROS);
    this.column.places.forEach((places, lane) => places.set(packPlaces([lanes[lane]])));
  }

  private valuePlaces(data: ColumnData, rowCount: number, memory: Allocator): Place[] {
    const { form } = this.column;
    switch (data.kind) {
      case 'numbers': {
        const element = data.values instanceof Int32Array ? 'int32' : 'float64';
        const place: Place = { element, address: share(data.values, memory) };
        return form === 'wide' ? [place, ZEROS, ZEROS] : [place];
      }
      case 'triples': {
        const address = share(data.values, memory);
        return (form === 'integer' ? [0] : [0, 8, 16]).map((part) => ({ element: 'triple', address: address + part }));
      }
      case 'text':
        if (form === 'code') return this.valuePlaces(asEntries(data, rowCount), rowCount, memory);
        return shareText({ ...data, offsets: data.offsets.subarray(0, rowCount + 1) }, { element: 'row' }, memory);
      case 'dictionary': {
        const { entries } = data;
        const table = Int32Array.from(entries, (entry, code) =>
          form === 'code' ? (this.codes.get(entry) ?? -1) : code,
        );
        if (form === 'code' && !data.nulls && !table.includes(-1))
          return [
            { element: 'int32', address: share(data.codes, memory), transform: 'lookup', table: share(table, memory) },
          ];
        if (form === 'code') return [shareCodes(data, table, 0, memory)];
        return shareText(textFromStrings([...entries, '']), shareCodes(data, table, entries.length, memory), memory);
      }
    }
  }
}

/** Each row as its own entry. */
function asEntries(data: ColumnData & TextData, rowCount: number): ColumnData {
  const read = stringReader(data, rowCount);
  const entries = Array.from({ length: rowCount }, (_, row) => read(row));
  return { kind: 'dictionary', codes: allRows(rowCount), entries, nulls: data.nulls };
}
