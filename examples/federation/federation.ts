// One query over two systems: a warehouse that runs SQL, and a service that gives a customer for an id.
import {
  Catalog,
  compileScalar,
  fromPublicValue,
  inputsOf,
  type LogicalPlan,
  type OperatorRule,
  optimize,
  type Plan,
  type PlanNode,
  type PublicValue,
  type TableAccess,
  toPublicValue,
  constantValue,
  type Scalar,
} from 'planisphere/cascades';
import { ENGINE, filter, Interpreter, readObjects, type Relation } from '../interpreter/interpreter.js';
import { join } from '../interpreter/join.js';

export interface Sources {
  warehouse(sql: string): Promise<PublicValue[][]>;
  customer(id: PublicValue): Promise<Record<string, unknown> | undefined>;
}

const ROUND_TRIP_COST = 1e6;
const ROW_TRANSFER_COST = 1000;

const catalog = Catalog.fromSql(
  `CREATE TABLE products (id INTEGER PRIMARY KEY, category TEXT);
   CREATE TABLE sales (customer INTEGER, product INTEGER, amount DECIMAL(10, 2));
   CREATE TABLE crm.customers (id INTEGER PRIMARY KEY, name TEXT)`,
  {
    products: { rows: 1000, columns: { category: { distinct: 10 } } },
    sales: { rows: 1_000_000, columns: { customer: { distinct: 200 }, product: { distinct: 1000 } } },
    'crm.customers': { rows: 5_000_000 },
  },
);

function isInWarehouse(plan: LogicalPlan): boolean {
  return plan.kind === 'scan' ? !plan.table.name.startsWith('crm.') : inputsOf(plan).every(isInWarehouse);
}

/** Any step over the warehouse's tables can be sent there whole. Rows are dear to fetch, so the search sends much. */
const askWarehouse: OperatorRule = {
  name: 'Warehouse',
  on: ['scan', 'filter', 'project', 'join', 'aggregate', 'limit'],
  implement(step) {
    const sql = isInWarehouse(step.plan) ? step.sql : undefined;
    return sql === undefined ? undefined : { data: sql, cost: ROUND_TRIP_COST + step.output.rows * ROW_TRANSFER_COST };
  },
};

const customerService: TableAccess = { requiredKey: ['id'], accepts: () => false, callCost: ROUND_TRIP_COST };

export function planQuery(sql: string): Plan {
  return optimize(sql, {
    catalog,
    ...ENGINE,
    operators: [...ENGINE.operators.filter((name) => name !== 'Scan'), 'IndexScan', 'LookupJoin'],
    operatorRules: [askWarehouse],
    access: { 'crm.customers': customerService },
  });
}

/** The constants of `id = 1` or `id IN (1, 2)`. */
function constantsOf(condition: Scalar): PublicValue[] {
  const operands =
    condition.kind === 'in' ? condition.values : condition.kind === 'comparison' ? [condition.right] : [];
  return operands.flatMap((operand) =>
    operand.kind === 'constant' ? [toPublicValue(constantValue(operand), operand.type)] : [],
  );
}

export class Federation extends Interpreter {
  constructor(private readonly sources: Sources) {
    super(new Map());
  }

  protected override async evaluate(node: PlanNode): Promise<Relation> {
    switch (node.operator) {
      case 'Custom': {
        const rows = await this.sources.warehouse(String(node.data));
        return {
          columns: node.defines,
          rows: rows.map((row) => node.defines.map(({ type }, at) => fromPublicValue(row[at], type))),
        };
      }
      case 'IndexScan':
        return filter(readObjects(await this.customers(node.indexConditions.flatMap(constantsOf)), node.reads), [
          ...node.indexConditions,
          ...node.conditions,
        ]);
      case 'LookupJoin': {
        const left = await this.input(node.children[0]);
        const key = node.keys[0].left;
        const ids = left.rows.map(compileScalar(key, left.columns)).map((id) => toPublicValue(id, key.type));
        return join(node, left, filter(readObjects(await this.customers(ids), node.reads), node.tableConditions));
      }
      default:
        return super.evaluate(node);
    }
  }

  private async customers(ids: readonly PublicValue[]): Promise<Record<string, unknown>[]> {
    const found = await Promise.all(
      [...new Set(ids)].filter((id) => id !== null).map((id) => this.sources.customer(id)),
    );
    return found.filter((customer) => customer !== undefined);
  }
}
