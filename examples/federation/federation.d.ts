import { type Plan, type PlanNode, type PublicValue } from 'planisphere/cascades';
import { Interpreter, type Relation } from '../interpreter/interpreter.js';
export interface Sources {
  warehouse(sql: string): Promise<PublicValue[][]>;
  customer(id: PublicValue): Promise<Record<string, unknown> | undefined>;
}
export declare function planQuery(sql: string): Plan;
export declare class Federation extends Interpreter {
  private readonly sources;
  constructor(sources: Sources);
  protected evaluate(node: PlanNode): Promise<Relation>;
  private customers;
}
