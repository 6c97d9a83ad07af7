// A cost model of your own: the default one, for an engine whose hash tables spill to disk past 64 MB.
import { Catalog, type CostModel, costModels, optimize, renderPlan } from 'planisphere/cascades';

const MEMORY_BYTES = 64 * 2 ** 20;
const COST_PER_SPILLED_BYTE = 20;

const spilling: CostModel = (step) => {
  const cost = costModels.default(step);
  if (step.operator !== 'HashJoin') return cost;
  const [, held] = step.inputs;
  return cost + Math.max(held.rows * held.width - MEMORY_BYTES, 0) * COST_PER_SPILLED_BYTE;
};

const catalog = Catalog.fromSql(
  'CREATE TABLE pages (id INTEGER PRIMARY KEY, body TEXT); CREATE TABLE views (page INTEGER)',
  { pages: { rows: 1e6, columns: { body: { width: 2000 } } }, views: { rows: 5e6 } },
);
const sql = 'SELECT body FROM pages JOIN views ON page = id';

// By default the side with fewer rows is held. Here that is the side with far more bytes.
export const usual = optimize(sql, { catalog });
export const frugal = optimize(sql, { catalog, costModel: spilling });
console.log(`${renderPlan(usual)}\n\n${renderPlan(frugal)}`);
