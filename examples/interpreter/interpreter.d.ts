import {
  type Catalog,
  type Column,
  type Plan,
  type PlanNode,
  type PublicValue,
  type Row,
  type Scalar,
  type TableColumn,
} from 'planisphere/cascades';
export type Tables = ReadonlyMap<string, readonly Record<string, unknown>[]>;
export interface Relation {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}
export declare const ENGINE: {
  readonly operators: readonly [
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
  ];
  readonly disabledRules: readonly ['HoldPreservedSide'];
};
export declare function readObjects(
  objects: readonly Record<string, unknown>[],
  reads: readonly TableColumn[],
): Relation;
export declare function filter({ columns, rows }: Relation, conditions: readonly Scalar[]): Relation;
export declare class Interpreter {
  private readonly tables;
  private readonly shares;
  constructor(tables: Tables);
  run({ root, outputs }: Plan): Promise<PublicValue[][]>;
  /** Only the columns that the node's parent reads. */
  protected input(node: PlanNode): Promise<Relation>;
  protected evaluate(node: PlanNode): Promise<Relation>;
}
export declare function query(sql: string, catalog: Catalog, tables: Tables): Promise<PublicValue[][]>;
