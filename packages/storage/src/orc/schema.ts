import {
  BIGINT,
  BOOLEAN,
  BYTEA,
  type DataType,
  DATE,
  decimal,
  DOUBLE,
  INTEGER,
  MAX_DECIMAL_PRECISION,
  PlanisphereError,
  REAL,
  SMALLINT,
  TEXT,
  TIMESTAMP,
  TIMESTAMPTZ,
} from '@planisphere/cascades';
import { TYPE, TYPE_KINDS } from './field-numbers.js';
import type { Message } from './message.js';

const MAX_DEPTH = 100;
/** Hive 0.11 and 0.12 gave decimals no precision. This is the type that later versions of Hive read them as. */
const UNBOUNDED_DECIMAL = decimal(MAX_DECIMAL_PRECISION, 18);

type Kind = (typeof TYPE_KINDS)[number];

const SQL_TYPES: Partial<Record<Kind, DataType>> = {
  boolean: BOOLEAN,
  byte: SMALLINT,
  short: SMALLINT,
  int: INTEGER,
  long: BIGINT,
  float: REAL,
  double: DOUBLE,
  binary: BYTEA,
  timestamp: TIMESTAMP,
  instant: TIMESTAMPTZ,
  date: DATE,
};

/** A node of a file's tree of types. Nodes are numbered parents first, so a subtree is the ids from `id` to `lastId`. */
export interface OrcColumn {
  readonly id: number;
  readonly lastId: number;
  readonly name: string;
  readonly kind: Kind;
  readonly type: DataType;
  readonly children: readonly OrcColumn[];
}

function decimalOf(node: Message): DataType {
  const [precision, scale] = [node.number(TYPE.precision), node.number(TYPE.scale) ?? 0];
  if (!precision) return UNBOUNDED_DECIMAL;
  if (precision > MAX_DECIMAL_PRECISION || scale > precision)
    throw new Error(`it has a DECIMAL(${precision}, ${scale})`);
  return decimal(precision, scale);
}

function columnAt(nodes: readonly Message[], id: number, name: string, depth: number): OrcColumn {
  if (id >= nodes.length) throw new Error(`type ${id} is missing`);
  if (depth > MAX_DEPTH) throw new PlanisphereError('LIMIT_EXCEEDED', `its types nest more than ${MAX_DEPTH} deep`);
  const node = nodes[id];
  const kind = TYPE_KINDS.at(node.number(TYPE.kind) ?? 0);
  if (!kind) throw new PlanisphereError('UNSUPPORTED', `the type of column "${name}" is not supported`);
  const [childIds, names] = [node.numbers(TYPE.subtypes), node.strings(TYPE.fieldNames)];
  const childCounts: Partial<Record<Kind, number>> = { list: 1, map: 2, struct: names.length, union: childIds.length };
  if (childIds.length !== (childCounts[kind] ?? 0)) throw new Error(`type ${id} has ${childIds.length} parts`);
  let lastId = id;
  const children = childIds.map((childId, position) => {
    if (childId !== lastId + 1) throw new Error(`the parts of type ${id} are out of order`);
    const child = columnAt(nodes, childId, names[position] ?? name, depth + 1);
    lastId = child.lastId;
    return child;
  });
  return { id, lastId, name, kind, children, type: kind === 'decimal' ? decimalOf(node) : (SQL_TYPES[kind] ?? TEXT) };
}

export function rootColumn(nodes: readonly Message[]): OrcColumn {
  return columnAt(nodes, 0, 'value', 0);
}

/** The columns of the table: a struct's fields, or else the root itself. */
export function topColumns(root: OrcColumn): readonly OrcColumn[] {
  return root.kind === 'struct' ? root.children : [root];
}
