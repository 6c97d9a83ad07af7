import type { DataType } from '@planisphere/cascades';
import { type ColumnData, type RowBatch, takeRows, valuesOfColumn } from '@planisphere/runtime';
import { Compression, EnabledStatistics, Table, writeParquet, WriterPropertiesBuilder } from 'parquet-wasm/node';
import { ipcStream } from './arrow-encoding.js';
import type { FileStyle, ParquetCompression } from './encoding.js';

const CODECS: Readonly<Record<ParquetCompression, Compression>> = {
  snappy: Compression.SNAPPY,
  zstd: Compression.ZSTD,
  gzip: Compression.GZIP,
  lz4: Compression.LZ4_RAW,
  brotli: Compression.BROTLI,
  none: Compression.UNCOMPRESSED,
};

const SAMPLE_ROWS = 1024;
/** A sample with fewer repeats comes from more than about 60,000 values. */
const MIN_SAMPLE_REPEATS = 8;

/** The library builds a dictionary for every column, which for distinct values costs both time and space. */
function isMostlyDistinct(data: ColumnData, type: DataType, rowCount: number): boolean {
  if (data.kind === 'dictionary' || rowCount < SAMPLE_ROWS) return false;
  const rows = new Int32Array(SAMPLE_ROWS).map((_, index) => (index * rowCount) / SAMPLE_ROWS);
  const [sample] = takeRows({ rowCount, columns: [data] }, rows).columns;
  return SAMPLE_ROWS - new Set(valuesOfColumn(sample, type, SAMPLE_ROWS)).size < MIN_SAMPLE_REPEATS;
}

/** A whole Parquet file with the batch as its one row group. The library frees what is passed to it. */
export function parquetPart({ columns, compression }: FileStyle<'parquet'>, batch: RowBatch): Uint8Array {
  let properties = new WriterPropertiesBuilder()
    .setCompression(CODECS[compression])
    .setStatisticsEnabled(EnabledStatistics.Chunk)
    .setMaxRowGroupSize(Math.max(1, batch.rowCount));
  for (const [position, { name, type }] of columns.entries()) {
    if (isMostlyDistinct(batch.columns[position], type, batch.rowCount))
      properties = properties.setColumnDictionaryEnabled(name, false);
  }
  return writeParquet(Table.fromIPCStream(ipcStream(columns, batch)), properties.build());
}
