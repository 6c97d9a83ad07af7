import {
  type Aggregate,
  type AggregateCall,
  type Column,
  type ColumnId,
  inputsOf,
  type Join,
  type Limit,
  type LogicalPlan,
  outputColumns,
  printScalar,
  type Scalar,
  type Scan,
  type SortKey,
  typeName,
  type UnionAll,
  type Values,
} from '@planisphere/cascades';
import { quoteName } from '@planisphere/database';

/** A FROM list and its conditions. Inner joins and filters stay in one, as estimators in the literature expect. */
interface Block {
  readonly from: readonly string[];
  readonly where: readonly string[];
}

/** A column, and the SQL that gives it. */
type Selection = readonly [Column, string];

const PRINTABLE = new Set<LogicalPlan['kind']>(['scan', 'values', 'filter', 'project', 'join', 'aggregate', 'limit', 'unionAll']);

function isPrintable(plan: LogicalPlan): boolean {
  return PRINTABLE.has(plan.kind) && inputsOf(plan).every(isPrintable);
}

function clause(keyword: string, parts: readonly string[], separator = ', '): string {
  return parts.length === 0 ? '' : ` ${keyword} ${parts.join(separator)}`;
}

function select(list: readonly string[], { from, where }: Block): string {
  return `SELECT ${list.join(', ')}${clause('FROM', from)}${clause('WHERE', where, ' AND ')}`;
}

class Printer {
  readonly predicates: string[] = [];
  /** How each column is written in the block that now holds it. */
  private readonly spellings = new Map<ColumnId, string>();
  private readonly aliases = new Set<string>();

  block(plan: LogicalPlan): Block {
    switch (plan.kind) {
      case 'scan':
        return this.scan(plan);
      case 'values':
        return this.values(plan);
      case 'filter':
        return this.filtered(this.block(plan.input), plan.conditions);
      case 'project': {
        const input = this.block(plan.input);
        const assigned = plan.assignments.map(({ column, value }): Selection => [column, this.scalar(value)]);
        return this.nested([...this.passed(plan.input), ...assigned], input);
      }
      case 'join':
        return this.join(plan);
      case 'aggregate':
        return this.aggregate(plan);
      case 'limit':
        return this.limit(plan);
      case 'unionAll':
        return this.unionAll(plan);
      default:
        throw new RangeError(`a ${plan.kind} has no SQL of its own`);
    }
  }

  private scalar(scalar: Scalar): string {
    return printScalar(scalar, ({ id, name }) => this.spellings.get(id) ?? quoteName(name), Infinity);
  }

  private newAlias(wanted: string): string {
    let alias = wanted;
    for (let copy = 2; this.aliases.has(alias.toLowerCase()); copy++) alias = `${wanted}_${copy}`;
    this.aliases.add(alias.toLowerCase());
    return quoteName(alias);
  }

  private passed(plan: LogicalPlan): Selection[] {
    return outputColumns(plan).map((column) => [column, this.scalar(column)]);
  }

  private filtered({ from, where }: Block, conditions: readonly Scalar[]): Block {
    const printed = conditions.map((each) => (each.kind === 'or' ? `(${this.scalar(each)})` : this.scalar(each)));
    this.predicates.push(...printed);
    return { from, where: [...where, ...printed] };
  }

  /** A block over a subquery, which gives the columns in this order. */
  private derived(columns: readonly Column[], sql: string): Block {
    const alias = this.newAlias('sub');
    const names = columns.map((_, position) => `c${position + 1}`);
    columns.forEach(({ id }, position) => this.spellings.set(id, `${alias}.${names[position]}`));
    return { from: [`(${sql}) AS ${alias}${names.length > 0 ? `(${names.join(', ')})` : ''}`], where: [] };
  }

  /** The constant keeps a list of no columns valid. */
  private nested(selections: readonly Selection[], block: Block, ending = ''): Block {
    const list = selections.length > 0 ? selections.map(([, sql]) => sql) : ['1'];
    return this.derived(selections.map(([column]) => column), select(list, block) + ending);
  }

  private scan({ table, alias: wanted, columns }: Scan): Block {
    const alias = this.newAlias(wanted);
    for (const { column, position } of columns) this.spellings.set(column.id, `${alias}.${quoteName(table.columns[position].name)}`);
    const name = quoteName(table.name);
    return { from: [name === alias ? name : `${name} AS ${alias}`], where: [] };
  }

