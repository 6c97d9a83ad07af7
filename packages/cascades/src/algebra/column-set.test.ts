import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ColumnSet } from './column-set.js';

const ids = fc.array(fc.oneof(fc.nat(70), fc.nat(400)), { maxLength: 12 });
const sorted = (members) => [...new Set(members)].sort((a, b) => a - b);

test('a column set behaves as a set of numbers', () => {
  const property = fc.property(ids, ids, fc.nat(70), (a, b, id) => {
    const [first, second] = [ColumnSet.ofIds(a), ColumnSet.ofIds(b)];
    const common = sorted(a.filter((member) => b.includes(member)));
    expect(first.size).toBe(sorted(a).length);
    expect(first.has(id)).toBe(a.includes(id));
    expect(first.with(id).ids()).toEqual(sorted([...a, id]));
    expect(first.without(id).ids()).toEqual(sorted(a.filter((member) => member !== id)));
    expect(first.union(second).ids()).toEqual(sorted([...a, ...b]));
    expect(first.intersect(second).ids()).toEqual(common);
    expect(first.minus(second).ids()).toEqual(sorted(a.filter((member) => !b.includes(member))));
    expect(first.intersect(second).isEmpty).toBe(common.length === 0);
    expect(first.intersects(second)).toBe(common.length > 0);
    expect(first.isSubsetOf(second)).toBe(a.every((member) => b.includes(member)));
    expect(first.minus(second).union(first.intersect(second)).equals(first)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
