import { Arbitrary, type Random, Stream, Value } from 'fast-check';
import type { Dataset } from './dataset.js';
import { Dice } from './dice.js';
import { type Fragment, render, simplifications } from './fragment.js';
import { predicate } from './predicates.js';
import { inexactQuery, orderByAll, outputColumns, query } from './queries.js';
import type { Scope } from './scope.js';
import { anyFamily } from './values.js';

/** A query and the data that it runs on. */
export interface Case {
  readonly script: Fragment;
  readonly query: Fragment;
  /** An `ORDER BY` of every column, or nothing. */
  readonly order: Fragment;
  /** A condition on the query's columns by which to split its rows three ways, or nothing. */
  readonly splitter: Fragment;
}

const SHRINKING_ORDER = ['order', 'splitter', 'query', 'script'] as const;

/** Cases on one dataset. They shrink by dropping clauses, operands and rows. */
export class Cases extends Arbitrary<Case> {
  constructor(private readonly dataset: Dataset) {
    super();
  }

  generate(random: Random): Value<Case> {
    const dice = new Dice(random);
    const { tables, script } = this.dataset;
    const hasLargeTable = tables.some(({ isLarge }) => isLarge);
    const budget = { tables: hasLargeTable ? 3 : dice.between(2, 6), largeTables: 1, names: 0 };
    const scope: Scope = { dice, budget, relations: tables, local: [], outer: [], depth: dice.between(1, 3) };
    if (dice.chance(0.04)) return new Value({ script, query: inexactQuery(scope), order: '', splitter: '' }, 0);
    const families = dice.several(1, 4, () => anyFamily(dice));
    const local = outputColumns(families).map(({ name, family }) => ({ sql: `whole.${name}`, family, isColumn: true }));
    const made = {
      script,
      query: query(scope, families),
      order: dice.maybe(0.25, () => orderByAll(scope, families.length)),
      splitter: dice.maybe(0.15, () => predicate({ ...scope, local })),
    };
    return new Value(made, 0);
  }

  canShrinkWithoutContext(_value: unknown): _value is Case {
    return false;
  }

  /** The context is how many candidates to put last: those before the latest success have just failed to help. */
  shrink(value: Case, context: unknown): Stream<Value<Case>> {
    const candidates = SHRINKING_ORDER.flatMap((part) =>
      [...simplifications(value[part])].map((simpler) => ({ ...value, [part]: simpler })),
    );
    const values = candidates.map((candidate, index) => new Value(candidate, index));
    const tried = Number(context);
    return Stream.of(...values.slice(tried), ...values.slice(0, tried));
  }
}

export function sqlOf({ query: body, order }: Case): string {
  return render(order) === '' ? render(body) : `SELECT * FROM (${render(body)}) AS whole ${render(order)}`;
}

/** The rows for which the splitter is true, false and unknown, which together are all of them. */
export function splitSqlOf({ query: body, splitter }: Case): string | undefined {
  const condition = render(splitter);
  if (condition === '') return undefined;
  const parts = [condition, `NOT ${condition}`, `${condition} IS NULL`];
  return parts.map((part) => `SELECT * FROM (${render(body)}) AS whole WHERE ${part}`).join(' UNION ALL ');
}
