import type { Expression } from '@planisphere/sql-parser';
import { IdSource } from '../../algebra/id-source.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { ColumnDefinition, TableDefinition } from '../../catalog/table.js';
import type { Scalar } from '../../scalar/scalar.js';
import { storedAs } from '../expressions/casts.js';
import { bindCondition, bindExpression } from '../expressions/expression.js';
import { OperandPlacer } from '../expressions/shared-operands.js';
import { namespaceOf, tableHeading } from '../names/namespace.js';
import { Binding, openScope, type Scope, topLevel } from '../scope.js';

/** Binds an expression that is kept in the catalog. The ids of the table's columns are their positions. */
function bindStored(
  clause: string,
  table: TableDefinition | undefined,
  catalog: Catalog,
  bind: (scope: Scope) => Scalar,
): Scalar {
  const ids = new IdSource();
  const binding = new Binding({ catalog, ids }, undefined);
  const columns = table?.columns.map(({ name, type }) => ids.column(name, type)) ?? [];
  const namespace =
    table && namespaceOf({ name: table.name, heading: tableHeading(table), column: (position) => columns[position] });
  const scalar = bind(openScope(topLevel(binding), { name: clause, stored: true }, namespace));
  return new OperandPlacer(binding).place(scalar, false);
}

/** A value for a column, which reads no row. */
export function bindColumnValue(node: Expression, clause: string, column: ColumnDefinition, catalog: Catalog): Scalar {
  return bindStored(clause, undefined, catalog, (scope) => storedAs(bindExpression(node, scope), column, node));
}

export function bindRowCondition(node: Expression, clause: string, table: TableDefinition, catalog: Catalog): Scalar {
  return bindStored(clause, table, catalog, (scope) => bindCondition(node, scope));
}

export function bindRowValue(node: Expression, clause: string, table: TableDefinition, catalog: Catalog): Scalar {
  return bindStored(clause, table, catalog, (scope) => bindExpression(node, scope));
}
