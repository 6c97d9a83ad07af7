import type { ExperimentConfig } from '../experiment/config.js';
import { numberedRows, scattered } from '../measurement/generated-data.js';
import { queriesFrom, type Templates } from './templates.js';

/** A few customers have many of the rows. */
const customer = (factor: number): string =>
  `floor(5000 * power(${scattered(factor, 100_000)} / 100000.0, 2))::INTEGER`;

/** Country, currency, language and depot go together, as do device, system, browser and screen. Heavy products are rarely cheap. */
const TABLES = `
  CREATE TABLE products (id INTEGER PRIMARY KEY, price INTEGER NOT NULL, weight INTEGER NOT NULL);
  CREATE TABLE orders (customer INTEGER NOT NULL, product INTEGER NOT NULL, amount INTEGER NOT NULL,
    country INTEGER NOT NULL, currency INTEGER NOT NULL, lang INTEGER NOT NULL, depot INTEGER NOT NULL);
  CREATE TABLE visits (customer INTEGER NOT NULL, seconds INTEGER NOT NULL,
    device INTEGER NOT NULL, os INTEGER NOT NULL, browser INTEGER NOT NULL, screen INTEGER NOT NULL);
  INSERT INTO products SELECT i, price, price + noise
    FROM (SELECT i, ${scattered(950706376, 1000)} AS price, ${scattered(62089911, 100)} AS noise ${numberedRows(50_000)}) AS drawn;
  INSERT INTO orders SELECT customer, product, amount, place, place, place, place
    FROM (SELECT ${customer(1583458089)} AS customer, ${scattered(742938285, 50_000)} AS product,
      ${scattered(1226874159, 500)} AS amount, ${scattered(1343714438, 8)} AS place ${numberedRows(400_000)}) AS drawn;
  INSERT INTO visits SELECT customer, seconds, kind, kind, kind, kind
    FROM (SELECT ${customer(630360016)} AS customer, ${scattered(397204094, 600)} AS seconds,
      ${scattered(764261123, 8)} AS kind ${numberedRows(400_000)}) AS drawn`;

const IN_ONE_MARKET = 'o.country = 1 AND o.currency = 1 AND o.lang = 1 AND o.depot = 1';
const ON_PHONES = 'v.device = 2 AND v.os = 2 AND v.browser = 2 AND v.screen = 2';

const TEMPLATES: Templates = {
  basket: (share) =>
    `SELECT max(o.amount * p.price) FROM orders o JOIN products p ON o.product = p.id
WHERE ${IN_ONE_MARKET} AND o.amount < ${100 + Math.round(400 * share)}`,
  journey: (share) =>
    `SELECT max(o.amount * v.seconds) FROM orders o JOIN visits v ON o.customer = v.customer
WHERE ${IN_ONE_MARKET} AND ${ON_PHONES} AND v.seconds < ${20 + Math.round(100 * share)}`,
  bargain: (share) =>
    `SELECT max(o.amount * v.seconds + p.price) FROM orders o, visits v, products p
WHERE o.customer = v.customer AND o.product = p.id AND ${IN_ONE_MARKET} AND ${ON_PHONES}
  AND p.price < 500 AND p.weight > ${550 + Math.round(36 * share)}`,
};

/** Histograms take the many-to-many join of orders and visits for a small one. Samples are off, so only feedback can tell. */
export const SKEW: ExperimentConfig = {
  title: 'Skewed and correlated joins, without samples',
  data: { sql: TABLES },
  workload: { queries: queriesFrom(TEMPLATES, 20), testShare: 0.3 },
  contenders: ['histograms', 'planStore', 'knn', 'learning', 'oracle'],
  sampleRows: 0,
};
