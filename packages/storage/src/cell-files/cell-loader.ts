import { type CellLoader, fewTextsOf, type TableCell } from '@planisphere/runtime';
import { JobRunner, STORAGE_JOBS } from '../jobs/job-runner.js';
import { CellPager } from './cell-pager.js';

/** With these, a streamed column is compared and grouped by codes. */
function textsIn(cells: readonly TableCell[], position: number): string[] | undefined {
  const texts = new Set<string>();
  for (const { cell } of cells) {
    const few = position in cell.columns ? fewTextsOf(cell.columns[position], cell.rowCount) : undefined;
    if (!few) return undefined;
    for (const text of few) texts.add(text);
  }
  return [...texts];
}

/** Lets scans read cells that lie in files. It needs no catalog, since each column says where it is. */
export const cellLoader: CellLoader = {
  isCached: ({ cells, positions, memory }) => CellPager.of(memory).has(cells, positions),

  async open({ cells, positions, arena, memory, workers, inlineWork, signal }) {
    const pager = CellPager.of(memory);
    if (pager.hasRoomFor(cells, positions)) {
      const jobs = new JobRunner({ memory, workers }, arena, inlineWork, signal);
      return { kind: 'held', cells: await pager.hold(cells, positions, arena, jobs) };
    }
    return {
      kind: 'streamed',
      reader: { module: STORAGE_JOBS, export: 'streamCell' },
      tasks: cells.map((stored) => ({ stored, positions })),
      entries: positions.map((position) => textsIn(cells, position)),
      bytesRead: 0,
      onRead: () => {},
    };
  },
};
