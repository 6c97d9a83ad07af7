import type { CellLoader } from '@planisphere/runtime';
import { JobRunner, STORAGE_JOBS } from '../jobs/job-runner.js';
import { CellPager } from './cell-pager.js';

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
      entries: [],
      bytesRead: 0,
      onRead: () => {},
    };
  },
};
