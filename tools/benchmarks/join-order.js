// Times `optimize` on chain, star, cycle and clique joins, on the default budget. It fails if one takes over a second.
// usage: node tools/benchmarks/join-order.js [partitions]
import benny from 'benny';
import { Catalog, optimize } from 'planisphere/cascades';

const SIZES = [4, 8, 12, 16, 24, 32, 64, 100];
const LIMIT_SECONDS = 1;
const partitions = Number(process.argv[2] ?? 1);

const upTo = (length) => Array.from({ length }, (_, index) => index);
const chain = (size) => upTo(size - 1).map((i) => [i, i + 1]);

const SHAPES = {
  chain,
  star: (size) => upTo(size - 1).map((i) => [0, i + 1]),
  cycle: (size) => [...chain(size), [0, size - 1]],
  clique: (size) => upTo(size).flatMap((i) => upTo(i).map((j) => [j, i])),
};

/** Each table has its own column for each other table, so that no equality implies another. */
function createCatalog(size) {
  const columns = upTo(size).map((i) => `c${i}`);
  const tables = upTo(size).map((i) => `CREATE TABLE t${i} (${columns.map((column) => `${column} INTEGER`)});`);
  const statistics = upTo(size).map((i) => {
    const rows = 10 ** (2 + (i % 5));
    const distinct = columns.map((column, j) => [column, { distinct: rows / (1 + ((i + j) % 4)) }]);
    return [`t${i}`, { rows, columns: Object.fromEntries(distinct) }];
  });
  return Catalog.fromSql(tables.join('\n'), Object.fromEntries(statistics));
}

function joinQuery(size, edges) {
  const conditions = edges.map(([a, b]) => `t${a}.c${b} = t${b}.c${a}`);
  return `SELECT t0.c0 FROM ${upTo(size).map((i) => `t${i}`)} WHERE ${conditions.join(' AND ')}`;
}

const catalog = createCatalog(Math.max(...SIZES));
for (const [shape, edgesOf] of Object.entries(SHAPES)) {
  const queries = SIZES.map((size) => joinQuery(size, edgesOf(size)));
  const plan = (sql) => optimize(sql, { catalog, partitions });
  const { results } = await benny.suite(
    shape,
    ...queries.map((sql, i) => benny.add(`${SIZES[i]} tables`, () => void plan(sql), { maxTime: 0.5 })),
  );
  const rows = results.map(({ name, details }, i) => {
    const { joinOrder, joinPairs } = plan(queries[i]).search;
    return [name, { ms: Number((details.mean * 1000).toPrecision(3)), joinOrder, joinPairs }];
  });
  console.table(Object.fromEntries(rows));
  if (results.some(({ details }) => details.max > LIMIT_SECONDS)) process.exitCode = 1;
}
