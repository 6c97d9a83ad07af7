import { nameKey } from '../../catalog/names.js';
import { constant } from '../../scalar/constant.js';
import type { DataType } from '../../types/data-type.js';
import type { Value } from '../../types/value.js';
import type { Binding } from '../scope.js';
import { type SharedResult, shareRelation } from './shared-results.js';

/** A read-only table whose rows the engine gives when a statement that names it is bound. They become constants. */
export interface ComputedView {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: DataType }[];
  rows(): readonly (readonly Value[])[];
}

/** A table or view of the catalog hides one of the same name. */
export function findComputedView(name: string, { catalog, computedViews }: Binding): ComputedView | undefined {
  return catalog.entry(name) ? undefined : computedViews().find((view) => nameKey(view.name) === nameKey(name));
}

/** A statement that names the view twice sees the same rows. */
export function computedResult(view: ComputedView, binding: Binding): SharedResult {
  let result = binding.views.get(view.name);
  if (!result) {
    const columns = view.columns.map(({ name, type }) => binding.ids.column(name, type));
    const rows = view.rows().map((row) => row.map((value, position) => constant(value, columns[position].type)));
    const outputs = columns.map((column) => ({ name: column.name, column }));
    result = shareRelation(
      { plan: { kind: 'values', columns, rows }, outputs, orderBy: [] },
      { name: view.name, names: columns.map(({ name }) => name) },
      binding,
    );
    binding.views.set(view.name, result);
  }
  return result;
}
