// A rewrite rule of your own: a service that never returns more than 1,000 rows lowers any larger LIMIT.
import { Catalog, type LogicalPlan, optimize, renderPlan, type Rule } from 'planisphere/cascades';

const MOST_ROWS = 1000;

const capLimit: Rule = {
  name: 'CapLimit',
  on: ['limit'],
  apply(plan: LogicalPlan): LogicalPlan | undefined {
    if (plan.kind !== 'limit' || (plan.count !== null && plan.count <= MOST_ROWS)) return undefined;
    return { ...plan, count: MOST_ROWS };
  },
};

const catalog = Catalog.fromSql('CREATE TABLE events (at TIMESTAMP, name TEXT)', { events: { rows: 1e6 } });

export const plan = optimize('SELECT name FROM events ORDER BY at DESC LIMIT 50000', { catalog, rules: [capLimit] });
console.log(renderPlan(plan));
