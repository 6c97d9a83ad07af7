import type { JobRunner } from '../jobs/job-runner.js';
import type { ExternalTable, FileSplit } from './external-table.js';
import { listSplitTexts } from './read-split.js';

/** With more texts than this, a column is streamed as bytes and not as codes. */
const MAX_TEXTS = 4096;
/** Reading one split's dictionaries is about as much work as decoding this many values. */
const WORK_A_SPLIT = 1024;

interface ColumnTexts {
  /** The same array until it grows. */
  entries: readonly string[];
  readonly covered: Set<FileSplit>;
}

/** The distinct texts of a table's columns, from the files' own dictionaries. They let a streaming scan use codes. */
export class KnownTexts {
  private readonly columns: ColumnTexts[];

  constructor(private readonly table: ExternalTable) {
    this.columns = table.definition.columns.map(() => ({ entries: [], covered: new Set() }));
  }

  async of(
    splits: readonly FileSplit[],
    positions: readonly number[],
    jobs: JobRunner,
  ): Promise<{ entries: (readonly string[] | undefined)[]; bytesRead: number }> {
    const { table, columns } = this;
    const isListed = (position: number): boolean =>
      table.definition.columns[position].type.kind === 'text' &&
      columns[position].entries.length <= MAX_TEXTS &&
      splits.every((split) => split.columns[position].listsTexts);
    const wanted = positions.filter(isListed);
    const unread = splits.filter((split) => wanted.some((position) => !columns[position].covered.has(split)));
    const tasks = unread.map((split) => table.taskFor(split, wanted));
    const lists = await jobs.run(listSplitTexts, tasks, WORK_A_SPLIT * tasks.length);
    wanted.forEach((position, index) => {
      if (unread.length === 0) return;
      const column = columns[position];
      const entries = new Set([...column.entries, ...lists.flatMap(({ texts }) => texts[index])]);
      if (entries.size > column.entries.length) column.entries = [...entries].slice(0, MAX_TEXTS + 1);
      for (const split of unread) column.covered.add(split);
    });
    return {
      entries: positions.map((position) => (isListed(position) ? columns[position].entries : undefined)),
      bytesRead: lists.reduce((sum, { bytes }) => sum + bytes, 0),
    };
  }
}
