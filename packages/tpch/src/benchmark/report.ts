import { arch, availableParallelism, cpus, platform, totalmem } from 'node:os';

/** The version of `BenchmarkReport`'s layout. */
export const REPORT_VERSION = 1;

/** Belongs beside every figure that the benchmark gives. */
export const NOTICE = 'These figures are derived from TPC-H and are not comparable with published TPC-H results.';

/** Whether answers were right, and by what standard. Of several, `unchecked` counts those that had no standard. */
export type Check =
  | { readonly status: 'not checked' }
  | { readonly status: 'ok'; readonly against: readonly Standard[]; readonly unchecked?: number }
  | { readonly status: 'wrong'; readonly against: readonly Standard[]; readonly difference: string };

/** Where an expected answer comes from. */
export type Standard = 'known answers' | 'DuckDB';

/** The times of one query on one engine. */
export interface Timing {
  readonly runsMs: readonly number[];
  readonly firstMs: number;
  /** The median of the runs after the first, if there are any. */
  readonly warmMs?: number;
}

/** One query's part of a report. */
export interface QueryReport extends Timing {
  readonly query: number;
  readonly parameters: readonly string[];
  readonly rows: number;
  /** The part of each run that went to planning. */
  readonly planningMs: readonly number[];
  /** Changes when the plan's operators, their order or their tables do, and not when only estimates do. */
  readonly planDigest: string;
  /** The rows that the plan's operators gave, added up. */
  readonly intermediateRows: number;
  /** For each operator that gave all its rows, the factor between them and their estimate. */
  readonly qErrors: readonly number[];
  /** The most memory that the query held at once, apart from the tables. */
  readonly peakBytes: number;
  readonly check: Check;
  readonly duckdb?: Timing;
}

/** One run of a query in a stream. */
export interface QueryTime {
  readonly query: number;
  readonly ms: number;
}

/** One refresh function, from its start to the end of its commit. */
export interface RefreshTime {
  readonly name: 'RF1' | 'RF2';
  readonly ms: number;
}

/** An engine's times in the power test, in the order in which it ran them. */
export interface Power {
  /** Power@Size, not audited. */
  readonly atSize: number;
  readonly queries: readonly QueryTime[];
  readonly refreshes: readonly RefreshTime[];
}

/** The power test's part of a report. */
export interface PowerReport extends Power {
  readonly check: Check;
  readonly duckdb?: Power;
}

/** How long an engine took to run all the streams at once. */
export interface Throughput {
  readonly elapsedMs: number;
  readonly queriesPerHour: number;
  /** Each stream's queries, in the order in which it ran them. */
  readonly streams: readonly (readonly QueryTime[])[];
  /** The refresh stream, if there was one. */
  readonly refreshes?: readonly RefreshTime[];
  /** Throughput@Size, not audited. It needs a refresh stream. */
  readonly atSize?: number;
}

/** The throughput test's part of a report. */
export interface ThroughputReport extends Throughput {
  readonly check: Check;
  readonly duckdb?: Throughput;
}

/** What a benchmark was run with, defaults filled in. */
export interface BenchmarkSettings {
  readonly scaleFactor: number;
  readonly threads: number;
  readonly partitions: number;
  readonly memoryLimit: number;
  /** Whether a run's estimates used the counts of the runs before it. */
  readonly learning: boolean;
  readonly runs: number;
  readonly streams: number;
  /** Whether the power and throughput tests ran, with their refresh functions. */
  readonly refresh: boolean;
  /** Whether the tables were on disk. */
  readonly durable: boolean;
  readonly seed?: number;
  /** The format of the files that were queried in place. Absent when the tables were in memory. */
  readonly files?: string;
}

/** What a benchmark was run on. */
export interface Machine {
  readonly processor: string;
  readonly cores: number;
  readonly memoryBytes: number;
  readonly platform: string;
  readonly node: string;
  readonly duckdb?: string;
}

/** All that a benchmark measured, as plain JSON. */
export interface BenchmarkReport {
  readonly version: typeof REPORT_VERSION;
  readonly notice: string;
  readonly settings: BenchmarkSettings;
  readonly machine: Machine;
  /** Generating and loading the tables, or undoing the refreshes of those that were reused. */
  readonly loadMs: number;
  /** Whether the database already held the tables. */
  readonly reused: boolean;
  readonly queries: readonly QueryReport[];
  readonly power?: PowerReport;
  readonly throughput?: ThroughputReport;
  /** QphH@Size, not audited. */
  readonly qphH?: { readonly own?: number; readonly duckdb?: number };
}

/** This machine, with the version of DuckDB if that ran too. */
export function describeMachine(duckdb?: string): Machine {
  return {
    processor: cpus().at(0)?.model ?? 'unknown',
    cores: availableParallelism(),
    memoryBytes: totalmem(),
    platform: `${platform()} ${arch()}`,
    node: process.version,
    duckdb,
  };
}

export function timingOf(runsMs: readonly number[]): Timing {
  const warm = runsMs.slice(1).sort((left, right) => left - right);
  const middle = (warm.length - 1) / 2;
  const warmMs = warm.length > 0 ? (warm[Math.floor(middle)] + warm[Math.ceil(middle)]) / 2 : undefined;
  return { runsMs, firstMs: runsMs[0], warmMs };
}

/** The time by which a query is compared: warm, or first if it ran once. */
export function settledMs(timing: Pick<Timing, 'firstMs' | 'warmMs'>): number {
  return timing.warmMs ?? timing.firstMs;
}
