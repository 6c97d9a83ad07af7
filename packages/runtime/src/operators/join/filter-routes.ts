import {
  type Column,
  comparesDirectly,
  isExactType,
  type JoinKey,
  type PhysicalJoinType,
  type PlanNode,
  type Scalar,
} from '@planisphere/cascades';
import { type BuildSide, isJoin, type JoinNode } from './build-side.js';
import type { JoinFilter } from './join-filter.js';

const typesOf = (...types: PhysicalJoinType[]): Set<PhysicalJoinType> => new Set(types);

/** A left row without a match has no effect on their output. */
const DROPS_LEFT = typesOf('inner', 'semi', 'right', 'rightSemi', 'rightAnti');
/** Their output rows all have a match. */
const NEEDS_MATCH = typesOf('inner', 'semi');
/** A right row without a match has no effect on their output, and they never pad the left. */
const DROPS_RIGHT = typesOf('inner', 'semi', 'left', 'single', 'anti', 'mark');
const NEVER_PADS_RIGHT = typesOf('inner', 'right', 'rightSemi', 'rightAnti');

/** The column whose values a scalar has, unchanged. */
export function plainColumn(scalar: Scalar): Column | undefined {
  if (scalar.kind === 'column') return scalar;
  const keepsValues =
    scalar.kind === 'cast' && isExactType(scalar.type) && comparesDirectly(scalar.type, scalar.operand.type);
  return keepsValues ? plainColumn(scalar.operand) : undefined;
}

const gives = (node: PlanNode, { id }: Column): boolean => node.columns.some((column) => column.id === id);

function equalityKeys(node: JoinNode): readonly JoinKey[] {
  return node.operator === 'HashJoin' || node.operator === 'MergeJoin' ? node.keys : [];
}

/** The input column that may be filtered in place of a column of a node's output. */
function columnBeneath(node: PlanNode, column: Column): Column | undefined {
  const among = (columns: readonly Column[]): Column | undefined => columns.find(({ id }) => id === column.id);
  switch (node.operator) {
    case 'Project': {
      const assigned = node.assignments.find((assignment) => assignment.column.id === column.id);
      return assigned ? plainColumn(assigned.value) : column;
    }
    case 'Filter':
    case 'Sort':
    case 'Share':
      return column;
    case 'Series':
      return among(node.children[0].columns);
    case 'HashAggregate':
    case 'StreamAggregate':
      return among(node.keys);
    case 'Window':
    case 'HashWindow':
      return among(node.partitionBy);
    default:
      return isJoin(node) && DROPS_RIGHT.has(node.type) ? among(node.children[0].columns) : undefined;
  }
}

/** Takes join filters along a chain of operators, each the streamed input of the one before, to its leaf and its build sides. */
export class FilterRoutes {
  readonly atLeaf: JoinFilter[] = [];
  private readonly atBuilds = new Map<PlanNode, JoinFilter[]>();

  constructor(private readonly chain: readonly PlanNode[]) {}

  forBuildOf(join: JoinNode): readonly JoinFilter[] {
    return this.atBuilds.get(join) ?? [];
  }

  /** A filter on the output of the operator at `position`. */
  pushDown(filter: JoinFilter, position: number): void {
    let column: Column | undefined = filter.column;
    for (let at = position; column && at < this.chain.length; at++) {
      const node = this.chain[at];
      if (isJoin(node) && NEEDS_MATCH.has(node.type)) this.crossKeys(node, { ...filter, column });
      if (isJoin(node) && NEVER_PADS_RIGHT.has(node.type) && gives(node.children[1], column))
        this.addToBuild(node, { ...filter, column });
      column = columnBeneath(node, column);
    }
    if (column) this.atLeaf.push({ ...filter, column });
  }

  /** Sends out the filters of a join whose build side has just been stored. */
  addBuild(join: JoinNode, build: BuildSide): void {
    if (!DROPS_LEFT.has(join.type)) return;
    const position = this.chain.indexOf(join);
    equalityKeys(join).forEach(({ left, right, nulls }, key) => {
      const [leftColumn, rightColumn] = [plainColumn(left), plainColumn(right)];
      if (nulls !== 'reject') return;
      if (leftColumn) this.pushDown({ column: leftColumn, build, key }, position + 1);
      if (!NEEDS_MATCH.has(join.type)) return;
      // The rows that leave this join have only these keys, so later joins on them need no others.
      for (const later of this.chain.slice(0, position).filter(isJoin)) {
        for (const column of [leftColumn, rightColumn])
          if (column && DROPS_RIGHT.has(later.type)) this.crossKeys(later, { column, build, key });
      }
    });
  }

  private crossKeys(join: JoinNode, filter: JoinFilter): void {
    for (const { left, right, nulls } of equalityKeys(join)) {
      const column = nulls === 'reject' && plainColumn(left)?.id === filter.column.id ? plainColumn(right) : undefined;
      if (column) this.addToBuild(join, { ...filter, column });
    }
  }

  private addToBuild(join: JoinNode, filter: JoinFilter): void {
    const filters = this.atBuilds.get(join) ?? [];
    this.atBuilds.set(join, filters);
    filters.push(filter);
  }
}
