import type { Column, Links, TableRelation } from '@planisphere/cascades';

/** Tables joined on equal columns, without a cycle. */
export interface JoinTree {
  readonly relation: TableRelation;
  readonly branches: Branch[];
}

export interface Branch extends JoinTree {
  /** Its own columns, and its parent's that they equal, by their positions in the tables. */
  readonly key: readonly number[];
  readonly parentKey: readonly number[];
}

/** For each class of equal columns, the position of the table's member. */
function positionsIn({ scan }: TableRelation, classes: Links['classes']): (number | undefined)[] {
  const positionOf = (members: readonly Column[]): number | undefined =>
    scan.columns.find(({ column }) => members.some(({ id }) => id === column.id))?.position;
  return classes.map(positionOf);
}

/** The tree whose root is the first relation, or undefined if no tree enforces all the equalities. */
export function joinTreeOf(relations: readonly TableRelation[], classes: Links['classes']): JoinTree | undefined {
  const waiting = relations.map((relation) => ({ relation, positions: positionsIn(relation, classes) }));
  const root: JoinTree = { relation: relations[0], branches: [] };
  const placed = [{ tree: root, positions: waiting.splice(0, 1)[0].positions }];
  let unenforced = classes.reduce((sum, members) => sum + members.length - 1, 0);
  while (waiting.length > 0) {
    const edges = placed.flatMap((parent) =>
      waiting.map((child) => {
        const shared = child.positions.flatMap((own, at) => {
          const other = parent.positions[at];
          return own === undefined || other === undefined ? [] : { own, other };
        });
        return { parent, child, shared };
      }),
    );
    const { parent, child, shared } = edges.reduce((a, b) => (b.shared.length > a.shared.length ? b : a));
    if (shared.length === 0 || shared.some(({ own, other }) => own < 0 || other < 0)) return undefined;
    const [key, parentKey] = [shared.map(({ own }) => own), shared.map(({ other }) => other)];
    const branch: Branch = { relation: child.relation, branches: [], key, parentKey };
    parent.tree.branches.push(branch);
    placed.push({ tree: branch, positions: child.positions });
    waiting.splice(waiting.indexOf(child), 1);
    unenforced -= shared.length;
  }
  return unenforced === 0 ? root : undefined;
}
