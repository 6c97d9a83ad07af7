// An engine over arrays of objects. The optimizer plans for the operators that it has, and lends it SQL's expressions.
import {
  and,
  type Catalog,
  type Column,
  compileAggregate,
  compileKey,
  compileOrder,
  compileScalar,
  evaluateConstant,
  fromPublicValue,
  optimize,
  type OptimizeOptions,
  type Plan,
  type PlanNode,
  type PublicValue,
  type Row,
  type Scalar,
  type TableColumn,
  toPublicValue,
} from 'planisphere/cascades';
import { groupBy, join } from './join.js';

export type Tables = ReadonlyMap<string, readonly Record<string, unknown>[]>;

export interface Relation {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}

export const ENGINE = {
  operators: [
    'Scan',
    'Values',
    'Filter',
    'Project',
    'HashJoin',
    'NestedLoopJoin',
    'HashAggregate',
    'Sort',
    'Limit',
    'UnionAll',
    'Share',
    'SharedScan',
  ],
  disabledRules: ['HoldPreservedSide'],
} as const satisfies Partial<OptimizeOptions>;

export function readObjects(objects: readonly Record<string, unknown>[], reads: readonly TableColumn[]): Relation {
  return {
    columns: reads.map(({ column }) => column),
    rows: objects.map((object) => reads.map(({ name, column }) => fromPublicValue(object[name] ?? null, column.type))),
  };
}

export function filter({ columns, rows }: Relation, conditions: readonly Scalar[]): Relation {
  const test = compileScalar(and(conditions), columns);
  return { columns, rows: rows.filter((row) => test(row) === true) };
}

function compute({ columns, rows }: Relation, scalars: readonly Scalar[]): Row[] {
  const evaluators = scalars.map((scalar) => compileScalar(scalar, columns));
  return rows.map((row) => evaluators.map((evaluate) => evaluate(row)));
}

export class Interpreter {
  private readonly shares = new Map<number, readonly Row[]>();

  constructor(private readonly tables: Tables) {}

  async run({ root, outputs }: Plan): Promise<PublicValue[][]> {
    const columns = outputs.map(({ column }) => column);
    const rows = compute(await this.evaluate(root), columns);
    return rows.map((row) => row.map((value, position) => toPublicValue(value, columns[position].type)));
  }

  /** Only the columns that the node's parent reads. */
  protected async input(node: PlanNode): Promise<Relation> {
    return { columns: node.columns, rows: compute(await this.evaluate(node), node.columns) };
  }

  protected async evaluate(node: PlanNode): Promise<Relation> {
    const [first, second] = node.children;
    switch (node.operator) {
      case 'Scan':
        return filter(readObjects(this.tables.get(node.table) ?? [], node.reads), node.conditions);
      case 'Values':
        return { columns: node.defines, rows: node.rows.map((row) => row.map(evaluateConstant)) };
      case 'Filter':
        return filter(await this.input(first), node.conditions);
      case 'Project': {
        const input = await this.input(first);
        const columns = [...input.columns, ...node.assignments.map(({ column }) => column)];
        return { columns, rows: compute(input, [...input.columns, ...node.assignments.map(({ value }) => value)]) };
      }
      case 'HashJoin':
      case 'NestedLoopJoin':
        return join(node, await this.input(first), await this.input(second));
      case 'HashAggregate': {
        const { columns, rows } = await this.input(first);
        const groups = node.keys.length > 0 ? [...groupBy(rows, compileKey(node.keys, columns)).values()] : [rows];
        const keys = node.keys.map((key) => compileScalar(key, columns));
        const aggregates = node.aggregates.map((call) => compileAggregate(call, columns));
        return {
          columns: [...node.keys, ...node.aggregates.map(({ column }) => column)],
          rows: groups.map((group) => [...keys.map((key) => key(group[0])), ...aggregates.map((call) => call(group))]),
        };
      }
      case 'Sort': {
        const { columns, rows } = await this.input(first);
        return { columns, rows: rows.toSorted(compileOrder(node.orderBy, columns)) };
      }
      case 'Limit': {
        const { columns, rows } = await this.input(first);
        return { columns, rows: rows.slice(node.offset, node.offset + (node.count ?? Infinity)) };
      }
      case 'UnionAll': {
        const inputs = await Promise.all(node.children.map((child) => this.input(child)));
        return { columns: node.defines, rows: inputs.flatMap((input, arm) => compute(input, node.arms[arm])) };
      }
      case 'Share':
        this.shares.set(node.id, compute(await this.input(first), node.shared));
        return this.input(second);
      case 'SharedScan':
        return {
          columns: node.reads.map(({ column }) => column),
          rows: (this.shares.get(node.id) ?? []).map((row) => node.reads.map(({ position }) => row[position])),
        };
      default:
        throw new Error(`The interpreter has no ${node.operator}`);
    }
  }
}

export function query(sql: string, catalog: Catalog, tables: Tables): Promise<PublicValue[][]> {
  return new Interpreter(tables).run(optimize(sql, { catalog, ...ENGINE }));
}
