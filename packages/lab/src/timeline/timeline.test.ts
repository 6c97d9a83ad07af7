import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { QueryMachine } from '@planisphere/distributed';
import { afterAll, describe, expect, it } from 'vitest';
import { logLines, readLogs } from './log-files.js';
import { meanCounts, timelineOf } from './spans.js';
import { timelinePage, timelineSummary } from './timeline-page.js';

const template = (tasks) => ({ tasks, inputs: [], demand: { memory: 0, io: 0, cost: 0 }, tables: [] });

function logOf(tasks, events) {
  const machine = new QueryMachine({ templates: [template(tasks)] });
  for (const { partition = 0, ...event } of [{ kind: 'submitted', at: 5000 }, ...events]) {
    machine.apply(event.attempt ? { ...event, task: { template: 0, partition } } : event);
  }
  return machine.log;
}

const log = logOf(1, [
  { kind: 'placed', at: 6000, attempt: 1, worker: '</svg><b>' },
  { kind: 'worker-lost', at: 7000, worker: '</svg><b>' },
  { kind: 'placed', at: 7500, attempt: 2, worker: 'b' },
  { kind: 'succeeded', at: 9000, attempt: 2 },
]);

describe('a timeline', () => {
  it('has a span for each attempt', () => {
    const { ready, running } = timelineOf([{ name: 'q', log }]);
    expect(ready.map(({ start, end }) => [start, end])).toEqual([
      [0, 1],
      [2, 2.5],
    ]);
    expect(running).toMatchObject([
      { start: 1, end: 2, reason: 'worker-lost' },
      { start: 2.5, end: 4, worker: 'b' },
    ]);
    expect(meanCounts(running, 4, 2).map(({ count }) => count)).toEqual([0.5, 0.75]);
    expect(timelineSummary([{ name: 'q', log }])).toContain('2 attempts on 2 workers, 1 worker lost, 1 retry');
  });

  it('keeps names as text', async () => {
    const page = await timelinePage([
      { name: '<script>', log },
      { name: 'other', log },
    ]);
    expect(page).not.toMatch(/<script>|<b>/);
    expect(page).toContain('&lt;script&gt;, task 0.0, attempt 1: worker-lost');
  });

  it('groups many workers, and draws a query that never ran or never ended', async () => {
    const placed = Array.from({ length: 200 }, (_, partition) => ({
      kind: 'placed',
      at: 6000 + partition,
      attempt: 1,
      partition,
      worker: `w${partition}`,
    }));
    expect(await timelinePage([{ name: 'q', log: logOf(200, placed) }])).toContain('in rows of 4 workers');
    expect(await timelinePage([{ name: 'q', log: logOf(1, []) }])).not.toContain('NaN');
  });
});

describe('log files', () => {
  const folder = mkdtempSync(join(tmpdir(), 'logs-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  it('are read from a folder, one a file or one a line', () => {
    expect(() => readLogs([folder])).toThrow('there is no transition log in');
    writeFileSync(join(folder, 'a.json'), `\uFEFF${JSON.stringify(log, null, 2)}`);
    writeFileSync(
      join(folder, 'b.jsonl'),
      [
        ...logLines([
          { name: 'x', log },
          { name: 'y', log },
        ]),
      ].join(''),
    );
    writeFileSync(join(folder, 'notes.txt'), 'not a log');
    expect(readLogs([folder])).toEqual(['a', 'x', 'y'].map((name) => ({ name, log })));
  });

  it.each([
    ['[1]', 'this is no transition log'],
    ['{"version": 1', 'is not JSON'],
    [{ version: undefined }, 'version: missing, so this is no transition log'],
    [{ version: 2 }, 'version: only 1 can be read, not 2'],
    [{ graph: { templates: [template(1e9)] } }, 'graph: it has over 1000000 tasks'],
    [{ graph: { templates: [{ ...template(1), inputs: [{ template: 0, from: 'all' }] }] } }, 'does not come before it'],
    [
      { events: [{ kind: 'succeeded', at: 0, attempt: 1, task: { template: 0, partition: 1 } }] },
      'events[0]: no such task',
    ],
    [{ events: log.events.slice(0, -1) }, 'transitions[5] is not what its events replay to'],
    [{ transitions: log.transitions.slice(0, 2) }, 'transitions[2] is not'],
  ])('are refused with the cause: %j', (change, message) => {
    const path = join(folder, 'bad.log');
    writeFileSync(path, typeof change === 'string' ? change : JSON.stringify({ ...log, ...change }));
    expect(() => readLogs([path])).toThrow(message);
  });
});
