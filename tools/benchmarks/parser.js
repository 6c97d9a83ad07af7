// Times the parser beside libpg-query on the TPC-H queries and on the .sql files of each folder given.
// usage: node tools/benchmarks/parser.js [folder ...]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import benny from 'benny';
import { loadModule, parseSync } from 'libpg-query';
import { parseScript } from 'planisphere/sql-parser';
import { QUERY_NUMBERS, tpchQuery } from 'planisphere/tpch';

function readFolder(folder) {
  const files = readdirSync(folder).filter((file) => file.endsWith('.sql'));
  if (files.length === 0) throw new Error(`${folder} has no .sql files`);
  return files.map((file) => readFileSync(join(folder, file), 'utf8'));
}

async function compare(name, scripts) {
  const { results } = await benny.suite(
    `${name}: ${scripts.length} texts in one operation`,
    benny.add('planisphere', () => scripts.forEach((sql) => parseScript(sql))),
    benny.add('libpg-query', () => scripts.forEach((sql) => parseSync(sql))),
    benny.cycle(),
  );
  const [ours, theirs] = results.map(({ details }) => (details.mean * 1e6) / scripts.length);
  console.log(
    `${ours.toFixed(0)} µs a text against ${theirs.toFixed(0)} µs: ${(theirs / ours).toFixed(1)} times as fast\n`,
  );
}

const workloads = [
  ['TPC-H', QUERY_NUMBERS.map((number) => tpchQuery(number).sql)],
  ...process.argv.slice(2).map((folder) => [folder, readFolder(folder)]),
];
await loadModule();
for (const [name, scripts] of workloads) await compare(name, scripts);
