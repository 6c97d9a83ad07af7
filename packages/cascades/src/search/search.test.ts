import fc from 'fast-check';
import { expect, test } from 'vitest';
import { columnsAdded, columnsRead } from '../plan/operator-columns.js';
import { costModels, optimize, planNodes, planSpace, printScalar } from '../index.js';
import { SHOP } from './shop.fixture.js';

const TABLES = [
  { name: 'orders', columns: ['id', 'customer'] },
  { name: 'items', columns: ['order_id', 'product'] },
  { name: 'visits', columns: ['customer', 'page'] },
  { name: 'regions', columns: ['id', 'low'] },
];

const source = fc.record({
  table: fc.constantFrom(...TABLES),
  join: fc.constantFrom('JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'),
  operator: fc.constantFrom('=', '=', '=', '<', 'IS NOT DISTINCT FROM'),
  picks: fc.tuple(fc.nat(1), fc.nat()),
});

const TOPS = [
  (a, b, from) => `SELECT ${a}, ${b} FROM ${from}`,
  (a, b, from) => `SELECT ${a}, ${b} FROM ${from} ORDER BY 1 LIMIT 3`,
  (a, b, from) => `SELECT ${a}, sum(${b}) FROM ${from} GROUP BY 1 ORDER BY 1`,
  (a, b, from) => `SELECT count(DISTINCT ${a}) FROM ${from}`,
  (a, b, from) => `SELECT DISTINCT ${a}, ${b} FROM ${from}`,
  (a, b, from) => `SELECT rank() OVER (PARTITION BY ${a} ORDER BY ${b}) FROM ${from}`,
  (a, b, from) => `SELECT ${a} FROM ${from} WHERE ${b} NOT IN (SELECT page FROM visits)`,
  (a, b, from) => `SELECT ${a} FROM ${from} WHERE EXISTS (SELECT 1 FROM items WHERE order_id = ${b})`,
  (a, b, from) => `SELECT ${a} FROM ${from} UNION SELECT id FROM regions`,
];

function queries(maxTables: number) {
  return fc
    .tuple(fc.array(source, { minLength: 1, maxLength: maxTables }), fc.constantFrom(...TOPS), fc.nat(), fc.nat())
    .map(([sources, top, a, b]) => {
      const columns = sources.flatMap(({ table }, i) => table.columns.map((column) => `t${i}.${column}`));
      const items = sources.map(({ table, join, operator, picks }, i) =>
        i === 0
          ? `${table.name} t0`
          : `${join} ${table.name} t${i} ON ${columns[2 * i + picks[0]]} ${operator} ${columns[picks[1] % (2 * i)]}`,
      );
      return top(columns[a % columns.length], columns[b % columns.length], items.join(' '));
    });
}

const partitionCounts = fc.constantFrom(1, 3, 4);

// A placement lists, for each hashed key, the expressions known to equal it. An order does the same for each sort key.
const text = (scalar) => printScalar(scalar, (column) => `#${column.id}`);
const SINGLE = { kind: 'single' };
const ARBITRARY = { kind: 'arbitrary' };
const hashedOn = (scalars) => ({ kind: 'hashed', keys: scalars.map((scalar) => [text(scalar)]) });
const sortedOn = (keys) => keys.map(({ column, descending }) => ({ names: [text(column)], descending }));
const isWhole = ({ kind }) => kind === 'single' || kind === 'replicated';
const isGroupedBy = (placement, columns) =>
  isWhole(placement) ||
  (placement.kind === 'hashed' &&
    placement.keys.every((names) => columns.some((column) => names.includes(text(column)))));
const isSortedOn = (order, columns) =>
  columns.every((column, i) => order.slice(0, i + 1).some(({ names }) => names.includes(text(column))));

function withEqualities({ placement, order, equal }, pairs) {
  const all = [...equal, ...pairs.map((pair) => pair.map(text))];
  const extend = (names) => {
    const closed = new Set(names);
    for (const name of closed)
      for (const pair of all) if (pair.includes(name)) pair.forEach((other) => closed.add(other));
    return [...closed];
  };
  return {
    placement: placement.kind === 'hashed' ? { ...placement, keys: placement.keys.map(extend) } : placement,
    order: order.map((key) => ({ ...key, names: extend(key.names) })),
    equal: all,
  };
}

function checkJoin(node, left, right) {
  const { type, keys = [] } = node;
  const keepsRight = type === 'full' || type.startsWith('right');
  const keepsLeft = type !== 'inner' && !type.startsWith('right');
  const [a, b] = [left.placement, right.placement];
  const areHashedAlike =
    a.kind === 'hashed' &&
    b.kind === 'hashed' &&
    a.keys.length === b.keys.length &&
    a.keys.every((names, i) =>
      keys.some(
        (key) => key.nulls !== 'unknown' && names.includes(text(key.left)) && b.keys[i].includes(text(key.right)),
      ),
    );
  const meet =
    (isWhole(a) && isWhole(b)) ||
    areHashedAlike ||
    (b.kind === 'replicated' && !keepsRight) ||
    (a.kind === 'replicated' && !keepsLeft);
  expect(meet, 'matching rows meet').toBe(true);
  if (node.operator === 'MergeJoin')
    expect(isSortedOn(left.order, [keys[0].left]) && isSortedOn(right.order, [keys[0].right])).toBe(true);
  const placement =
    type === 'full' && !isWhole(a)
      ? ARBITRARY
      : a.kind === 'replicated' || (keepsRight && b.kind !== 'replicated')
        ? b
        : a;
  const equal = [...(keepsRight ? [] : left.equal), ...(keepsLeft ? [] : right.equal)];
  const compared = [...keys, ...node.conditions.filter((condition) => condition.operator === '=')];
  return withEqualities(
    { placement, order: keepsRight ? [] : left.order, equal },
    type === 'inner' ? compared.map((key) => [key.left, key.right]) : [],
  );
}