  private values({ columns, rows }: Values): Block {
    const typed = (sql: string, position: number): string => `CAST(${sql} AS ${typeName(columns[position].type)})`;
    const written = rows.length > 0 ? rows.map((row) => row.map((value) => this.scalar(value))) : [columns.map(() => 'NULL')];
    const { from } = this.derived(columns, `VALUES ${written.map((row) => `(${row.map(typed).join(', ') || '1'})`).join(', ')}`);
    return { from, where: rows.length > 0 ? [] : ['FALSE'] };
  }

  private join(join: Join): Block {
    const { type, conditions, mark } = join;
    if (type === 'left' || type === 'single' || type === 'full') return this.outerJoin(join);
    const [left, right] = [this.block(join.left), this.block(join.right)];
    if (type === 'inner') {
      return this.filtered({ from: [...left.from, ...right.from], where: [...left.where, ...right.where] }, conditions);
    }
    const matches = this.filtered(right, conditions);
    const test = mark?.test ? `TRUE IN (${select([this.scalar(mark.test)], matches)})` : `EXISTS (${select(['1'], matches)})`;
    if (mark) return this.nested([...this.passed(join.left), [mark.column, test]], left);
    return { from: left.from, where: [...left.where, type === 'anti' ? `NOT ${test}` : test] };
  }

  private outerJoin({ type, left, right, conditions }: Join): Block {
    const [first, second] = [left, right].map((side) => {
      const block = this.block(side);
      const isOneItem = block.from.length === 1 && block.where.length === 0;
      return (isOneItem ? block : this.nested(this.passed(side), block)).from[0];
    });
    const on = this.filtered({ from: [], where: [] }, conditions).where.join(' AND ') || 'TRUE';
    return { from: [`(${first} ${type === 'full' ? 'FULL' : 'LEFT'} JOIN ${second} ON ${on})`], where: [] };
  }

  private order(keys: readonly SortKey[]): string {
    const printKey = ({ column, descending, nullsFirst }: SortKey): string =>
      `${this.scalar(column)}${descending ? ' DESC' : ''} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return clause('ORDER BY', keys.map(printKey));
  }

  private call({ name, args, distinct, filter, orderBy = [] }: AggregateCall): string {
    const list = args.map((arg) => this.scalar(arg)).join(', ') || '*';
    const call = `${name}(${distinct ? 'DISTINCT ' : ''}${list}${this.order(orderBy)})`;
    return filter ? `${call} FILTER (WHERE ${this.scalar(filter)})` : call;
  }

  private aggregate({ input, keys, aggregates }: Aggregate): Block {
    const block = this.block(input);
    const grouped = keys.map((key): Selection => [key, this.scalar(key)]);
    const selections = [...grouped, ...aggregates.map((call): Selection => [call.column, this.call(call)])];
    if (selections.length === 0) return this.derived([], 'SELECT 1');
    return this.nested(selections, block, clause('GROUP BY', grouped.map(([, sql]) => sql)));
  }

  private limit({ input, orderBy, offset, count }: Limit): Block {
    const block = this.block(input);
    return this.nested(this.passed(input), block, `${this.order(orderBy)} LIMIT ${count ?? 'ALL'} OFFSET ${offset}`);
  }

  private unionAll({ arms, columns }: UnionAll): Block {
    const selects = arms.map((arm) => {
      const block = this.block(arm.plan);
      return select(columns.length > 0 ? arm.columns.map((column) => this.scalar(column)) : ['1'], block);
    });
    return this.derived(columns, selects.join(' UNION ALL '));
  }
}

export interface StepSql {
  /** A query with as many rows as the step. */
  readonly sql: string;
  readonly countSql: string;
  readonly predicates: readonly string[];
}

/** Gives undefined for a step over a window, a series, or a shared or recursive WITH query. */
export function stepSql(plan: LogicalPlan): StepSql | undefined {
  if (!isPrintable(plan)) return undefined;
  const printer = new Printer();
  const block = printer.block(plan);
  return { sql: select(['*'], block), countSql: select(['count(*)'], block), predicates: printer.predicates };
}
