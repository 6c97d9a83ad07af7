import type { Column, ColumnId, Scalar, SortKey } from '../../scalar/scalar.js';
import { conditionSql, sortKeySql, type Speller } from './scalars.js';
import { clause, refuseSql } from './words.js';

/** A column, and the SQL that gives it. */
export interface Selection {
  readonly column: Column;
  readonly sql: string;
}

/** The FROM and WHERE clauses of a SELECT that is still open to further joins and conditions. */
export interface Block {
  readonly from: readonly string[];
  readonly where: readonly string[];
  readonly columns: ReadonlyMap<ColumnId, Selection>;
  /** Its WHERE holds a join, which would move in the order if further joins were added. */
  readonly testsRows?: boolean;
}

export function blockOf(
  from: readonly string[],
  selections: readonly Selection[],
  where: readonly string[] = [],
): Block {
  return { from, where, columns: new Map(selections.map((selection) => [selection.column.id, selection])) };
}

export function selectionsOf(...blocks: Block[]): Selection[] {
  return blocks.flatMap((block) => [...block.columns.values()]);
}

export function spellerOf(...blocks: Block[]): Speller {
  return ({ id, name }) =>
    blocks.find((block) => block.columns.has(id))?.columns.get(id)?.sql ?? refuseSql(`the outer column ${name}`);
}

/** The block with further conditions, which may also read the columns of `others`. */
export function filtered(block: Block, conditions: readonly Scalar[], ...others: Block[]): Block {
  const spell = spellerOf(block, ...others);
  return { ...block, where: block.where.concat(conditions.map((condition) => conditionSql(condition, spell))) };
}

/** A key that the block does not have is one that a condition holds constant. */
export function orderByClause(keys: readonly SortKey[], block: Block): string {
  const present = keys.filter(({ column }) => block.columns.has(column.id));
  return clause(
    '\nORDER BY ',
    present.map((key) => sortKeySql(key, spellerOf(block))),
  );
}

/** The constant keeps a list of no columns valid in every engine. */
export function selectSql(list: readonly string[], { from, where }: Block): string {
  return `SELECT ${list.join(', ') || '1'}${clause('\nFROM ', from)}${clause('\nWHERE ', where, '\nAND ')}`;
}

export function parenthesized(sql: string): string {
  return `(\n${sql}\n)`;
}