/** Derives each node's properties from its children's alone, and checks them against what its operator needs. */
function check(node, partitions) {
  const inputs = node.children.map((child) => check(child, partitions));
  const [input] = inputs;
  if (node.type) return checkJoin(node, ...inputs);
  switch (node.operator) {
    case 'Scan': {
      const { distribution } = SHOP.table(node.table);
      const at = (position) => node.reads.find((read) => read.position === position)?.column;
      const stored = distribution.kind !== 'hashed' ? distribution : at(0) ? hashedOn([at(0)]) : ARBITRARY;
      const isSorted = ['orders', 'items'].includes(node.table) && at(0);
      return {
        placement: partitions === 1 ? SINGLE : stored,
        order: isSorted ? sortedOn([{ column: at(0) }]) : [],
        equal: [],
      };
    }
    case 'Values':
      return { placement: { kind: 'replicated' }, order: [], equal: [] };
    case 'Hash':
      return { ...input, placement: hashedOn(node.keys), order: [] };
    case 'Broadcast':
      return { ...input, placement: { kind: 'replicated' }, order: [] };
    case 'Gather':
      expect(
        isSortedOn(
          input.order,
          node.orderBy.map((key) => key.column),
        ),
      ).toBe(true);
      return { ...input, placement: SINGLE, order: sortedOn(node.orderBy) };
    case 'Sort':
    case 'TopN':
      return withEqualities({ ...input, order: sortedOn(node.orderBy) }, []);
    case 'Project':
      return withEqualities(
        input,
        node.assignments.map(({ column, value }) => [column, value]),
      );
    case 'HashWindow':
      expect(isGroupedBy(input.placement, node.partitionBy)).toBe(true);
      return { ...input, order: [] };
    case 'Window':
      expect(isGroupedBy(input.placement, node.partitionBy)).toBe(true);
      expect(isSortedOn(input.order, [...node.partitionBy, ...node.orderBy.map((key) => key.column)])).toBe(true);
      return input;
    case 'StreamAggregate':
    case 'HashAggregate': {
      if (node.operator === 'StreamAggregate') expect(isSortedOn(input.order, node.keys)).toBe(true);
      const isPartial = !isGroupedBy(input.placement, node.keys);
      return { ...input, order: node.operator === 'StreamAggregate' ? input.order : [], isPartial };
    }
    case 'UnionAll': {
      expect(new Set(inputs.map(({ placement }) => isWhole(placement))).size).toBe(1);
      const isHashed = inputs.every(
        ({ placement }, i) => placement.keys?.length === 1 && isGroupedBy(placement, node.arms[i]),
      );
      const placement = isWhole(input.placement) ? node.distribution : isHashed ? hashedOn(node.defines) : ARBITRARY;
      return { placement, order: [], equal: [] };
    }
    default:
      return input;
  }
}

/** An aggregate over rows that are not grouped together must feed another. */
function checkPartials(node, partitions, isCombinedAbove = false) {
  const isAggregate = node.operator.endsWith('Aggregate');
  if (isAggregate && !isCombinedAbove) expect(check(node, partitions).isPartial).toBe(false);
  node.children.forEach((child) => checkPartials(child, partitions, isCombinedAbove || isAggregate));
}

function checkColumns(node) {
  const ids = (columns) => columns.map((column) => column.id);
  const beneath = ids(node.children.flatMap((child) => child.columns));
  const own = ids([...(node.reads?.map((read) => read.column) ?? []), ...(node.defines ?? []), ...columnsAdded(node)]);
  const used = ids([...node.columns, ...columnsRead(node)]);
  expect([...beneath, ...own], 'every column is there').toEqual(expect.arrayContaining(used));
  expect(used, 'and no other').toEqual(expect.arrayContaining(beneath));
}

test('every plan meets the requirements of its operators', () => {
  fc.assert(
    fc.property(queries(4), partitionCounts, fc.nat(), (sql, partitions, seed) => {
      const space = planSpace(sql, { catalog: SHOP, partitions });
      for (const { root } of [space.best, space.sample(seed), space.sample(seed + 1)]) {
        expect(isWhole(check(root, partitions).placement)).toBe(true);
        checkPartials(root, partitions);
        planNodes(root).forEach(checkColumns);
      }
    }),
    { seed: 3, numRuns: 300 },
  );
});

/** The default model, with each kind of operator made dearer by its own factor. */
const perturbedModels = fc
  .func(fc.integer({ min: 0, max: 20 }))
  .map((factor) => (step) => costModels.default(step) * factor(step.operator));

test('pruning never changes the cost of the winner', () => {
  fc.assert(
    fc.property(queries(4), partitionCounts, perturbedModels, (sql, partitions, costModel) => {
      const cost = (disabledRules) => optimize(sql, { catalog: SHOP, partitions, costModel, disabledRules }).root.cost;
      expect(cost([])).toBe(cost(['PruneByCost']));
    }),
    { seed: 4, numRuns: 100 },
  );
});

test('the winner is the cheapest of all the plans', () => {
  fc.assert(
    fc.property(queries(2), partitionCounts, (sql, partitions) => {
      const space = planSpace(sql, { catalog: SHOP, partitions });
      fc.pre(space.count < 1500);
      expect(space.best.root.cost).toBe(Math.min(...Array.from(space, (plan) => plan.root.cost)));
    }),
    { seed: 5, numRuns: 60 },
  );
});
