import {
  type Assignment,
  type Column,
  type Constant,
  type DataType,
  MAX_DECIMAL_PRECISION,
  MAX_PARTITIONS,
  type Plan,
  PlanisphereError,
  type PlanNode,
  ROW_ID,
  type Scalar,
  type SortKey,
} from '@planisphere/cascades';
import { z } from 'zod';

// The runtime writes operators and numbers into the code that it generates, and passes all free text as values. So a
// plan is harmless if each operator is a known one and each number is a number. Fields that the runtime never reads,
// such as hints, are not checked.

/** The parts that are still to be checked. A plan may nest more deeply than a recursive schema could follow. */
const pending: [z.ZodType, unknown][] = [];

function nested<Part>(schemaOf: () => z.ZodType<Part>): z.ZodType<Part> {
  return z.custom<Part>((part) => pending.push([schemaOf(), part]) > 0);
}

const scalar: z.ZodType<Scalar> = nested(() => SCALAR);
const column: z.ZodType<Column> = nested(() => COLUMN);
const type: z.ZodType<DataType> = nested(() => TYPE);
const node: z.ZodType<PlanNode> = nested(() => NODE);
const [scalars, columns] = [z.array(scalar), z.array(column)];
const count = z.int().nonnegative();
/** Estimates and limits may be infinite. */
const amount = z.custom<number>((value) => typeof value === 'number');

const TYPE: z.ZodType<DataType> = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('decimal'),
    precision: count.max(MAX_DECIMAL_PRECISION),
    scale: count.max(MAX_DECIMAL_PRECISION),
  }),
  z.object({ kind: z.literal('text'), length: count.optional() }),
  z.object({ kind: z.enum(['boolean', 'smallint', 'integer', 'bigint', 'real', 'double', 'bytea', 'unknown']) }),
  z.object({ kind: z.enum(['date', 'time', 'timestamp', 'timestamptz', 'interval']) }),
]);

const COLUMN = z.object({ kind: z.literal('column'), id: z.int(), name: z.string(), type });

const INTERVAL = z.object({ months: z.int(), days: z.int(), micros: z.int() });
const CONSTANT = z.object({
  kind: z.literal('constant'),
  literal: z.union([z.number(), z.string(), z.boolean(), z.null(), INTERVAL]),
  type,
}) satisfies z.ZodType<Constant>;

const INEQUALITIES = ['<', '<=', '>', '>='] as const;

const SCALAR: z.ZodType<Scalar> = z.discriminatedUnion('kind', [
  COLUMN,
  CONSTANT,
  z.object({ kind: z.literal('call'), name: z.string(), args: scalars, type }),
  z.object({ kind: z.enum(['cast', 'not', 'isNull']), operand: scalar, type }),
  z.object({
    kind: z.literal('comparison'),
    operator: z.enum(['=', '<>', 'is not distinct from', ...INEQUALITIES]),
    left: scalar,
    right: scalar,
    type,
  }),
  z.object({ kind: z.enum(['and', 'or', 'coalesce']), operands: scalars, type }),
  z.object({ kind: z.literal('in'), operand: scalar, values: z.array(CONSTANT), type }),
  z.object({
    kind: z.literal('case'),
    branches: z.array(z.object({ when: scalar, then: scalar })),
    otherwise: scalar,
    type,
  }),
]);

const order: z.ZodType<SortKey[]> = z.array(z.object({ column, descending: z.boolean(), nullsFirst: z.boolean() }));
const assignments: z.ZodType<Assignment[]> = z.array(z.object({ column, value: scalar }));
const SOURCE_COLUMN = z.object({ column, position: z.int().min(ROW_ID) });
const FUNCTION = z.object({ column, name: z.string(), args: scalars, filter: scalar.optional() });

const FRAME_BOUND = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['unbounded', 'current']) }),
  z.object({ kind: z.literal('offset'), value: scalar }),
]);
const FRAME = z.object({
  unit: z.enum(['rows', 'range', 'groups']),
  start: FRAME_BOUND,
  end: FRAME_BOUND,
  exclude: z.enum(['current row', 'group', 'ties']).optional(),
});

const USER_PARTITION = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['below', 'between', 'default']),
    name: z.string(),
    from: CONSTANT.optional(),
    to: CONSTANT.optional(),
  }),
  z.object({ kind: z.literal('list'), name: z.string(), values: z.array(CONSTANT) }),
]);
const PARTITIONING = z.object({
  method: z.enum(['range', 'list']),
  column: count,
  partitions: z.array(USER_PARTITION),
});

