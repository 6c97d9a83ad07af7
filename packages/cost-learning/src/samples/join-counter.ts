import type { TableRelation } from '@planisphere/cascades';
import type { Branch, JoinTree } from './join-tree.js';
import { keyIndexOf } from './key-index.js';
import type { Budget, Selection } from './selection.js';

function multiply(weights: Float64Array, rows: Int32Array, codes: Int32Array, counts: Float64Array): void {
  for (let i = 0; i < rows.length; i++) weights[i] *= counts[codes[rows[i]]];
}

function sumByCode(weights: Float64Array, rows: Int32Array, codes: Int32Array, size: number): Float64Array {
  const counts = new Float64Array(size);
  for (let i = 0; i < rows.length; i++) counts[codes[rows[i]]] += weights[i];
  counts[0] = 0;
  return counts;
}

/** The rows of a join of samples, and the sum of the squares of what each row of its root contributes. */
export interface JoinCount {
  readonly rows: number;
  readonly squares: number;
}

function totalOf(weights: Float64Array): JoinCount {
  let [rows, squares] = [0, 0];
  for (let i = 0; i < weights.length; i++) {
    rows += weights[i];
    squares += weights[i] * weights[i];
  }
  return { rows, squares };
}

/**
 * Counts joins of samples without making their rows: each branch tells its parent how many rows it has for each key.
 * The work is one pass over each table, however many rows the join has, and steps share the branches that they have
 * in common.
 */
export class JoinCounter {
  private readonly countsOfBranches = new Map<string, Float64Array>();

  constructor(
    private readonly selectionOf: (relation: TableRelation) => Selection,
    private readonly budget: Budget,
  ) {}

  count(tree: JoinTree): JoinCount {
    return totalOf(this.weigh(tree));
  }

  /** For each passing row of the tree's root, the rows that it joins with. */
  private weigh({ relation, branches }: JoinTree): Float64Array {
    const selection = this.selectionOf(relation);
    const rows = selection.rows();
    const weights = new Float64Array(rows.length).fill(1);
    for (const branch of branches) {
      const index = keyIndexOf(this.selectionOf(branch.relation).sample, branch.key);
      multiply(weights, rows, keyIndexOf(selection.sample, branch.parentKey).codesIn(index), this.countsOf(branch));
    }
    this.budget.remaining -= rows.length * (branches.length + 1);
    return weights;
  }

  private countsOf(branch: Branch): Float64Array {
    const name = this.nameOf(branch);
    let counts = this.countsOfBranches.get(name);
    if (counts) return counts;
    const selection = this.selectionOf(branch.relation);
    const { codes, size } = keyIndexOf(selection.sample, branch.key);
    counts = sumByCode(this.weigh(branch), selection.rows(), codes, size);
    this.countsOfBranches.set(name, counts);
    return counts;
  }

  private nameOf({ relation, key, branches }: Branch): string {
    const below = branches.map((branch) => `${String(branch.parentKey)}=${this.nameOf(branch)}`).sort();
    const own = `${relation.scan.columns[0].column.id}@${this.selectionOf(relation).tested}`;
    return `${own}[${String(key)}](${String(below)})`;
  }
}
