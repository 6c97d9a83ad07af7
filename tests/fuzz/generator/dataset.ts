import type { Dice } from './dice.js';
import { type Fragment, list, optional, sql } from './fragment.js';
import { COLUMN_TYPES, type ColumnType, type Family, KEY_TYPE, ORDINARY_VALUES } from './values.js';

/** A table or common table, as queries see it. */
export interface Relation {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly family: Family }[];
  readonly isLarge: boolean;
}

export interface Dataset {
  readonly tables: readonly Relation[];
  /** Whether it holds values at which arithmetic overflows. */
  readonly isExtreme: boolean;
  /** The statements that create and fill the tables. */
  readonly script: Fragment;
}

interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly constraint: string;
  readonly valueAt: (row: number) => string;
}

/** More rows than one vector holds. */
const LARGE_ROWS = 5_000;

export function dataset(dice: Dice): Dataset {
  const isExtreme = dice.chance(0.3);
  const hasLargeTable = dice.chance(0.06);
  const parentKeys: string[] = [];
  const statements: Fragment[] = [];
  const tables = dice.several(3, 4, (index): Relation => {
    const name = `t${index}`;
    const isLarge = hasLargeTable && index === 1;
    const rowCount = isLarge
      ? LARGE_ROWS
      : dice.pick([index < 2 ? 4 : 0, 1, 3, 5, 6, 8, 8, 12, 12, hasLargeTable ? 7 : 20]);
    const isParent = index === 0;
    const columns = [
      keyColumn(dice, rowCount, isParent),
      ...(!isParent && dice.chance(0.5) ? [foreignKeyColumn(dice, parentKeys)] : []),
      ...dice.several(2, 5, (position) => valueColumn(dice, 'abcde'[position], isExtreme, isLarge)),
    ];
    const rows = Array.from({ length: rowCount }, (_, row) => columns.map((column) => column.valueAt(row)));
    if (isParent) parentKeys.push(...rows.map(([key]) => key));
    statements.push(createTable(dice, name, columns), ...inserts(dice, name, rows));
    if (!isParent) statements.push(changes(dice, name, columns));
    return { name, isLarge, columns: columns.map((column) => ({ name: column.name, family: column.type.family })) };
  });
  return { tables, isExtreme, script: list(statements, '') };
}

function keyColumn(dice: Dice, rowCount: number, isParent: boolean): Column {
  const constraint = isParent ? 'PRIMARY KEY' : dice.pick(['PRIMARY KEY', 'UNIQUE', '']);
  const step = dice.pick([1, 1, 1, 2, 1000]);
  const ascending = Array.from({ length: rowCount }, (_, row) => String(row * step));
  const keys = dice.chance(0.5) ? ascending : dice.shuffled(ascending);
  const valueAt = (row: number): string => (constraint === 'UNIQUE' && dice.chance(0.25) ? 'NULL' : keys[row]);
  return { name: 'id', type: KEY_TYPE, constraint, valueAt };
}

function foreignKeyColumn(dice: Dice, parentKeys: readonly string[]): Column {
  const notNull = dice.chance(0.5);
  const valueAt = (): string => (!notNull && dice.chance(0.2) ? 'NULL' : dice.pick(parentKeys));
  return { name: 'parent', type: KEY_TYPE, constraint: `${notNull ? 'NOT NULL ' : ''}REFERENCES t0 (id)`, valueAt };
}

function valueColumn(dice: Dice, name: string, isExtreme: boolean, isLarge: boolean): Column {
  const type = dice.pick(COLUMN_TYPES);
  const nullShare = dice.pick([0, 0, 0.1, 0.2, 0.2, 0.3, 0.8]);
  const isVaried = isLarge && dice.chance(0.5);
  const valueAt = (): string => {
    if (dice.chance(nullShare)) return 'NULL';
    if (isExtreme && dice.chance(0.25)) return dice.pick(type.extremes);
    if (isVaried && type.family === 'text') return `'a${dice.between(0, LARGE_ROWS)}'`;
    if (isVaried && type.family === 'decimal') return `${dice.between(0, LARGE_ROWS)}.25`;
    return dice.pick(ORDINARY_VALUES[type.family]);
  };
  return { name, type, constraint: nullShare === 0 && dice.chance(0.7) ? 'NOT NULL' : '', valueAt };
}

function createTable(dice: Dice, name: string, columns: readonly Column[]): Fragment {
  const definitions = columns.map(
    (column) => sql`${column.name} ${column.type.name}${column.constraint && optional(` ${column.constraint}`)}`,
  );
  const distribution = dice.maybe(
    0.6,
    () => ` DISTRIBUTED ${dice.pick(['REPLICATED', 'BY (id)', `BY (${dice.pick(columns).name})`])}`,
  );
  return sql`CREATE TABLE ${name} (${list(definitions, ', ', Infinity)})${distribution};\n`;
}

function inserts(dice: Dice, table: string, rows: readonly string[][]): Fragment[] {
  const split = dice.chance(0.5) ? dice.between(0, rows.length) : 0;
  const batches = [rows.slice(0, split), rows.slice(split)].filter((batch) => batch.length > 0);
  return batches.map((batch) => sql`INSERT INTO ${table} VALUES ${list(batch.map((row) => `(${row.join(', ')})`))};\n`);
}

function changes(dice: Dice, table: string, columns: readonly Column[]): Fragment {
  const last = columns[columns.length - 1];
  const update = dice.maybe(0.15, () => `UPDATE ${table} SET ${last.name} = ${last.valueAt(0)} WHERE id % 3 = 0;\n`);
  return sql`${update}${dice.maybe(0.2, () => `DELETE FROM ${table} WHERE id % 4 = 2;\n`)}`;
}
