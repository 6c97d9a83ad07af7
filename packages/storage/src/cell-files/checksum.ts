import { crc32 } from 'node:zlib';

/** The CRC-32 of one part after another. */
export function checksumOf(parts: readonly Uint8Array[]): number {
  // zlib takes an empty part, which has no address, as a request to start again.
  return parts.reduce((checksum, part) => (part.length > 0 ? crc32(part, checksum) : checksum), 0);
}
