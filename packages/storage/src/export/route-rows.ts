import { PlanisphereError, type Value } from '@planisphere/cascades';
import { partitionsOfRows, type RowBatch, takeRows, valueReader } from '@planisphere/runtime';
import { HIVE_NULL } from '../external/partition-folders.js';
import type { ExportPlan } from './export-options.js';
import { plainSpeller } from './spell-lines.js';

const MAX_FILES = 10_000;

const USUAL_ESCAPES = /[^\w.-]|\.$/gu;
/** Readers pass over a folder whose name starts with a dot or an underscore. */
const KEY_ESCAPES = /[^\w.-]|^[._]/gu;
const ALL_CHARACTERS = /./gsu;

function percentEncoded(text: string, escapes: RegExp): string {
  return text.replace(escapes, (character) =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

/** Gives the `key=value/` folder of each value. No value can add a level, or meet another where case is ignored. */
function folderNamer({ name, type }: ExportPlan['columns'][number]): (value: Value) => string {
  const [key, spell] = [percentEncoded(name, KEY_ESCAPES), plainSpeller(type)];
  const textsByFoldedName = new Map([[HIVE_NULL.toLowerCase(), HIVE_NULL]]);
  return (value) => {
    if (value === null) return `${key}=${HIVE_NULL}/`;
    const text = spell(value);
    if (text === HIVE_NULL) {
      throw new PlanisphereError('INVALID_VALUE', `"${name}" holds ${HIVE_NULL}, which in a folder's name means NULL`);
    }
    const usual = percentEncoded(text, USUAL_ESCAPES);
    const holder = textsByFoldedName.get(usual.toLowerCase()) ?? text;
    textsByFoldedName.set(usual.toLowerCase(), holder);
    return `${key}=${holder === text ? usual : percentEncoded(text, ALL_CHARACTERS)}/`;
  };
}

interface Group {
  readonly folder: string;
  readonly bucket: number;
}

/** Splits each group by a value, renumbers `groupOfRow`, and gives the new groups. */
function refine(
  groups: readonly Group[],
  groupOfRow: Int32Array,
  read: (row: number) => Value,
  subgroup: (group: Group, value: Value) => Group,
): Group[] {
  const refined: Group[] = [];
  const numbers = groups.map(() => new Map<Value, number>());
  for (let row = 0; row < groupOfRow.length; row++) {
    const [parent, value] = [groupOfRow[row], read(row)];
    let number = numbers[parent].get(value);
    if (number === undefined) numbers[parent].set(value, (number = refined.push(subgroup(groups[parent], value)) - 1));
    groupOfRow[row] = number;
  }
  return refined;
}

function rowsOfGroups(groupOfRow: Int32Array, groupCount: number): Int32Array[] {
  const counts = new Int32Array(groupCount);
  for (const group of groupOfRow) counts[group]++;
  const rows = Array.from(counts, (count) => new Int32Array(count));
  for (let row = groupOfRow.length - 1; row >= 0; row--) rows[groupOfRow[row]][--counts[groupOfRow[row]]] = row;
  return rows;
}

/** Gives a function that deals a batch's rows to their files, without the columns that the folders stand for. */
export function rowRouter(
  { columns, partitionBy, buckets }: ExportPlan,
  fileName: (folder: string, bucket: number) => string,
): (batch: RowBatch) => [string, RowBatch][] {
  const namers = partitionBy.map((position) => folderNamer(columns[position]));
  const names = new Set<string>();
  return (batch) => {
    const { rowCount } = batch;
    const groupOfRow = new Int32Array(rowCount);
    let groups: Group[] = [{ folder: '', bucket: 0 }];
    partitionBy.forEach((position, level) => {
      const read = valueReader(batch.columns[position], columns[position].type, rowCount);
      groups = refine(groups, groupOfRow, read, ({ folder }, value) => ({
        folder: folder + namers[level](value),
        bucket: 0,
      }));
    });
    if (buckets) {
      const keys = { rowCount, columns: buckets.by.map((position) => batch.columns[position]) };
      const hashed = partitionsOfRows(
        keys,
        buckets.by.map((position) => columns[position].type),
        buckets.count,
      );
      groups = refine(
        groups,
        groupOfRow,
        (row) => hashed[row],
        ({ folder }, bucket) => ({ folder, bucket: Number(bucket) }),
      );
    }
    const files = groups.map(({ folder, bucket }) => fileName(folder, bucket));
    for (const name of files) names.add(name);
    if (names.size > MAX_FILES) {
      throw new PlanisphereError(
        'LIMIT_EXCEEDED',
        `COPY would write more than ${MAX_FILES} files; partition by columns with fewer values`,
      );
    }
    const kept = { rowCount, columns: batch.columns.filter((_, position) => !partitionBy.includes(position)) };
    if (files.length === 1) return [[files[0], kept]];
    return rowsOfGroups(groupOfRow, files.length).map((rows, group) => [files[group], takeRows(kept, rows)]);
  };
}