const BASE = z.object({
  children: z.array(node),
  columns,
  aliases: z.array(z.string()),
  estimatedRows: amount,
  cost: amount,
  distribution: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('hashed'), columns }),
    z.object({ kind: z.enum(['single', 'replicated', 'arbitrary']) }),
  ]),
  order: order.optional(),
});

const JOIN = BASE.extend({
  type: z.enum(['inner', 'left', 'right', 'full', 'single', 'mark', 'semi', 'anti', 'rightSemi', 'rightAnti']),
  conditions: scalars,
  mark: z.object({ column, test: scalar.optional() }).optional(),
});
const UNION = BASE.extend({ defines: columns, arms: z.array(columns) });

const NODE: z.ZodType<PlanNode> = z.discriminatedUnion('operator', [
  BASE.extend({
    operator: z.literal('Scan'),
    table: z.string(),
    alias: z.string(),
    reads: z.array(SOURCE_COLUMN.extend({ name: z.string() })),
    conditions: scalars,
    sortedOn: z.array(count).optional(),
    partitioning: PARTITIONING.optional(),
  }),
  BASE.extend({ operator: z.literal('Values'), defines: columns, rows: z.array(scalars) }),
  BASE.extend({ operator: z.literal('Series'), count: scalar, index: column }),
  BASE.extend({ operator: z.literal('Filter'), conditions: scalars }),
  BASE.extend({ operator: z.literal('Project'), assignments }),
  JOIN.extend({
    operator: z.enum(['HashJoin', 'MergeJoin']),
    keys: z.array(z.object({ left: scalar, right: scalar, nulls: z.enum(['reject', 'equal', 'unknown']) })),
  }),
  JOIN.extend({
    operator: z.literal('RangeJoin'),
    key: scalar,
    bounds: z.array(z.object({ operator: z.enum(INEQUALITIES), value: scalar })),
  }),
  JOIN.extend({ operator: z.literal('NestedLoopJoin') }),
  BASE.extend({
    operator: z.enum(['HashAggregate', 'StreamAggregate']),
    keys: columns,
    aggregates: z.array(FUNCTION.extend({ distinct: z.boolean(), orderBy: order.optional() })),
  }),
  BASE.extend({
    operator: z.enum(['Window', 'HashWindow']),
    partitionBy: columns,
    orderBy: order,
    functions: z.array(FUNCTION.extend({ frame: FRAME })),
  }),
  BASE.extend({ operator: z.enum(['Sort', 'Gather']), orderBy: order }),
  BASE.extend({ operator: z.literal('TopN'), orderBy: order, offset: amount, count: amount }),
  BASE.extend({ operator: z.literal('Limit'), offset: amount, count: amount.nullable() }),
  UNION.extend({ operator: z.literal('UnionAll') }),
  UNION.extend({
    operator: z.literal('RecursiveUnion'),
    id: z.int(),
    distinct: z.boolean(),
    enoughRows: amount.optional(),
  }),
  BASE.extend({ operator: z.literal('Share'), id: z.int(), name: z.string(), shared: columns }),
  BASE.extend({ operator: z.literal('SharedScan'), id: z.int(), alias: z.string(), reads: z.array(SOURCE_COLUMN) }),
  BASE.extend({ operator: z.literal('Hash'), keys: columns }),
  BASE.extend({ operator: z.literal('Broadcast') }),
]);

const PLAN = z.object({
  root: node,
  outputs: z.array(z.object({ name: z.string(), column })),
  partitions: z.int().min(1).max(MAX_PARTITIONS),
});

/** Gives the value if it fits the schema. The error says where it does not, and repeats nothing of it. */
export function checkShape<Shape>(schema: z.ZodType<Shape>, value: unknown, what: string): Shape {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new PlanisphereError('INVALID_ARGUMENT', `${what} is not valid at "${path.join('.')}": ${message}`);
}

export function validatePlan(plan: unknown): asserts plan is Plan {
  const checked = new Map<unknown, z.ZodType>();
  pending.push([PLAN, plan]);
  try {
    for (const [schema, part] of pending) {
      if (checked.get(part) !== schema) checkShape(schema, part, 'a part of the plan');
      checked.set(part, schema);
    }
  } finally {
    pending.length = 0;
  }
}
