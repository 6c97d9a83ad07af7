import { comparatorFor, DOUBLE, rankingOf, type Value } from '@planisphere/cascades';
import type { Allocator } from '../../memory/arena.js';
import type { NumbersSpec } from '../../pipeline/program.js';
import { GroupedRows } from './grouped-rows.js';
import { RankedNumbers } from './ranked-numbers.js';

const compareNumbers = comparatorFor(DOUBLE);

/** The numbers or dictionary codes of each group, from which percentiles and modes are picked. */
export class GroupedNumbers extends GroupedRows {
  private readonly picks: readonly ((ranked: RankedNumbers) => Value | undefined)[];

  constructor({ readers }: NumbersSpec, memory: Allocator) {
    super(1, memory);
    this.picks = readers.map(({ name, argumentTypes, constants }) => {
      const ranking = rankingOf(name, argumentTypes);
      return (ranked) => ranking?.pick(ranked, constants, compareNumbers);
    });
  }

  result(group: number, reader: number): Value {
    const start = this.startOf(group);
    const end = this.startOf(group + 1);
    return start === end ? null : (this.picks[reader](new RankedNumbers(this.doubles, start, end)) ?? null);
  }
}
