import { expect, it } from 'vitest';
import { studyPage } from '../reports/study-page.js';
import { studyBottleneck, studyScope, studyTable } from '../reports/study-tables.js';
import { comparePolicies, simulateScaling } from './studies.js';

it('compares the policies on the same queries', async () => {
  const study = await comparePolicies({ queries: [3, 6, 18], count: 12, workers: 3, faultRate: 0.1 });
  const { headings, rows } = studyTable(study);
  expect(headings).toEqual(['policy', 'p50 s', 'p95 s', 'p99 s', 'makespan s', 'longest wait s', 'retries']);
  expect(rows.map(([policy]) => policy)).toEqual(['fifo', 'demand', 'root']);
  expect(new Set(study.runs.map(({ tasks }) => tasks)).size).toBe(1);
  expect(studyScope(study)).toMatch(/^Simulated, not measured: 12 TPC-H queries/);
  expect(await studyPage(study)).toContain('Simulated timeline under root');
});

it('gains from more workers until dispatch holds them back', async () => {
  const study = await simulateScaling({ queries: [1], count: 1 });
  const makespans = Object.fromEntries(study.runs.map(({ workers, makespanMs }) => [workers, makespanMs]));
  expect(makespans[1] / makespans[10]).toBeGreaterThan(8);
  expect(makespans[1] / makespans[10]).toBeLessThan(12);
  expect(studyBottleneck(study)).toMatch(/^Bottleneck on 1,000 workers under root: dispatch by the one front end/);
});

it.each([
  [{ workers: 1001 }, 'workers: Too big'],
  [{ model: { latency: 1 } }, 'model: Unrecognized key: "latency"'],
  [{ model: { storeMBPerSecond: 0 } }, 'model.storeMBPerSecond: Too small'],
])('refuses %j', (options, message) => expect(comparePolicies(options)).rejects.toThrow(message));
