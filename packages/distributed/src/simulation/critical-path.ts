/** What a query's time can go to. */
export const PHASES = {
  queue: 'waiting for a worker',
  dispatch: 'dispatch by the one front end',
  roundTrip: 'round trips through Temporal',
  streams: 'opening exchange streams',
  network: 'moving rows between workers',
  store: 'reading the shared store',
  compute: 'computing in parallel',
  serial: 'computing in a single task',
  recovery: 'recovering from failures',
} as const;

export type Phase = keyof typeof PHASES;

/** Milliseconds in each phase. */
export type Spent = Readonly<Partial<Record<Phase, number>>>;

/**
 * The chain of attempts that led to a moment in a query, each made ready by the end of the one before. So its phases
 * add up to the query's age, and nothing off it can have delayed that moment.
 */
export interface CriticalPath {
  readonly until: number;
  readonly spent: Spent;
}

const PHASE_NAMES = Object.keys(PHASES) as Phase[];

export function totalOf(spent: Spent): number {
  return PHASE_NAMES.reduce((total, phase) => total + (spent[phase] ?? 0), 0);
}

export function sumOf(left: Spent, right: Spent): Spent {
  const sum: Partial<Record<Phase, number>> = {};
  for (const phase of PHASE_NAMES) sum[phase] = (left[phase] ?? 0) + (right[phase] ?? 0);
  return sum;
}

/** Goes on to `until`, and charges to recovery whatever time `spent` does not explain. */
export function extend(path: CriticalPath, until: number, spent: Spent): CriticalPath {
  const recovery = Math.max(0, until - path.until - totalOf(spent));
  return { until, spent: sumOf(path.spent, { ...spent, recovery }) };
}

/** The phases' shares of the whole, the largest first. */
export function sharesOf(spent: Spent): { phase: Phase; share: number }[] {
  const total = totalOf(spent) || 1;
  return PHASE_NAMES.map((phase) => ({ phase, share: (spent[phase] ?? 0) / total })).sort((a, b) => b.share - a.share);
}
