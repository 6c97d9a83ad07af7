import { ROW_ID, type Scan } from '../algebra/logical-plan.js';
import type { Catalog } from '../catalog/catalog.js';
import { checkObject, readList } from '../catalog/check-json.js';
import { nameKey } from '../catalog/names.js';
import type { TableDefinition } from '../catalog/table.js';
import { PlanisphereError, suggest } from '../errors.js';
import type { TableColumn } from '../plan/physical-plan.js';
import type { Column, Scalar } from '../scalar/scalar.js';

/** A way to find a table's rows by the values of some columns. */
export interface IndexAccess {
  readonly name: string;
  readonly columns: readonly string[];
  /** An ordered index answers leading columns and ranges, and gives rows ascending. Another needs all its columns. */
  readonly ordered?: boolean;
}

/** How an engine can read one table. By default it scans the table, and tests any condition as it does. */
export interface TableAccess {
  readonly indexes?: readonly IndexAccess[];
  /** Whether the source can test a condition itself. The others go into a Filter above it. */
  readonly accepts?: (condition: Scalar) => boolean;
  /** Columns whose values every read must give. They act as an index named `key`. */
  readonly requiredKey?: readonly string[];
  /** The cost of each scan or lookup, whatever it returns, in the cost model's units. */
  readonly callCost?: number;
}

export interface Index {
  readonly name: string;
  readonly positions: readonly number[];
  readonly ordered: boolean;
}

/** A table's access, checked against its definition. */
export interface Access {
  readonly indexes: readonly Index[];
  readonly accepts: (condition: Scalar) => boolean;
  readonly requiredKey: readonly number[];
  readonly callCost: number;
}

export const PLAIN_ACCESS: Access = { indexes: [], accepts: () => true, requiredKey: [], callCost: 0 };

/** Keyed by each table's declared name. */
export function resolveAccess(given: Readonly<Record<string, TableAccess>>, catalog: Catalog): Map<string, Access> {
  return new Map(
    Object.entries(given).map(([name, access]) => {
      const table = catalog.table(name);
      if (table) return [table.name, resolve(access, table)];
      const suggestion = suggest(
        name,
        catalog.tables().map((known) => known.name),
      );
      throw new PlanisphereError('UNKNOWN_TABLE', `the option access names the unknown table "${name}"`, {
        suggestion,
      });
    }),
  );
}

function resolve(access: TableAccess, table: TableDefinition): Access {
  checkObject(access, `access.${table.name}`, ['indexes', 'accepts', 'requiredKey', 'callCost']);
  const { accepts = PLAIN_ACCESS.accepts, callCost = 0 } = access;
  const refuse = (problem: string): never => {
    throw new PlanisphereError('INVALID_ARGUMENT', `the access to ${table.name} ${problem}`);
  };
  const positionsOf = (names: readonly string[], field: string): number[] =>
    (Array.isArray(names) && names.length > 0 ? names : refuse(`needs a list of columns in ${field}`)).map((name) => {
      const position = table.columns.findIndex((column) => nameKey(column.name) === nameKey(String(name)));
      return position >= 0 ? position : refuse(`names the unknown column "${name}" in ${field}`);
    });
  if (!(Number.isFinite(callCost) && callCost >= 0)) refuse(`needs a callCost that is not negative, not ${callCost}`);
  if (typeof accepts !== 'function') refuse('needs a function as accepts');
  const indexes = readList(access.indexes ?? [], `access.${table.name}.indexes`, (index, path) => {
    checkObject(index, path, ['name', 'columns', 'ordered']);
    const { name, columns, ordered = false } = index;
    return { name, positions: positionsOf(columns, `the index ${name}`), ordered };
  });
  const requiredKey = access.requiredKey ? positionsOf(access.requiredKey, 'requiredKey') : [];
  if (requiredKey.length > 0) indexes.push({ name: 'key', positions: requiredKey, ordered: false });
  return { indexes, accepts, requiredKey, callCost };
}

export function tableColumns({ table, columns }: Scan): TableColumn[] {
  return columns.map(({ column, position }) => ({
    column,
    position,
    name: position === ROW_ID ? column.name : table.columns[position].name,
  }));
}

export function columnAt(scan: Scan, position: number): Column | undefined {
  return scan.columns.find((source) => source.position === position)?.column;
}

/** Whether the condition gives the column one constant, or a list of them. */
export function fixesColumn(condition: Scalar, column: Column | undefined): boolean {
  if (condition.kind === 'in') return condition.operand.kind === 'column' && condition.operand.id === column?.id;
  return boundOn(condition, column) === '=';
}

/** The operator with which the condition compares the column with a constant. */
export function boundOn(condition: Scalar, column: Column | undefined): string | undefined {
  if (condition.kind !== 'comparison' || condition.right.kind !== 'constant') return undefined;
  return condition.left.kind === 'column' && condition.left.id === column?.id ? condition.operator : undefined;
}

/** The conditions that the source is given. A value for a required key always is. */
export function acceptedConditions(access: Access, scan: Scan, conditions: readonly Scalar[]): readonly Scalar[] {
  if (access === PLAIN_ACCESS) return conditions;
  const key = access.requiredKey.map((position) => columnAt(scan, position));
  return conditions.filter(
    (condition) => key.some((column) => fixesColumn(condition, column)) || access.accepts(condition),
  );
}
