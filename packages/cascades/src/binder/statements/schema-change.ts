import type { Catalog } from '../../catalog/catalog.js';
import type { SchemaChange } from '../bound-statement.js';

export function schemaChange(
  catalog: Catalog,
  tables: Partial<Pick<SchemaChange, 'dropped' | 'created' | 'altered'>> = {},
): SchemaChange {
  return { kind: 'schemaChange', catalog, dropped: [], created: [], altered: [], ...tables };
}
