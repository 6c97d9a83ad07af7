import { type FileReference, parse, type Query, type TableReference } from '@planisphere/sql-parser';
import { nameKey } from '../catalog/names.js';
import { fail, located } from './failures.js';
import { catalogName } from './names/catalog-names.js';

function isKind(node: object, kind: string): boolean {
  return 'kind' in node && node.kind === kind;
}

const isQuery = (node: object): node is Query => isKind(node, 'query');
export const isFile = (node: object): node is FileReference => isKind(node, 'file');
export const isTable = (node: object): node is TableReference => isKind(node, 'table');

/** Walks any part of the tree. `common` holds the keys of the common tables that are visible there. */
function collect(node: unknown, common: ReadonlySet<string>, found: Map<string, string>): void {
  if (typeof node !== 'object' || node === null) return;
  if (isTable(node)) {
    const name = catalogName(node.table);
    const isCommon = node.table.qualifiers.length === 0 && common.has(nameKey(name));
    if (!isCommon && !found.has(nameKey(name))) found.set(nameKey(name), name);
  } else if (isQuery(node) && node.with) {
    const { tables, recursive } = node.with;
    const visible = new Set(common);
    if (recursive) for (const { name } of tables) visible.add(nameKey(name.text));
    for (const { name, query } of tables) {
      collect(query, visible, found);
      visible.add(nameKey(name.text));
    }
    collect({ ...node, with: undefined }, visible, found);
  } else for (const part of Object.values(node)) collect(part, common, found);
}

/** The tables and views that a query names, each once and as a catalog will be asked for it. It needs no catalog. */
export function referencedTables(sql: string): string[] {
  return located(sql, () => {
    const syntax = parse(sql);
    if (syntax.kind !== 'query') fail('INVALID_QUERY', 'expected a query', syntax);
    const found = new Map<string, string>();
    collect(syntax, new Set(), found);
    return [...found.values()];
  });
}
