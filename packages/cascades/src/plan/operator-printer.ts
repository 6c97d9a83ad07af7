import type { AggregateCall, Column, Scalar, SortKey, WindowCall } from '../scalar/scalar.js';
import { printScalar } from '../scalar/print.js';
import type {
  Distribution,
  JoinKey,
  PhysicalJoinType,
  PhysicalOperator,
  PlanNode,
  TableRead,
} from './physical-plan.js';
import { planNodes } from './plan-nodes.js';

type JoinOperator = Extract<PhysicalOperator, { readonly type: PhysicalJoinType }>;

function clause(keyword: string, items: readonly string[], separator = ', '): string {
  return items.length > 0 ? `${keyword}${items.join(separator)}` : '';
}

function aliasOf(name: string, alias: string): string {
  return alias === name ? name : `${name} AS ${alias}`;
}

/** Prints operators, and qualifies the names that several scanned columns share. */
export class OperatorPrinter {
  private readonly qualified = new Map<number, string>();

  constructor(root: PlanNode) {
    const firstNamed = new Map<string, { id: number; alias: string }>();
    for (const node of planNodes(root)) {
      if (!('alias' in node)) continue;
      for (const { column } of node.reads) {
        const first = firstNamed.get(column.name);
        if (first) this.qualified.set(first.id, first.alias).set(column.id, node.alias);
        else firstNamed.set(column.name, { id: column.id, alias: node.alias });
      }
    }
  }

  describe(node: PhysicalOperator): string {
    return (node.operator === 'Custom' ? node.name : node.operator) + this.details(node);
  }

  distribution(distribution: Distribution): string {
    return distribution.kind === 'hashed'
      ? clause('hashed on ', distribution.columns.map(this.name))
      : distribution.kind;
  }

  private details(node: PhysicalOperator): string {
    switch (node.operator) {
      case 'Scan':
        return ` ${aliasOf(node.table, node.alias)}${clause(' where ', this.conjuncts(node.conditions), ' AND ')}`;
      case 'IndexScan':
        return this.read(node, node.conditions);
      case 'LookupJoin':
        return `${this.join(node, node.keys.map(this.joinKey))} from${this.read(node, node.tableConditions)}`;
      case 'Custom':
        return node.data === null ? '' : ` ${JSON.stringify(node.data)}`;
      case 'Values':
        return ` ${node.rows.length} ${node.rows.length === 1 ? 'row' : 'rows'}`;
      case 'Series':
        return ` ${this.scalar(node.count)}`;
      case 'Filter':
        return clause(' ', this.conjuncts(node.conditions), ' AND ');
      case 'Project':
        return clause(
          ' ',
          node.assignments.map(({ column, value }) => `${this.scalar(value)} AS ${column.name}`),
        );
      case 'HashJoin':
      case 'MergeJoin':
        return this.join(node, node.keys.map(this.joinKey));
      case 'RangeJoin':
        return this.join(
          node,
          node.bounds.map(({ operator, value }) => `${this.scalar(node.key)} ${operator} ${this.scalar(value)}`),
        );
      case 'NestedLoopJoin':
        return this.join(node, []);
      case 'HashAggregate':
      case 'StreamAggregate':
        return clause(' ', node.aggregates.map(this.call)) + clause(' by ', node.keys.map(this.name));
      case 'Window':
      case 'HashWindow':
        return (
          clause(' ', node.functions.map(this.call)) +
          clause(' partition by ', node.partitionBy.map(this.name)) +
          clause(' order by ', node.orderBy.map(this.sortKey))
        );
      case 'Sort':
      case 'Gather':
        return clause(' by ', node.orderBy.map(this.sortKey));
      case 'TopN':
        return slice(node) + clause(' by ', node.orderBy.map(this.sortKey));
      case 'Limit':
        return slice(node);
      case 'Share':
        return ` #${node.id} ${node.name}`;
      case 'SharedScan':
        return ` #${node.id} AS ${node.alias}`;
      case 'RecursiveUnion':
        return ` #${node.id}${node.distinct ? ' distinct' : ''}`;
      case 'Hash':
        return clause(' on ', node.keys.map(this.name));
      case 'UnionAll':
      case 'Broadcast':
        return '';
    }
  }

  private read({ table, alias, index, indexConditions }: TableRead, conditions: readonly Scalar[]): string {
    const where = clause(' where ', this.conjuncts([...indexConditions, ...conditions]), ' AND ');
    return ` ${aliasOf(table, alias)} using ${index}${where}`;
  }

  private join(join: JoinOperator, keys: readonly string[]): string {
    const { type, conditions } = join;
    const mark = 'mark' in join ? join.mark : undefined;
    const test = mark?.test ? ` testing ${this.scalar(mark.test)}` : '';
    const on = clause(' on ', [...keys, ...this.conjuncts(conditions)], ' AND ');
    return ` ${type}${on}${test}${mark ? ` AS ${mark.column.name}` : ''}`;
  }

  private conjuncts(conditions: readonly Scalar[]): string[] {
    return conditions.map((condition) =>
      condition.kind === 'or' ? `(${this.scalar(condition)})` : this.scalar(condition),
    );
  }

  readonly name = ({ id, name }: Column): string => {
    const alias = this.qualified.get(id);
    return alias === undefined ? name : `${alias}.${name}`;
  };

  private readonly scalar = (scalar: Scalar): string => printScalar(scalar, this.name);

  private readonly joinKey = ({ left, right, nulls }: JoinKey): string =>
    `${this.scalar(left)} ${nulls === 'equal' ? 'IS NOT DISTINCT FROM' : '='} ${this.scalar(right)}`;

  readonly sortKey = ({ column, descending, nullsFirst }: SortKey): string => {
    const nulls = nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return `${this.name(column)}${descending ? ' DESC' : ''}${nulls}`;
  };

  private readonly call = (call: AggregateCall | WindowCall): string => {
    const args = call.name === 'count' && call.args.length === 0 ? '*' : call.args.map(this.scalar).join(', ');
    const distinct = 'distinct' in call && call.distinct ? 'DISTINCT ' : '';
    return `${call.name}(${distinct}${args})${call.filter ? ` FILTER (${this.scalar(call.filter)})` : ''}`;
  };
}

function slice({ offset, count }: { readonly offset: number; readonly count: number | null }): string {
  return ` ${count ?? 'ALL'}${offset > 0 ? ` offset ${offset}` : ''}`;
}
