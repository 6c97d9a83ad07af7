import { unescape } from 'node:querystring';
import {
  BIGINT,
  BOOLEAN,
  type DataType,
  DATE,
  parseValue,
  PlanisphereError,
  TEXT,
  TIMESTAMP,
  type Value,
} from '@planisphere/cascades';

export const HIVE_NULL = '__HIVE_DEFAULT_PARTITION__';
/** Older versions of DuckDB write this. Among text it is text. */
const SPELLED_NULL = 'NULL';

/** A value with a leading zero stays text, so that nothing of it is lost. */
const SPELLINGS: readonly (readonly [RegExp, DataType])[] = [
  [/^(0|-?[1-9]\d{0,17})$/, BIGINT],
  [/^\d{4}-\d\d-\d\d$/, DATE],
  [/^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6})?$/, TIMESTAMP],
  [/^(true|false)$/, BOOLEAN],
];

/** The `key=value` folders in a file's name, outermost first. */
export function folderValues(fileName: string): { key: string; text: string }[] {
  const folders = fileName.split('/').slice(0, -1);
  return folders.flatMap((folder) => {
    const at = folder.indexOf('=');
    return at > 0 ? { key: unescape(folder.slice(0, at)), text: unescape(folder.slice(at + 1)) } : [];
  });
}

function parses(text: string, type: DataType): boolean {
  try {
    parseValue(text, type);
    return true;
  } catch {
    return false;
  }
}

export function partitionType(texts: Iterable<string>): DataType {
  const present = [...new Set(texts)].filter((text) => text !== HIVE_NULL && text !== SPELLED_NULL);
  const fitting = SPELLINGS.find(([spelling, type]) =>
    present.every((text) => spelling.test(text) && parses(text, type)),
  );
  return fitting && present.length > 0 ? fitting[1] : TEXT;
}

export function partitionValue(text: string, type: DataType, fileName: string): Value {
  if (text === HIVE_NULL || (text === SPELLED_NULL && type.kind !== 'text')) return null;
  try {
    return parseValue(text, type);
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    throw new PlanisphereError(error.code, `${fileName}, in a folder's name: ${error.message}`);
  }
}
