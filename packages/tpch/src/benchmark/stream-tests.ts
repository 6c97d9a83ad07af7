import { writeRefreshSets } from '../generator/refresh-sets.js';
import type { Engine } from './engine.js';
import { compositeMetric } from './metrics.js';
import { measurePower } from './power.js';
import { refreshFunctions } from './refresh-functions.js';
import type { BenchmarkReport, BenchmarkSettings, Power, Throughput } from './report.js';
import { withTemporaryFolder } from './temporary-folder.js';
import { measureThroughput } from './throughput.js';

interface StreamTests {
  readonly engine: Engine;
  readonly peer: Engine | undefined;
  readonly chosen: readonly number[];
  readonly settings: BenchmarkSettings;
  readonly signal: AbortSignal | undefined;
  readonly progressOf: (stage: 'power' | 'streams') => (share: number) => void;
}

function qphH(power: Power | undefined, throughput: Throughput | undefined): number | undefined {
  return power && throughput?.atSize && compositeMetric(power.atSize, throughput.atSize);
}

/** The tests that follow the single queries. The power test takes the first refresh set, and each stream another. */
export async function runStreamTests(
  tests: StreamTests,
): Promise<Pick<BenchmarkReport, 'power' | 'throughput' | 'qphH'>> {
  const { engine, peer, chosen, settings, signal, progressOf } = tests;
  const { scaleFactor, streams, refresh } = settings;
  if (!refresh) {
    return streams > 0
      ? { throughput: await measureThroughput(engine, peer, chosen, [], settings, progressOf('streams')) }
      : {};
  }
  return withTemporaryFolder(signal, async (folder) => {
    const sets = Array.from({ length: streams + 1 }, (_, index) => index + 1);
    const written = await writeRefreshSets({ scaleFactor, folder, sets, format: 'csv', signal });
    const [first, ...others] = written.map(refreshFunctions);
    const power = await measurePower(engine, peer, chosen, first, settings, progressOf('power'));
    const throughput = await measureThroughput(engine, peer, chosen, others, settings, progressOf('streams'));
    return { power, throughput, qphH: { own: qphH(power, throughput), duckdb: qphH(power.duckdb, throughput.duckdb) } };
  });
}
