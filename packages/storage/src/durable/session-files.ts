import type { Arena } from '@planisphere/runtime';
import type { CellFolder } from '../cell-files/flush.js';
import { storeOf } from '../files/stores.js';
import type { StoredCell } from '../tables/stored-cell.js';
import { fileNameOf, pathIn } from './cell-record.js';
import type { Session } from './sessions.js';

/** A cell's file, or one on its way to that name. It starts with the id of the session that wrote it. */
const CELL_NAME = /^\.?(([\da-f]{16})-\d+\.arrow)/;

/** What a process uses, at a moment when it has the newest commit. */
export interface Usage {
  readonly commit: number;
  readonly committed: Iterable<StoredCell>;
  /** Of every snapshot that is in use, the newest included. */
  readonly leased: Iterable<StoredCell>;
}

function fileNamesOf(cells: Iterable<StoredCell>): Set<string> {
  const paths = new Set<string>();
  for (const { cell } of cells) for (const { file } of cell.columns) if (file) paths.add(file.path);
  return new Set(Array.from(paths, fileNameOf));
}

/**
 * Names a session's new files, and removes those that nobody needs. While a session lasts, only it removes the files
 * that it wrote, since only it knows which are yet to be committed.
 */
export class SessionFiles implements CellFolder {
  private count = 0;
  /** Of statements that are still running. */
  private readonly writing = new Set<string>();
  /** The files that may exist, each with the commit by which it was first found unused. */
  private readonly known = new Map<string, number | undefined>();
  /** The other sessions when the folder was last listed. One that has ended may have left files. */
  private listedWith: string | undefined;

  constructor(
    readonly location: string,
    private readonly session: Session,
    private readonly beforeWrite?: (kind: 'cell') => void,
  ) {}

  newPath(arena: Arena): string {
    this.beforeWrite?.('cell');
    const name = `${this.session.id}-${++this.count}.arrow`;
    this.known.set(name, undefined);
    this.writing.add(name);
    arena.defer(() => this.writing.delete(name));
    return pathIn(this.location, name);
  }

  async sync(paths: readonly string[]): Promise<void> {
    await (await storeOf(this.location)).sync(paths);
  }

  /** Gives the paths that it removed. */
  async collect(usage: () => Usage): Promise<string[]> {
    const store = await storeOf(this.location);
    await this.session.removeDead();
    const present = [...this.session.others().keys()].join();
    if (present !== this.listedWith) {
      const names = (await store.list(this.location, 0)).map(({ name }) => fileNameOf(name));
      for (const name of names) if (CELL_NAME.test(name) && !this.known.has(name)) this.known.set(name, undefined);
      this.listedWith = present;
    }
    const paths = (await this.findUnneeded(usage())).map((name) => pathIn(this.location, name));
    for (const path of paths) {
      await store.remove(path);
      this.known.delete(fileNameOf(path));
    }
    return paths;
  }

  private async findUnneeded(usage: Usage): Promise<string[]> {
    const { id } = this.session;
    const [others, leased] = [this.session.others(), fileNamesOf(usage.leased)];
    const unneeded: string[] = [];
    for (const name of leased) this.known.set(name, undefined);
    for (const [name, since = usage.commit] of this.known) {
      const [, finalName = name, writer = id] = CELL_NAME.exec(name) ?? [];
      if (leased.has(name) || this.writing.has(finalName) || others.has(writer)) continue;
      this.known.set(name, since);
      if ([...others.values()].every(({ seen, held }) => seen >= since && !held.includes(name))) unneeded.push(name);
    }
    if (others.size > 0) {
      const committed = fileNamesOf(usage.committed);
      const held = [...leased].filter((name) => !committed.has(name) && !name.startsWith(id));
      await this.session.publish({ seen: usage.commit, held });
    }
    return unneeded;
  }
}
