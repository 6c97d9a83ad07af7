import type { QualifiedName } from '@planisphere/sql-parser';
import type { Lifetime } from '../../catalog/table.js';
import { fail } from '../failures.js';
import { catalogName } from '../names/catalog-names.js';
import type { BindOptions } from '../scope.js';

/** Of a new table or view. A temporary one would take a lasting one with it, so it cannot replace that. */
export function bindLifetime(
  name: QualifiedName,
  { temporary }: { readonly temporary: boolean },
  { catalog, session }: Pick<BindOptions, 'catalog' | 'session'>,
): Lifetime {
  if (!temporary || session === undefined) return {};
  const entry = catalog.entry(catalogName(name));
  if (entry && entry.kind !== 'index' && entry.definition.session === undefined)
    fail('ALREADY_EXISTS', `a temporary ${entry.kind} cannot replace the permanent "${entry.definition.name}"`, name);
  return { session };
}
