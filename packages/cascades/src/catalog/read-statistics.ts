import { PlanisphereError, suggest } from '../errors.js';
import type { DataType } from '../types/data-type.js';
import { comparatorFor } from '../types/order.js';
import { fromPublicValue } from '../types/public-value.js';
import { typeName } from '../types/type-name.js';
import type { Value } from '../types/value.js';
import { checkList, checkObject, readFlag, refuse } from './check-json.js';
import { nameKey } from './names.js';
import type { ColumnStatistics, TableStatistics } from './statistics.js';
import type { TableDefinition } from './table.js';

const OPAQUE_COLUMN_FIELDS = ['distinct', 'nullFraction', 'width', 'sorted'];
const COLUMN_FIELDS = [...OPAQUE_COLUMN_FIELDS, 'min', 'max', 'mostCommon', 'histogram'];

/** Shares that were rounded may add up to a little more than the whole. */
const ROUNDING_ALLOWANCE = 0.01;

function checkNumber(json: unknown, path: string, most = Number.MAX_VALUE): void {
  if (typeof json === 'number' && json >= 0 && json <= most) return;
  refuse(path, most === 1 ? 'must be a number from 0 to 1' : 'must be a number that is not negative');
}

function readValue(json: unknown, path: string, type: DataType): Value {
  try {
    return fromPublicValue(json, type) ?? refuse(path, 'is null');
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    refuse(path, `must be a value of type ${typeName(type)}`);
  }
}

function checkAscending(bounds: readonly (readonly [path: string, json: unknown])[], type: DataType): void {
  const compare = comparatorFor(type);
  const values = bounds.map(([path, json]) => readValue(json, path, type));
  const index = values.findIndex((value, position) => position > 0 && compare(values[position - 1], value) > 0);
  if (index > 0) refuse(bounds[index][0], `is less than ${bounds[index - 1][0]}`);
}

function checkMostCommon({ mostCommon = [], nullFraction = 0 }: ColumnStatistics, path: string, type: DataType): void {
  checkList(mostCommon, path);
  let total = nullFraction;
  mostCommon.forEach((entry, index) => {
    checkObject(entry, `${path}[${index}]`, ['value', 'fraction']);
    readValue(entry.value, `${path}[${index}].value`, type);
    checkNumber(entry.fraction, `${path}[${index}].fraction`, 1);
    total += entry.fraction;
  });
  if (total > 1 + ROUNDING_ALLOWANCE) refuse(path, 'and nullFraction add up to more than 1');
}

function checkColumn(json: ColumnStatistics, path: string, type: DataType): ColumnStatistics {
  checkObject(json, path, type.kind === 'opaque' ? OPAQUE_COLUMN_FIELDS : COLUMN_FIELDS);
  const { distinct = 0, width = 0, nullFraction = 0, histogram = [], sorted = false } = json;
  checkNumber(distinct, `${path}.distinct`);
  checkNumber(width, `${path}.width`);
  checkNumber(nullFraction, `${path}.nullFraction`, 1);
  readFlag(sorted, `${path}.sorted`);
  const ends = (['min', 'max'] as const).filter((end) => json[end] !== undefined);
  checkAscending(
    ends.map((end) => [`${path}.${end}`, json[end]]),
    type,
  );
  checkList(histogram, `${path}.histogram`);
  checkAscending(
    histogram.map((bound, index) => [`${path}.histogram[${index}]`, bound]),
    type,
  );
  checkMostCommon(json, `${path}.mostCommon`, type);
  return structuredClone(json);
}

/** Reads an object whose keys name tables or columns in any case, and keys the result by their declared spelling. */
function readByName<Json, Named extends { readonly name: string }>(
  json: Readonly<Record<string, Json>>,
  path: string,
  declared: readonly Named[],
  read: (json: Json, path: string, named: Named) => Json,
): Map<string, Json> {
  checkObject(json, path);
  const byKey = new Map(declared.map((named) => [nameKey(named.name), named]));
  const result = new Map<string, Json>();
  for (const [name, value] of Object.entries(json)) {
    const named =
      byKey.get(nameKey(name)) ??
      refuse(
        `${path}.${name}`,
        'is not in the schema',
        suggest(
          name,
          declared.map((other) => other.name),
        ),
      );
    if (result.has(named.name)) refuse(`${path}.${name}`, 'is given twice');
    result.set(named.name, read(value, `${path}.${name}`, named));
  }
  return result;
}

export function readTableStatistics(json: TableStatistics, path: string, table: TableDefinition): TableStatistics {
  checkObject(json, path, ['rows', 'columns']);
  const { rows, columns } = json;
  checkNumber(rows, `${path}.rows`);
  if (columns === undefined) return { rows };
  const read = readByName(columns, `${path}.columns`, table.columns, (column, at, { type }) =>
    checkColumn(column, at, type),
  );
  return { rows, columns: Object.fromEntries(read) };
}

/** Checks statistics that came from outside, whatever their declared type says. An error names the field. */
export function readStatistics(
  json: Readonly<Record<string, TableStatistics>>,
  tables: readonly TableDefinition[],
): Map<string, TableStatistics> {
  return readByName(json, 'statistics', tables, readTableStatistics);
}
