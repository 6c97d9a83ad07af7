import type * as syntax from '@planisphere/sql-parser';
import { scalarKey } from '../../scalar/key.js';
import type { Scalar } from '../../scalar/scalar.js';
import { fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { findField } from '../names/namespace.js';
import { type Clause, inClause, type Scope } from '../scope.js';
import { resolveItem, type SelectItem } from './select-list.js';

/** Positions among the keys. */
type KeySet = readonly number[];

export interface GroupBy {
  readonly keys: readonly { readonly name: string; readonly value: Scalar }[];
  readonly sets: readonly KeySet[];
  /** The position of the key that each of these items is. */
  readonly items: ReadonlyMap<SelectItem, number>;
}

const GROUP_BY: Clause = { name: 'GROUP BY' };

function crossProduct(factors: readonly (readonly KeySet[])[], node: syntax.Located): KeySet[] {
  return factors.reduce<KeySet[]>(
    (sets, factor) => {
      checkLimit(sets.length * factor.length, 'grouping sets', node);
      return sets.flatMap((set) => factor.map((more) => set.concat(more)));
    },
    [[]],
  );
}

function expand(element: syntax.GroupingElement, keysOf: (node: syntax.Expression) => KeySet): KeySet[] {
  switch (element.kind) {
    case 'rollup': {
      checkLimit(element.items.length + 1, 'grouping sets', element);
      const levels = element.items.map(keysOf);
      return [...levels.map((_, dropped) => levels.slice(0, levels.length - dropped).flat()), []];
    }
    case 'cube':
      return crossProduct(
        element.items.map((item) => [keysOf(item), []]),
        element,
      );
    case 'groupingSets': {
      const sets: KeySet[] = [];
      for (const set of element.sets) checkLimit(sets.push(...expand(set, keysOf)), 'grouping sets', element);
      return sets;
    }
    default:
      return [keysOf(element)];
  }
}

export function bindGroupBy(node: syntax.GroupBy, outputs: readonly SelectItem[], select: Scope): GroupBy {
  const scope = inClause(select, GROUP_BY);
  const keys: { name: string; value: Scalar }[] = [];
  const positions = new Map<string, number>();
  const items = new Map<SelectItem, number>();
  const keysOf = (key: syntax.Expression): KeySet => {
    if (key.kind === 'row') return key.items.flatMap(keysOf);
    // Unlike ORDER BY, GROUP BY prefers an input column to an output of the same name.
    const byName =
      key.kind === 'column' && key.qualifiers.length === 0 && !findField(scope.namespace.unqualified, key.name);
    const item = resolveItem(key, outputs, scope, byName);
    if (item.followsGrouping) {
      fail('INVALID_QUERY', 'cannot group by an aggregate, a window function or a series of the same query', key);
    }
    const position = positions.get(scalarKey(item.value)) ?? keys.push({ name: item.name, value: item.value }) - 1;
    positions.set(scalarKey(item.value), position);
    items.set(item, position);
    checkLimit(keys.length, 'columns', key);
    return [position];
  };
  const factors = node.elements.map((element) => expand(element, keysOf));
  const sets = crossProduct(factors, node.elements[0]).map((set) => [...new Set(set)].sort((a, b) => a - b));
  return { keys, items, sets: node.distinct ? [...new Map(sets.map((set) => [set.join(), set])).values()] : sets };
}
