import { type RowBatch, viewOf } from '@planisphere/runtime';
import * as arrow from 'apache-arrow';
import { FileBlock, Footer } from 'apache-arrow/ipc/metadata/file';
import { END_MARK, fileEnd, PADDED_MAGIC } from '../arrow/ipc-file.js';
import { toArrowTable } from '../arrow/to-arrow.js';
import type { FileColumn } from '../formats/file-format.js';
import type { Encoding, FileStyle, Frame } from './encoding.js';

/** A message starts with a word of all ones and the length of its metadata. */
const PREFIX_BYTES = 8;

function tableOf(columns: readonly FileColumn[], batches: readonly RowBatch[]): arrow.Table {
  return toArrowTable(
    arrow,
    columns.map(({ name }) => name),
    columns.map(({ type }) => type),
    batches,
  );
}

/** A whole IPC stream: the schema, the batch unless it is empty, and the end mark. */
export function ipcStream(columns: readonly FileColumn[], batch: RowBatch): Uint8Array {
  return arrow.tableToIPC(tableOf(columns, batch.rowCount > 0 ? [batch] : []), 'stream');
}

function metadataBytes(message: Uint8Array): number {
  return PREFIX_BYTES + viewOf(message).getInt32(PREFIX_BYTES - 4, true);
}

/** Keeps the first part's schema and every part's batch. A file also has a footer, which lists the batches. */
function frame({ columns, isStream }: FileStyle<'arrow'>): Frame {
  const blocks: FileBlock[] = [];
  let position = 0;
  return {
    add: (part) => {
      const [schema, batch] = [
        part.subarray(0, metadataBytes(part)),
        part.subarray(metadataBytes(part), -END_MARK.length),
      ];
      const head = position > 0 ? [] : isStream ? [schema] : [PADDED_MAGIC, schema];
      for (const { length } of head) position += length;
      if (batch.length > 0)
        blocks.push(new FileBlock(metadataBytes(batch), batch.length - metadataBytes(batch), position));
      position += batch.length;
      return [...head, batch];
    },
    end: () => {
      if (isStream) return [END_MARK];
      const footer = Footer.encode(new Footer(tableOf(columns, []).schema, arrow.MetadataVersion.V5, blocks, []));
      return [END_MARK, ...fileEnd(footer)];
    },
  };
}

export function arrowEncoding(style: FileStyle<'arrow'>): Encoding {
  return { encode: (batch) => ipcStream(style.columns, batch), frame: () => frame(style) };
}
