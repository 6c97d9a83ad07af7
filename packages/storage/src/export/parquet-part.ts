import type { RowBatch } from '@planisphere/runtime';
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

/** A whole Parquet file with the batch as its one row group. The library frees what is passed to it. */
export function parquetPart({ columns, compression }: FileStyle<'parquet'>, batch: RowBatch): Uint8Array {
  const properties = new WriterPropertiesBuilder()
    .setCompression(CODECS[compression])
    .setStatisticsEnabled(EnabledStatistics.Chunk)
    .setMaxRowGroupSize(Math.max(1, batch.rowCount));
  return writeParquet(Table.fromIPCStream(ipcStream(columns, batch)), properties.build());
}
