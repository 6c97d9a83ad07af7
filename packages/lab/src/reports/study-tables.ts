import { PHASES, sharesOf } from '@planisphere/distributed';
import type { SimulatedRun, Study } from '../simulation/studies.js';
import { counted, figure } from '../html/page.js';
import { type TextColumn, type TextTable, textTable } from './figures.js';

const seconds = (ms: number | undefined): number | undefined => ms && ms / 1000;
const percent = (share: number): string => `${Math.round(100 * share)}%`;

function percentile({ latenciesMs }: SimulatedRun, share: number): number | undefined {
  return seconds(latenciesMs.at(Math.ceil(share * latenciesMs.length) - 1));
}

/** Over the first run. There is none if either lost a query, which may have ended early. */
export function speedUp({ runs: [first] }: Study, run: SimulatedRun): number | undefined {
  return first.failedQueries + run.failedQueries === 0 ? first.makespanMs / run.makespanMs : undefined;
}

/** What was simulated. */
export function studyScope({ of, settings, runs }: Study): string {
  const { scaleFactor, count, clients, workers, slots, joins, killEveryMs, faultRate, ageing, seed } = settings;
  const cluster = `${of === 'scaling' ? 'up to ' : ''}${counted(workers, 'worker')} with ${counted(slots, 'slot')} each`;
  const conditions = [
    of === 'scaling' ? `policy ${runs[0].policy}` : counted(runs[0].partitions, 'partition'),
    joins > 0 && `${figure(joins)} more joining`,
    killEveryMs < Infinity && `a worker killed every ${killEveryMs / 1000} s on average`,
    faultRate > 0 && `${Number((100 * faultRate).toPrecision(3))}% of attempts failing`,
    ageing < Infinity ? `ageing ${ageing / 1000} s` : 'no ageing',
    `seed ${seed}`,
  ];
  return (
    `Simulated, not measured: ${counted(count, 'TPC-H query', 'TPC-H queries')} at scale factor ${scaleFactor} from ` +
    `${counted(clients, 'client')}, on ${cluster}; ${conditions.filter(Boolean).join(', ')}.`
  );
}

export function studyTable(study: Study): TextTable {
  const { runs, settings } = study;
  const ifAny = (heading: string, countOf: (run: SimulatedRun) => number): TextColumn<SimulatedRun> => [
    heading,
    (run) => (runs.some(countOf) ? figure(countOf(run)) : undefined),
  ];
  const makespan: TextColumn<SimulatedRun> = ['makespan s', ({ makespanMs }) => seconds(makespanMs)];
  const failures = [
    ifAny('killed', ({ deaths }) => deaths),
    ifAny('retries', ({ retries }) => retries),
    ifAny('reruns', ({ reruns }) => reruns),
    ifAny('failed queries', ({ failedQueries }) => failedQueries),
  ];
  if (study.of === 'policies') {
    return textTable(
      [
        ['policy', ({ policy }) => policy],
        ...[50, 95, 99].map((rank): TextColumn<SimulatedRun> => [`p${rank} s`, (run) => percentile(run, rank / 100)]),
        makespan,
        ['longest wait s', ({ longestWaitMs }) => seconds(longestWaitMs)],
        ...failures,
      ],
      runs,
    );
  }
  const slotMs = ({ workers, makespanMs }: SimulatedRun): number =>
    (workers + settings.joins) * settings.slots * makespanMs;
  return textTable(
    [
      ['workers', ({ workers }) => figure(workers)],
      ['tasks', ({ tasks }) => figure(tasks)],
      ['p50 s', (run) => percentile(run, 0.5)],
      makespan,
      ['speed-up', (run) => speedUp(study, run)],
      ['busy', (run) => percent(run.busyMs / slotMs(run))],
      ...failures,
      ['most time goes to', (run) => largestPhases(run, 1)],
    ],
    runs,
  );
}

/** Names the last run's bottleneck, from where its queries' critical paths spent their time. */
export function studyBottleneck({ runs }: Study): string {
  const run = runs[runs.length - 1];
  return `Bottleneck on ${counted(run.workers, 'worker')} under ${run.policy}: ${largestPhases(run, 3)}.`;
}

function largestPhases({ spent }: SimulatedRun, count: number): string {
  const largest = sharesOf(spent).filter(
    ({ share }, position) => position === 0 || (position < count && share >= 0.005),
  );
  return largest.map(({ phase, share }) => `${PHASES[phase]} (${percent(share)})`).join(', then ');
}
