import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import {
  experimentCsv,
  experimentPage,
  exportExperiment,
  readConfig,
  runExperiment,
  SHIPPED_EXPERIMENTS,
} from '../index.js';

const folder = mkdtempSync(join(tmpdir(), 'planisphere-lab-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, text) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const linesOf = (records) => records.map((record) => JSON.stringify(record)).join('\n');
const readLines = (name) =>
  readFileSync(join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const queryAt = (limit) =>
  `SELECT sum(a.x * b.x * c.x) FROM t a, t b, u c WHERE a.k = b.k AND a.id = c.x AND a.x < ${limit} AND a.y < ${limit}`;

const BASE = {
  data: {
    sql: `CREATE TABLE t AS SELECT i AS id, i % 20 AS k, i % 100 AS x, i % 100 AS y FROM generate_series(1, 1000) AS s(i);
          CREATE TABLE u AS SELECT i AS x FROM generate_series(1, 300) AS s(i)`,
  },
  workload: { queries: [10, 12, 14, 16, 18, 20].map(queryAt), testShare: 0.3 },
  contenders: ['histograms'],
  runs: 0,
};

const run = (changes) => runExperiment({ ...BASE, ...changes }, { folder });

describe('contenders', () => {
  test('the built-in ones each work alone', async () => {
    const names = ['histograms', 'planStore', 'knn', 'mlKnn', 'samples', 'oracle'];
    const [histograms, planStore, knn, mlKnn, samples, oracle] = (await run({ contenders: names })).contenders;
    expect(oracle).toMatchObject({ qError: { max: 1 }, pError: { max: 1 }, delegatedShare: 0, learningCurve: [] });
    expect(oracle.qErrorByJoins.map(({ joins }) => joins)).toEqual([0, 1, 2]);
    expect(histograms.qError.max).toBeGreaterThan(4);
    expect(planStore.delegatedShare).toBeGreaterThan(0.4);
    for (const { qError } of [knn, mlKnn, samples]) expect(qError.max).toBeLessThan(histograms.qError.max);
    expect(knn.learningCurve.map(({ trainingQueries }) => trainingQueries)).toEqual([0, 1, 2, 4]);
    expect(knn.learningCurve[0].max).toBe(histograms.qError.max);
    expect(knn.modelBytes).toBeGreaterThan(0);
  });

  test('your own starts empty, and is told the rows of the training part only', async () => {
    const lessons = [];
    const estimator = () => ({
      train: (examples) => void lessons.push(examples.map(({ sql }) => sql).join()),
      prepare: (questions) => expect(questions.filter((question) => 'rows' in question)).toEqual([]),
      estimate: () => undefined,
    });
    const workload = {
      queries: [
        { sql: queryAt(77), part: 'train' },
        { sql: queryAt(88), part: 'test' },
      ],
    };
    const { contenders } = await run({ workload, contenders: [{ name: 'own', estimator }] });
    expect(lessons).toEqual([expect.stringContaining('77'), '']);
    expect(lessons[0]).not.toContain('88');
    expect(contenders[0].delegatedShare).toBe(1);
  });

  test('estimates that mislead the search have a P-error', async () => {
    const estimator = ({ oracle }) => ({ estimate: (step) => (String(step.aliases) === 'a,c' ? 1e9 : oracle(step)) });
    const { contenders } = await run({ contenders: [{ name: 'misled', estimator }] });
    expect(contenders[0].pError.p50).toBeGreaterThan(1);
  });

  test('files answer for exported sub-plans and plans', async () => {
    const timed = { runs: 1, sampledPlans: 3 };
    const contenders = [
      { name: 'rows', rowsFile: 'rows.jsonl' },
      { name: 'scores', scoresFile: 'scores.jsonl' },
    ];
    await exportExperiment({ ...BASE, ...timed, contenders }, join(folder, 'exported'));
    const tested = (name) => readLines(`exported/${name}.jsonl`).filter((line) => line.test);
    const plans = tested('plans');
    expect(plans[0].operators[0]).toMatchObject({
      operator: expect.any(String),
      inputs: [1],
      rows: 1,
      ms: expect.any(Number),
    });
    write(
      'rows.jsonl',
      `\ufeff${linesOf(tested('sub-plans').map(({ id, rows }) => ({ id, rows: 2 * rows })))}\r\n\r\n`,
    );
    write('scores.jsonl', linesOf(plans.map(({ id }, index) => ({ id, score: -index }))));

    const [rows, scores] = (await run({ ...timed, contenders })).contenders;
    expect(rows).toMatchObject({ qError: { p50: 2, max: 2 }, delegatedShare: 0 });
    expect(scores.sampledPlans.map(({ id, cost }) => [id, cost + 0])).toEqual(
      plans.map(({ id }, index) => [id, 0 - index]),
    );
    expect(scores.qError).toBeUndefined();
  });

  test('a file of weights changes the costs', async () => {
    write('weights.json', JSON.stringify({ version: 1, weights: { scanColumn: 1e6 } }));
    const contenders = ['oracle', { name: 'heavy', weightsFile: 'weights.json' }];
    const [usual, heavy] = (await run({ runs: 1, sampledPlans: 1, contenders })).contenders;
    expect(heavy.sampledPlans[0].cost).toBeGreaterThan(100 * usual.sampledPlans[0].cost);
  });
});

describe('a run', () => {
  test('is reproduced by its seed', async () => {
    const figures = async (seed) =>
      (await run({ seed, contenders: ['combined'] })).contenders[0].queries.map((outcome) => ({
        ...outcome,
        planningMs: 0,
      }));
    expect(await figures(1)).toEqual(await figures(1));
    expect(await figures(1)).not.toEqual(await figures(2));
  });

  test('computes true counts once, takes supplied ones, and refuses those of other data', async () => {
    const trueCounts = 'counts.jsonl';
    await run({ trueCounts });
    const counts = readLines(trueCounts);
    await expect(run({ trueCounts, data: { sql: `${BASE.data.sql}; DELETE FROM u WHERE x = 5` } })).rejects.toThrow(
      'other data',
    );

    write(trueCounts, linesOf(counts.slice(1).map(({ id, rows }) => ({ id, rows: 2 * rows }))));
    expect((await run({ trueCounts, contenders: ['samples'] })).contenders[0].qError.p50).toBeCloseTo(2, 0);
    const added = readLines(trueCounts).slice(counts.length - 1);
    expect(added.filter(({ id }) => counts.some((count) => count.id === id))).toEqual([counts[0]]);
  });

  test('records a timeout and goes on', async () => {
    const endless = 'SELECT count(*) FROM t a, t b, t c, t d WHERE a.id * b.id + c.id * d.id = 17';
    const workload = { queries: [endless, 'SELECT * FROM u'], testShare: 1 };
    const report = await run({ workload, runs: 1, timeoutMs: 500 });
    expect(report.uncountedSubPlans).toBeGreaterThan(0);
    expect(report.contenders[0].queries).toMatchObject([{ failure: 'timeout', pError: undefined }, { query: 'q2' }]);
  });

  test("keeps users' names as text in the page and the CSV", async () => {
    const name = '=1+1,"><script>';
    const workload = {
      queries: [
        { name, sql: `${queryAt(9)} AND '<b>' > ''`, part: 'test' },
        { sql: queryAt(8), part: 'train' },
      ],
    };
    const report = await run({
      title: name,
      workload,
      contenders: [{ name, estimator: 'knn' }],
      runs: 1,
      sampledPlans: 2,
    });
    const page = await experimentPage(report);
    expect(page.match(/<figcaption>/g)).toHaveLength(5);
    expect(page).not.toMatch(/<script|<b>/);
    expect(experimentCsv(report).split('\n')[1]).toMatch(/^"'=1\+1,""><script>","'=1\+1,""><script>",\d+,/);
  });
});

describe('files', () => {
  test('a config is JSON or a module', async () => {
    for (const path of [
      write('c.json', JSON.stringify(BASE)),
      write('c.mjs', `export default ${JSON.stringify(BASE)}`),
    ]) {
      expect(await readConfig(path)).toMatchObject({ folder, config: { data: BASE.data, seed: 1 } });
    }
    await expect(readConfig(write('bad.json', '{"data":'))).rejects.toThrow('bad.json is not JSON');
    await expect(readConfig(write('none.mjs', 'export const a = 1'))).rejects.toThrow('default export');
  });

  test.each([
    [
      'job',
      {
        'schema.sql': 'CREATE TABLE title (id integer NOT NULL PRIMARY KEY, note text);',
        'fkindexes.sql': 'create index x on title(note);',
        'title.csv': '1,"say \\"hi\\", then go"\n2,\n',
        '1a.sql': `SELECT MIN(t.id) FROM title AS t WHERE t.note = 'say "hi", then go' OR t.note IS NULL;`,
      },
    ],
    [
      'stats-ceb',
      {
        'datasets/stats_simplified/stats.sql': 'CREATE TABLE postLinks (Id SERIAL PRIMARY KEY, PostId INTEGER);',
        'datasets/stats_simplified/postLinks.csv': 'Id,PostId\n1,7\n2,7\n3,\n',
        'workloads/stats_CEB/stats_CEB.sql': '2||SELECT COUNT(*) FROM postLinks as pl WHERE pl.PostId>=7;\n',
      },
    ],
  ])('%s reads a download laid out as the benchmark is', async (name, files) => {
    for (const [path, text] of Object.entries(files)) write(`${name}/${path}`, text);
    const report = await runExperiment(SHIPPED_EXPERIMENTS.get(name), { folder: join(folder, name) });
    expect(report.testQueries).toHaveLength(1);
    expect(readLines(`${name}/true-counts.jsonl`).map(({ rows }) => rows)).toContain(2);
  });
});

describe('bad input', () => {
  test.each([
    [{ seeds: 1 }, 'Unrecognized key: "seeds"'],
    [{ data: {} }, 'data: give tpch, schemaFile or sql'],
    [{ data: { sql: 'CREATE TABLE' } }, /^data: /],
    [{ workload: { queries: [{ sql: 'SELECT 1', part: 'dev' }] } }, 'workload.queries[0].part'],
    [{ workload: { queries: ['SELECT 1'], testShare: 30 } }, 'workload.testShare'],
    [{ workload: { queries: ['SELECT 1'], testShare: 0 } }, 'no query is in the test part'],
    [{ workload: { queries: ['SELECT 1', { name: 'q1', sql: 'SELECT 2' }] } }, 'two queries are named "q1"'],
    [{ workload: { queries: ['SELECT 1', 'SELECT z FROM t'] } }, /^query q2: .*"z"/],
    [{ workload: { queries: ['DELETE FROM t'] } }, /^query q1: /],
    [{ workload: { file: 'absent.sql' } }, /cannot read .*absent\.sql/],
    [{ contenders: ['oracle', 'KNN'] }, /contenders\[1\]\.estimator: .* knn, .*not "KNN"/],
    [{ contenders: ['knn', 'knn'] }, 'contenders: two have the same name'],
    [{ contenders: [{ name: 'x', estimator: 'knn', rowsFile: 'f' }] }, 'contenders[0]: give only one of'],
    [{ contenders: [{ name: 'x', scoresFile: 'f' }] }, 'sampledPlans: must be above 0'],
    [{ contenders: [{ name: 'x', estimator: () => 5 }] }, 'contender x: estimator must be a function that gives'],
    [{ contenders: [{ name: 'x', estimator: () => ({ estimate: () => NaN }) }] }, /^contender x: query q\d: .*NaN/],
  ])('%j is refused', async (changes, message) => {
    await expect(run(changes)).rejects.toThrow(message);
  });

  test.each([
    ['rowsFile', '{"id":"a","rows":1}', /lacks \d+ of the test part's \d+ ids, such as \w+/],
    ['rowsFile', '\n{"id":"a","rows":-1}', 'line 2: rows: '],
    ['rowsFile', '{"id":"a","rows":1e999}', 'line 1: rows: '],
    ['rowsFile', '{"id":"a","rows":NaN}', 'line 1 is not JSON'],
    ['rowsFile', '{"rows":1}', 'line 1: id: '],
    ['rowsFile', '{"id":"a","rows":1}\n{"id":"a","rows":2}', 'two different answers for the id a'],
    ['scoresFile', '', /lacks 2 of the test part's 2 ids/],
    ['weightsFile', '{"version":2,"weights":{}}', 'version: '],
    ['weightsFile', '{"version":1,"weights":{"speed":1}}', 'no weight is named "speed"'],
  ])('a %s of %j is refused', async (field, text, message) => {
    const contenders = [{ name: 'x', [field]: write('answers', text) }];
    await expect(run({ contenders, runs: 1, sampledPlans: 1 })).rejects.toThrow(message);
  });
});
