import fc from 'fast-check';
import { expect, test } from 'vitest';
import { enumeratePairs, type Hyperedge } from './dphyp.js';

const edge = (a, b) => ({ left: 1 << a, right: 1 << b });
const upTo = (length) => Array.from({ length }, (_, index) => index);
const chain = (n) => upTo(n - 1).map((i) => edge(i, i + 1));
const clique = (n) => upTo(n).flatMap((i) => upTo(i).map((j) => edge(i, j)));

test.each([
  ['chain', chain, (n) => (n ** 3 - n) / 6],
  ['cycle', (n) => [...chain(n), edge(0, n - 1)], (n) => (n ** 3 - 2 * n ** 2 + n) / 2],
  ['star', (n) => upTo(n - 1).map((i) => edge(0, i + 1)), (n) => (n - 1) * 2 ** (n - 2)],
  ['clique', clique, (n) => (3 ** n - 2 ** (n + 1) + 1) / 2],
])('a %s has the number of pairs that its formula gives', (_, edges, pairs) => {
  for (const n of [3, 5, 9]) expect(enumeratePairs(n, edges(n), Infinity)).toHaveLength(2 * pairs(n));
});

test('it gives up at the first pair past the budget', () => {
  expect(enumeratePairs(5, chain(5), 20)).toHaveLength(40);
  expect(enumeratePairs(5, chain(5), 19)).toBeUndefined();
  expect(enumeratePairs(30, clique(30), 1000)).toBeUndefined();
});

function allPairs(nodeCount: number, edges: Hyperedge[]) {
  const connected = new Set(upTo(nodeCount).map((node) => 1 << node));
  const within = (part, set) => (part & ~set) === 0;
  const pairs = [];
  for (let set = 1; set < 1 << nodeCount; set++) {
    for (let a = (set - 1) & set; a > set - a; a = (a - 1) & set) {
      const b = set - a;
      const joins = ({ left, right }) => (within(left, a) && within(right, b)) || (within(left, b) && within(right, a));
      if (!connected.has(a) || !connected.has(b) || !edges.some(joins)) continue;
      connected.add(set);
      pairs.push(`${b} ${a}`);
    }
  }
  return pairs.sort();
}

test('it finds every pair of any hypergraph, once', () => {
  const side = fc
    .uniqueArray(fc.nat(6), { minLength: 1, maxLength: 2 })
    .map((nodes) => nodes.reduce((set, node) => set | (1 << node), 0));
  const simple = fc.tuple(fc.nat(6), fc.nat(6)).map(([a, b]) => edge(a, b));
  const hyperedge = fc
    .oneof(simple, fc.record({ left: side, right: side }))
    .filter(({ left, right }) => !(left & right));
  fc.assert(
    fc.property(fc.array(hyperedge, { minLength: 5, maxLength: 12 }), (edges) => {
      const flat = enumeratePairs(7, edges, Infinity);
      const found = upTo(flat.length / 2).map((i) =>
        flat
          .slice(2 * i, 2 * i + 2)
          .sort((a, b) => a - b)
          .join(' '),
      );
      expect(found.sort()).toEqual(allPairs(7, edges));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
