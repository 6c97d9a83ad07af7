import { PlanisphereError } from '../../errors.js';
import type { DataType } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';

/** The words that PostgreSQL takes as the name of a table or column only in quotes. */
const RESERVED = new Set(
  `all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation column
  concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze from
  full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit localtime
  localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references returning
  right select session_user similar some symmetric system_user table tablesample then to trailing true union unique user
  using variadic verbose when where window with`.split(/\s+/),
);

/** PostgreSQL cuts names at 63 bytes. This many characters fit, with a suffix. */
const SHORT_NAME = /^(?:[ -~]{1,56}|[^]{1,18})$/;

/** A name that PostgreSQL reads with exactly this spelling. */
export function quoteName(name: string): string {
  return /^[a-z_][a-z\d_]*$/.test(name) && !RESERVED.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

export function quoteQualifiedName(name: string): string {
  return name.split('.').map(quoteName).join('.');
}

/** A literal that means the same whatever `standard_conforming_strings` is. */
export function quoteText(text: string): string {
  if (text.includes('\0')) refuseSql('text with a NUL character');
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

export function castSql(sql: string, type: DataType): string {
  return `CAST(${sql} AS ${typeSql(type)})`;
}

function typeSql(type: DataType): string {
  if (type.kind === 'double') return 'DOUBLE PRECISION';
  return type.kind === 'opaque' ? quoteQualifiedName(type.name) : typeName(type);
}

/** Nothing when there are no parts. */
export function clause(keyword: string, parts: readonly string[], separator = ', '): string {
  return parts.length === 0 ? '' : `${keyword}${parts.join(separator)}`;
}

export function refuseSql(what: string): never {
  throw new PlanisphereError('UNSUPPORTED', `${what} cannot be written in PostgreSQL's SQL`);
}

/** Hands out quoted names that differ in more than their case. */
export class UniqueNames {
  private readonly copies = new Map<string, number>();

  next(wanted: string): string {
    const stem = SHORT_NAME.test(wanted) ? wanted : 'item';
    let copy = this.copies.get(stem.toLowerCase()) ?? 0;
    let name = stem;
    while (this.copies.has(name.toLowerCase())) name = `${stem}_${++copy}`;
    this.copies.set(stem.toLowerCase(), copy).set(name.toLowerCase(), name === stem ? 1 : 0);
    return quoteName(name);
  }
}
