import { viewOf } from '@planisphere/runtime';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import type { Encoding, FileStyle, Frame } from './encoding.js';

const MAGIC = Buffer.from('PAR1');
/** The footer's length, and the magic word. */
const TRAILER_BYTES = 4 + MAGIC.length;

// The fields of Parquet's Thrift structures that joining files changes.
const FILE = { schema: 'field_2', numRows: 'field_3', rowGroups: 'field_4' } as const;
const SCHEMA_ELEMENT = { logicalType: 'field_10' } as const;
const LOGICAL_TYPE = { integer: 'field_10' } as const;
const ROW_GROUP = {
  columns: 'field_1',
  fileOffset: 'field_5',
  totalCompressedSize: 'field_6',
  ordinal: 'field_7',
} as const;
const COLUMN_CHUNK = { metaData: 'field_3', pageIndexes: ['field_4', 'field_5', 'field_6', 'field_7'] } as const;
const PAGE_OFFSETS = ['field_9', 'field_10', 'field_11'] as const;

type Struct = ReturnType<typeof deserializeTCompactProtocol>;

/** Points a row group at its new place. Its page indexes, which hold old offsets, are left behind. */
function moveRowGroup(group: Struct, shift: bigint): void {
  group[ROW_GROUP.fileOffset] += shift;
  delete group[ROW_GROUP.ordinal];
  for (const chunk of group[ROW_GROUP.columns]) {
    for (const field of COLUMN_CHUNK.pageIndexes) delete chunk[field];
    const metaData = chunk[COLUMN_CHUNK.metaData];
    for (const field of PAGE_OFFSETS) if (field in metaData) metaData[field] += shift;
  }
}

function footerBytes(footer: Struct): Uint8Array {
  // The serializer would widen this annotation's 8-bit field. The older annotation beside it says the same.
  for (const element of footer[FILE.schema]) {
    if (element[SCHEMA_ELEMENT.logicalType]?.[LOGICAL_TYPE.integer]) delete element[SCHEMA_ELEMENT.logicalType];
  }
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, footer);
  writer.appendUint32(writer.offset);
  writer.appendBytes(MAGIC);
  return new Uint8Array(writer.getBuffer());
}

/** Each part is a file of one row group. The frame keeps their pages, and writes one footer for all. */
function frame(): Frame {
  let joined: Struct | undefined;
  let shift = 0n;
  return {
    add: (part) => {
      const end = part.length - TRAILER_BYTES;
      // A copy, since the statistics are views that would keep the whole part in memory.
      const stored = new Uint8Array(part.subarray(end - viewOf(part).getUint32(end, true), end));
      const footer = deserializeTCompactProtocol({ view: viewOf(stored), offset: 0 });
      const [group]: Struct[] = footer[FILE.rowGroups];
      if (!group) return [part];
      const pageBytes: bigint = group[ROW_GROUP.totalCompressedSize];
      const pages = part.subarray(joined ? MAGIC.length : 0, MAGIC.length + Number(pageBytes));
      moveRowGroup(group, shift);
      shift += pageBytes;
      if (joined) {
        joined[FILE.rowGroups].push(group);
        joined[FILE.numRows] += footer[FILE.numRows];
      }
      joined ??= footer;
      return [pages];
    },
    end: () => (joined ? [footerBytes(joined)] : []),
  };
}

export function parquetEncoding(style: FileStyle<'parquet'>): Encoding {
  // The thread that frames the file need not load the encoder, which is large.
  return { encode: async (batch) => (await import('./parquet-part.js')).parquetPart(style, batch), frame };
}
