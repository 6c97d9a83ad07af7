import type { SplitTable, TableSplit } from '../sources/split-table.js';
import type { FileProfile, NodeProfile } from './profile.js';

const counts = new WeakMap<NodeProfile, FileCounts>();

/** Adds up what one scan reads of its table, over all partitions and rounds. */
export class FileCounts {
  private readonly files = new Set<number>();
  private readonly splits = new Set<TableSplit>();
  private readonly cached = new Set<TableSplit>();
  private bytes = 0;

  private constructor(
    private readonly table: SplitTable,
    private readonly profile: NodeProfile,
  ) {
    this.publish();
  }

  static of(table: SplitTable, profile: NodeProfile): FileCounts {
    const known = counts.get(profile) ?? new FileCounts(table, profile);
    counts.set(profile, known);
    return known;
  }

  /** The scan used these splits. Those that are not `loaded` were in the cache. */
  add(used: readonly TableSplit[], loaded: readonly TableSplit[], bytes: number): void {
    const fresh = new Set(loaded);
    for (const split of used) {
      this.files.add(split.file);
      this.splits.add(split);
      if (!fresh.has(split)) this.cached.add(split);
    }
    this.bytes += bytes;
    this.publish();
  }

  private publish(): void {
    const { fileCount, partitions, bytes } = this.table;
    const files: FileProfile = {
      filesRead: this.files.size,
      filesSkipped: fileCount - this.files.size,
      splitsRead: this.splits.size,
      splitsSkipped: partitions.reduce((sum, { length }) => sum + length, 0) - this.splits.size,
      splitsCached: this.cached.size,
      bytesRead: this.bytes,
      bytesSkipped: Math.max(0, bytes - this.bytes),
    };
    this.profile.files = files;
  }
}
