// The field numbers and enumerations of ORC's metadata, by the names in its specification.

export const POSTSCRIPT = {
  footerLength: 1,
  compression: 2,
  compressionBlockSize: 3,
  version: 4,
  metadataLength: 5,
  writerVersion: 6,
  magic: 8000,
};
export const FOOTER = { stripes: 3, types: 4, numberOfRows: 6, writer: 9, encryption: 10, calendar: 11 };
export const STRIPE = { offset: 1, indexLength: 2, dataLength: 3, footerLength: 4, numberOfRows: 5 };
export const TYPE = { kind: 1, subtypes: 2, fieldNames: 3, precision: 5, scale: 6 };
export const METADATA = { stripeStats: 1, colStats: 1 };
export const STATISTICS = { numberOfValues: 1, integer: 2, double: 3, string: 4, decimal: 6, date: 7, timestamp: 9 };
export const BOUNDS = { minimum: 1, maximum: 2, sum: 3, minimumUtc: 3, maximumUtc: 4 };
export const STRIPE_FOOTER = { streams: 1, columns: 2, writerTimezone: 3 };
export const STREAM = { kind: 1, column: 2, length: 3 };
export const ENCODING = { kind: 1, dictionarySize: 2 };

export const STREAM_KIND = { present: 0, data: 1, length: 2, dictionaryData: 3, secondary: 5 };
export const ENCODING_KIND = { direct: 0, dictionary: 1, directV2: 2, dictionaryV2: 3 };
export const JAVA_WRITER = 0;
export const JULIAN_GREGORIAN_CALENDAR = 1;

/** By their numbers. */
export const COMPRESSION_KINDS = ['none', 'zlib', 'snappy', 'lzo', 'lz4', 'zstd', 'brotli'];
export const TYPE_KINDS = [
  'boolean',
  'byte',
  'short',
  'int',
  'long',
  'float',
  'double',
  'string',
  'binary',
  'timestamp',
  'list',
  'map',
  'struct',
  'union',
  'decimal',
  'date',
  'varchar',
  'char',
  'instant',
] as const;
