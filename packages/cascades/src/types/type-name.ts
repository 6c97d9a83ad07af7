import type { DataType } from './data-type.js';

/** The type's SQL name, such as `INTEGER`, `DECIMAL(15,2)` or `VARCHAR(25)`. */
export function typeName(type: DataType): string {
  if (type.kind === 'decimal') return `DECIMAL(${type.precision},${type.scale})`;
  if (type.kind === 'text' && type.length !== undefined) return `VARCHAR(${type.length})`;
  return (type.kind === 'opaque' ? type.name : type.kind).toUpperCase();
}
