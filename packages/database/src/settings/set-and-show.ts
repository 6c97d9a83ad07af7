import { BOOLEAN, parseValue, PlanisphereError, suggest } from '@planisphere/cascades';
import type { Name, SetOption, Show } from '@planisphere/sql-parser';
import { type Result, textResult } from '../results/result.js';
import { confirmsFixedSetting, fixedValue } from './fixed-settings.js';
import { parseByteSize } from './memory-size.js';
import { SETTING_NAMES, type Settings, settingsOf } from './settings.js';

function parseNumber(text: string): unknown {
  if (/^inf(inity)?$/i.test(text)) return Infinity;
  return /^-?\d+$/.test(text) ? Number(text) : text;
}

/** The settings that may change, each with the way to read its value. */
const PARSERS = new Map<string, (text: string) => unknown>([
  ['threads', parseNumber],
  ['memoryLimit', parseByteSize],
  ['fileCache', parseByteSize],
  ['tempLimit', parseByteSize],
  ['diskPartitions', parseNumber],
  ['learning', (text) => parseValue(text, BOOLEAN)],
  ['sampling', (text) => parseValue(text, BOOLEAN)],
  ['budget', parseNumber],
  ['applicationName', (text) => text],
  ['costModel', (text) => text],
  ['disabledRules', (text) => text.split(/[\s,]+/).filter(Boolean)],
]);

function sqlName(setting: string): string {
  return setting.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** Both `memory_limit` and `memoryLimit` name one setting. */
function settingNamed({ text, span }: Name): string {
  const wanted = text.replaceAll('_', '').toLowerCase();
  const setting = SETTING_NAMES.find((name) => name.toLowerCase() === wanted);
  if (setting) return setting;
  const suggestion = suggest(text, SETTING_NAMES.map(sqlName));
  throw new PlanisphereError('INVALID_ARGUMENT', `there is no setting "${text}"`, { span, suggestion });
}

function valueIn(settings: Settings, setting: string): unknown {
  return new Map(Object.entries(settings)).get(setting);
}

/** The settings after `SET`. `RESET` and `DEFAULT` go back to the value that the database was opened with. */
export function applySet(statement: SetOption, current: Settings, initial: Settings): Settings {
  if (confirmsFixedSetting(statement)) return current;
  const { name, value } = statement;
  const setting = settingNamed(name);
  const parse = PARSERS.get(setting);
  if (!parse) {
    throw new PlanisphereError('INVALID_ARGUMENT', `${sqlName(setting)} can only be given to Database.open`, {
      span: name.span,
    });
  }
  return settingsOf({ ...current, [setting]: value === undefined ? valueIn(initial, setting) : parse(value) });
}

function show(value: unknown): string {
  if (value === undefined) return 'default';
  if (Array.isArray(value) || value instanceof Set) return [...value].join(', ');
  return typeof value === 'object' || typeof value === 'function' ? 'custom' : String(value);
}

export function showSettings({ name }: Show, settings: Settings): Result {
  const textOf = (setting: string): string => show(valueIn(settings, setting));
  if (!name)
    return textResult('SHOW', [
      ['name', SETTING_NAMES.map(sqlName)],
      ['setting', SETTING_NAMES.map(textOf)],
    ]);
  const fixed = fixedValue(name.text);
  if (fixed !== undefined) return textResult('SHOW', [[name.text, [fixed]]]);
  const setting = settingNamed(name);
  return textResult('SHOW', [[sqlName(setting), [textOf(setting)]]]);
}
