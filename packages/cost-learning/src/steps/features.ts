import {
  asSimpleTest,
  type Block,
  type BlockIdentity,
  type Column,
  columnLabels,
  containsScalar,
  type EstimatorStep,
  type Hash,
  hashPair,
  hashScalar,
  hashText,
  type Labeller,
  type Scalar,
  type TableRelation,
} from '@planisphere/cascades';

/** Where a step lies among those of its shape. */
export interface Features {
  /** For each simple test, its axis and how much it removes: the negated logarithm of its selectivity. */
  readonly tests: readonly (readonly [axis: Hash, value: number])[];
  /** The numbers in its other conditions, in an order that the shape fixes. */
  readonly constants: readonly number[];
}

export interface Description extends Features {
  /** The logarithm of the rows in the product of its tables after their simple tests, by the histograms. */
  readonly anchor: number;
}

/** Describes the steps of one optimization that join tables and nothing else. */
export class Describer {
  private readonly tables = new Map<TableRelation, Description>();

  constructor(private readonly search: EstimatorStep['search']) {}

  describe(relations: readonly TableRelation[], conditions: readonly Scalar[], shape: BlockIdentity): Description {
    const parts = relations
      .map((relation, index) => ({ name: shape.relations[index], ...this.describeTable(relation) }))
      .sort((a, b) => a.name - b.name);
    return {
      tests: parts
        .flatMap(({ name, tests }) => tests.map(([axis, value]) => [hashPair(name, axis), value] as const))
        .sort(([a], [b]) => a - b),
      constants: [
        ...parts.flatMap(({ constants }) => constants),
        ...constantsOf(conditions, ({ id }) => shape.label(id) ?? 0),
      ],
      anchor: parts.reduce((sum, { anchor }) => sum + anchor, 0),
    };
  }

  private describeTable(relation: TableRelation): Description {
    let description = this.tables.get(relation);
    if (!description) this.tables.set(relation, (description = this.measure(relation)));
    return description;
  }

  private measure({ scan, conditions }: TableRelation): Description {
    const labels = columnLabels(scan);
    const labelOf = ({ id }: Column): Hash => labels.get(id) ?? 0;
    const logRows = (applied: typeof conditions): number => Math.log(this.search.scanRows(scan, applied));
    const whole = logRows([]);
    const tests: [Hash, number][] = [];
    const others: Scalar[] = [];
    for (const condition of conditions) {
      const test = asSimpleTest(condition);
      if (!test) others.push(condition);
      else if (test.form === 'exact') tests.push([hashScalar(condition, labelOf), whole - logRows([condition])]);
      else tests.push([hashPair(labelOf(test.column), hashText(test.form)), whole - logRows([condition])]);
    }
    return { tests, constants: constantsOf(others, labelOf), anchor: logRows(conditions.filter(asSimpleTest)) };
  }
}

function constantsOf(conditions: readonly Scalar[], labelOf: Labeller): number[] {
  return conditions
    .filter((condition) => containsScalar(condition, ({ kind }) => kind === 'constant'))
    .map((condition) => {
      const numbers: number[] = [];
      return { template: hashScalar(condition, labelOf, numbers), numbers };
    })
    .sort((a, b) => a.template - b.template || a.numbers[0] - b.numbers[0])
    .flatMap(({ numbers }) => numbers);
}

/** The block's relations, if all of them are stored tables. */
export function onlyTables({ relations }: Block): readonly TableRelation[] | undefined {
  return relations.every((relation) => relation.kind === 'table') ? relations : undefined;
}
