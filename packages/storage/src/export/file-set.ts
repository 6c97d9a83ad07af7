import type { NewFile } from '../files/file-store.js';
import { storeOf } from '../files/stores.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { encodePart, type EncodedPart, type PartRows } from './encode-part.js';
import { encodingOf, type FileStyle, type Frame } from './encoding.js';

/** Encoding a value takes about as long as this many steps of a pipeline. */
const WORK_A_VALUE = 4;

/** New files of one style. Their parts are encoded on all threads and written in order, and none shows before `commit`. */
export class FileSet {
  rowCount = 0;
  private readonly files = new Map<string, { readonly file: NewFile; readonly frame: Frame }>();
  private readonly encoding: { readonly name: string; readonly part: Promise<EncodedPart[]> }[] = [];

  constructor(
    private readonly style: FileStyle,
    private readonly jobs: JobRunner,
  ) {}

  /** Waits while every thread has a part to encode. */
  async add(name: string, rows: PartRows, onDone?: () => void): Promise<void> {
    const work = 'rowCount' in rows ? WORK_A_VALUE * rows.rowCount * rows.columns.length : Infinity;
    const part = this.jobs.run(encodePart, [{ style: this.style, rows }], work, onDone);
    // Its failure is thrown when its turn comes.
    part.catch(() => {});
    this.encoding.push({ name, part });
    if (this.encoding.length > this.jobs.runtime.workers.size) await this.writeNext();
  }

  /** Writes the rest of every file. */
  async finish(): Promise<void> {
    while (this.encoding.length > 0) await this.writeNext();
    for (const { file, frame } of this.files.values()) for (const bytes of frame.end()) await file.write(bytes);
  }

  async commit(onCommit?: (name: string) => void): Promise<void> {
    for (const [name, { file }] of this.files) {
      await file.commit();
      this.files.delete(name);
      onCommit?.(name);
    }
  }

  /** Drops the files that are not committed, the last first, since the first made the folders that they share. */
  async discard(): Promise<void> {
    await Promise.allSettled(this.encoding.map(({ part }) => part));
    for (const { file } of [...this.files.values()].reverse()) await file.abort().catch(() => {});
  }

  private async writeNext(): Promise<void> {
    const [{ name, part }] = this.encoding.splice(0, 1);
    const [{ bytes, rowCount }] = await part;
    const open = this.files.get(name) ?? {
      frame: (await encodingOf(this.style)).frame(),
      file: await (await storeOf(name)).create(name),
    };
    this.files.set(name, open);
    for (const piece of open.frame.add(bytes)) await open.file.write(piece);
    this.rowCount += rowCount;
  }
}
