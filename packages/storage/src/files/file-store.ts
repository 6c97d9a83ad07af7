/** One version of a file. It is plain data, so any thread can read through it. */
export interface StoredFile {
  /** As messages and plans spell it. */
  readonly name: string;
  /** An absolute path, or an `s3://` address. */
  readonly path: string;
  readonly size: number;
  /** Differs once the file has changed. Empty for a file that is read as it is now. */
  readonly version: string;
}

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
  /** Where the bytes are wanted. A store that can put them there gives this very array. */
  readonly into?: Uint8Array | undefined;
}

export interface CommitOptions {
  /** Whether its bytes are on disk before it has its name. */
  readonly isSynced?: boolean;
}

/** A file being written. Nothing shows under its name before `commit`. */
export interface NewFile {
  /** Appends. Await each call before the next. */
  write(bytes: Uint8Array): Promise<void>;
  /** Puts the whole file in place, over any that was there. */
  commit(options?: CommitOptions): Promise<void>;
  /** Drops what was written. It does nothing after `commit`. */
  abort(): Promise<void>;
}

/** Where files lie. It works on any thread, and fails with `BAD_FILE` and the file's name. */
export interface FileStore {
  /** Undefined if there is no such file, as for a folder. */
  stat(name: string): Promise<StoredFile | undefined>;
  /** The files in a folder and up to `depth` folders beneath it. Each is named `folder/...`, with forward slashes. */
  list(folder: string, depth?: number): Promise<StoredFile[]>;
  /** The bytes of each range, which lies within the file. Callers must not change them. Fails if the file has changed. */
  read(file: StoredFile, ranges: readonly ByteRange[]): Promise<Uint8Array[]>;
  /** Makes the folders that it needs. */
  create(name: string): Promise<NewFile>;
  /** Resolves once the files, and their names, would outlast a loss of power. */
  sync(names: readonly string[]): Promise<void>;
  /** With `root`, folders beneath it that are left empty go too. */
  remove(name: string, root?: string): Promise<void>;
}
