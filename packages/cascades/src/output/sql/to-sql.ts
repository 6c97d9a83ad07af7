import type { Arm, LogicalPlan, OutputColumn } from '../../algebra/logical-plan.js';
import { inputsOf } from '../../algebra/plan-structure.js';
import { PlanisphereError } from '../../errors.js';
import type { PlanNode } from '../../plan/physical-plan.js';
import { planNodes, rootOf } from '../../plan/plan-nodes.js';
import type { Plan } from '../../plan/plan.js';
import type { Column, SortKey } from '../../scalar/scalar.js';
import { orderByClause, selectSql, spellerOf } from './block.js';
import { logicalForm } from './logical-form.js';
import { type JoinStyle, QueryWriter } from './query-writer.js';
import { quoteName } from './words.js';

/** Gives what a shared scan reads, or undefined if that changes with each round of a recursion. */
type SharedDefinitions = (id: number) => Arm | undefined;

/** Parentheses that end or start a line, and what they must be told from. */
const LAYOUT = /'[^']*'|"[^"]*"|\(\n|\n\)|\n/g;
const MAX_INDENTATION = 20;

/**
 * A plan as a PostgreSQL query, with explicit joins in the plan's order. Given one of its nodes, it is the query for that
 * node's `columns`, in the order that its parent relies on.
 */
export function toSql(plan: Plan, node?: PlanNode): string {
  const nodes = planNodes(rootOf(plan));
  if (node && !nodes.includes(node)) throw new PlanisphereError('INVALID_ARGUMENT', 'the node is not part of the plan');
  const definitions: SharedDefinitions = (id) => {
    const share = nodes.find((other) => other.operator === 'Share' && other.id === id);
    return share?.operator === 'Share' ? { plan: logicalForm(share.children[0]), columns: share.shared } : undefined;
  };
  const top = node ?? plan.root;
  return querySql(
    withShares(logicalForm(top), definitions),
    'explicit',
    node ? outputsOf(node.columns) : plan.outputs,
    top.order,
  );
}

/** A query for some columns of a step, or else for all. Its inner joins are in no order. Some steps have none. */
export function stepSql(
  plan: LogicalPlan,
  definitions: SharedDefinitions,
  columns?: readonly Column[],
): string | undefined {
  try {
    return querySql(withShares(plan, definitions), 'listed', columns && outputsOf(columns));
  } catch (error) {
    if (error instanceof PlanisphereError && error.code === 'UNSUPPORTED') return undefined;
    throw error;
  }
}

function outputsOf(columns: readonly Column[]): OutputColumn[] {
  return columns.map((column) => ({ name: column.name, column }));
}

function querySql(
  plan: LogicalPlan,
  style: JoinStyle,
  outputs?: readonly OutputColumn[],
  order: readonly SortKey[] = [],
): string {
  const block = new QueryWriter(plan, style).block(plan);
  const list = outputs?.map(({ name, column }) => {
    const [sql, quoted] = [spellerOf(block)(column), quoteName(name)];
    return sql.endsWith(`.${quoted}`) && column.name === name ? sql : `${sql} AS ${quoted}`;
  });
  const sql = selectSql(list ?? (block.from.length > 0 ? ['*'] : []), block) + orderByClause(order, block);
  return style === 'explicit' ? indented(sql) : onOneLine(sql);
}

/** The plan inside the shares that it reads and does not itself define. */
function withShares(plan: LogicalPlan, definitions: SharedDefinitions): LogicalPlan {
  const needed = new Map<number, Arm>();
  const defined = new Set<number>();
  const visit = (part: LogicalPlan): void => {
    if (part.kind === 'share') defined.add(part.id);
    inputsOf(part).forEach(visit);
    const definition = part.kind === 'sharedScan' && !defined.has(part.id) && definitions(part.id);
    if (!definition) return;
    defined.add(part.id);
    visit(definition.plan);
    needed.set(part.id, definition);
  };
  visit(plan);
  return [...needed].reduceRight(
    (body, [id, definition]) => ({ kind: 'share', id, name: 'shared', definition, body }),
    plan,
  );
}

/** Line breaks within names and literals are left as they are. */
function indented(sql: string): string {
  let depth = 0;
  return sql.replace(LAYOUT, (token) => {
    if (token[0] === "'" || token[0] === '"') return token;
    depth += Number(token === '(\n') - Number(token === '\n)');
    return token.replace('\n', `\n${'  '.repeat(Math.min(depth, MAX_INDENTATION))}`);
  });
}

function onOneLine(sql: string): string {
  return sql.replace(LAYOUT, (token) => (token === '\n' ? ' ' : token.trim()));
}
