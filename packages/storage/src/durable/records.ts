import { statSync, truncateSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { PlanisphereError } from '@planisphere/cascades';
import { bufferOf } from '@planisphere/runtime';
import type { RootDatabase } from 'lmdb';
import { fileError } from '../files/file-errors.js';
import { lmdb, lz4 } from './native-libraries.js';

/** Address space only. LMDB maps more when the file outgrows it. */
const FIRST_MAP_BYTES = 2 ** 30;
/** A checksum, and the length of the JSON. */
const HEADER_BYTES = 8;
/** Sorts after every number and text in a key. */
const LAST = Uint8Array.of(0xff);

export type Key = (string | number)[];

/** Plain JSON, and arrays of bytes beside it. */
export interface Content<Value = unknown> {
  readonly value: Value;
  readonly blobs?: readonly Uint8Array[];
}

/** Without content, it removes the record. */
export type Change = readonly [key: Key, content?: Content];

/** Blobs are expanded only when they are asked for. */
export interface StoredRecord<Value> {
  readonly value: Value;
  readonly blobCount: number;
  blob(index: number): Buffer;
}

function pack({ value, blobs = [] }: Content): Buffer {
  const compressed = blobs.map((blob) => lz4.compressSync(bufferOf(blob)));
  const json = Buffer.from(JSON.stringify([value, compressed.map(({ length }) => length)]));
  const bytes = Buffer.concat([new Uint8Array(HEADER_BYTES), json, ...compressed]);
  bytes.writeUInt32LE(json.length, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
  return bytes;
}

function unpack<Value>(bytes: Buffer): StoredRecord<Value> {
  let end = HEADER_BYTES + bytes.readUInt32LE(4);
  const [value, lengths]: [Value, number[]] = JSON.parse(bytes.toString('utf8', HEADER_BYTES, end));
  const blobs = lengths.map((length) => bytes.subarray(end, (end += length)));
  return { value, blobCount: blobs.length, blob: (index) => lz4.uncompressSync(blobs[index]) };
}

/** LMDB rejects a commit with a stand-in, and gives the cause through another promise. */
async function causeOf(error: unknown): Promise<unknown> {
  if (!(error instanceof Error && 'commitError' in error && error.commitError instanceof Promise)) return error;
  const cause: unknown = await error.commitError.catch((cause: unknown) => cause);
  // It reports a short write as an I/O error.
  return cause instanceof Error && /Input\/output error/.test(cause.message)
    ? `${cause.message}; is the disk full?`
    : cause;
}

/**
 * A catalog file: checksummed records in LMDB, each stamped with the commit that wrote it. All reads between two
 * `await`s or calls of `renew` see one state.
 */
export class Records {
  private readonly file: RootDatabase<Buffer>;

  constructor(private readonly path: string) {
    try {
      // With overlapping syncs, other processes would see a commit before it is on disk.
      this.file = lmdb.open({
        path,
        noSubdir: true,
        encoding: 'binary',
        useVersions: true,
        overlappingSync: false,
        eventTurnBatching: false,
        mapSize: FIRST_MAP_BYTES,
      });
      this.coverPages();
    } catch (cause) {
      throw fileError('read', path, cause);
    }
  }

  /** Lets later reads see all that has been committed. */
  renew(): void {
    this.file.resetReadTxn();
  }

  /** The commit that last wrote a record, if there is one. */
  stampOf(key: Key): number | undefined {
    return this.reading(() => (this.file.getBinaryFast(key) ? lmdb.getLastVersion() : undefined));
  }

  /** The keys that start with `prefix`, in order, and their stamps. */
  list(prefix: Key): { key: Key; stamp: number }[] {
    const range = prefix.length > 0 ? { start: prefix, end: [...prefix, LAST] } : {};
    // A range gives stamps only along with the values. A key of one part comes back bare.
    const keys = this.reading(() => Array.from(this.file.getKeys(range), (key) => [key].flat() as Key));
    return keys.map((key) => ({ key, stamp: this.stampOf(key) ?? 0 }));
  }

  find<Value>(key: Key): StoredRecord<Value> | undefined {
    const bytes = this.bytesOf(key);
    return bytes && unpack(bytes);
  }

  get<Value>(key: Key): StoredRecord<Value> {
    const record = this.find<Value>(key);
    if (record) return record;
    throw this.damage(key, 'is missing');
  }

  damage(key: Key, fault: string): PlanisphereError {
    return new PlanisphereError('BAD_FILE', `${this.path} is damaged: its record ${key.join('/')} ${fault}`);
  }

  /**
   * Makes all of the changes or none, and resolves once they are on disk. With a `guard` it gives false, and makes
   * none, unless that record has that stamp, or is absent if there is none.
   */
  write(changes: readonly Change[], stamp: number, guard?: { key: Key; stamp: number | undefined }): Promise<boolean> {
    return this.writePacked(
      changes.map(([key, content]) => ({ key, stamp, bytes: content && pack(content) })),
      guard,
    );
  }

  /** Copies the wanted records, as they are now. */
  async copyTo(target: Records, isWanted: (key: Key) => boolean): Promise<void> {
    const wanted = this.list([]).filter(({ key }) => isWanted(key));
    await target.writePacked(wanted.map(({ key, stamp }) => ({ key, stamp, bytes: this.bytesOf(key) })));
  }

  close(): Promise<void> {
    return this.file.close();
  }

  /**
   * Reading a mapped page past the end of a file kills the process, where a page of zeros gives an error. A sound file may
   * end early too, by pages that are free. The write lock keeps others from extending it meanwhile.
   */
  private coverPages(): void {
    const missingEnd = (): number | undefined => {
      const { lastPageNumber, pageSize } = this.file.getStats() as { lastPageNumber: number; pageSize: number };
      const end = (lastPageNumber + 1) * pageSize;
      return statSync(this.path).size < end ? end : undefined;
    };
    if (missingEnd() === undefined) return;
    this.file.transactionSync(() => {
      const end = missingEnd();
      if (end !== undefined) truncateSync(this.path, end);
      return lmdb.ABORT;
    });
  }

  private bytesOf(key: Key): Buffer | undefined {
    const bytes = this.reading(() => this.file.getBinary(key));
    if (!bytes || (bytes.length >= HEADER_BYTES && bytes.readUInt32LE(0) === crc32(bytes.subarray(4)))) return bytes;
    throw this.damage(key, 'fails its checksum');
  }

  private reading<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (cause) {
      throw fileError('read', this.path, cause);
    }
  }

  private async writePacked(
    records: readonly { key: Key; stamp: number; bytes: Buffer | undefined }[],
    guard?: { key: Key; stamp: number | undefined },
  ): Promise<boolean> {
    const { file } = this;
    const apply = (): void => {
      for (const { key, stamp, bytes } of records) void (bytes ? file.put(key, bytes, stamp) : file.remove(key));
    };
    try {
      const writing = !guard
        ? file.batch(apply)
        : guard.stamp === undefined
          ? file.ifNoExists(guard.key, apply)
          : file.ifVersion(guard.key, guard.stamp, apply);
      const isWritten = await writing;
      await file.flushed;
      return isWritten;
    } catch (error) {
      throw fileError('write', this.path, await causeOf(error));
    }
  }
}
