import { PlanisphereError } from '@planisphere/cascades';
import type { SetOption } from '@planisphere/sql-parser';

interface FixedSetting {
  /** How this database always behaves, as PostgreSQL would show it. */
  readonly value: string;
  /** The values that ask for that behaviour, or for one that changes no result. */
  readonly accepts: RegExp;
}

const ANY = /^/;
const NO_TIMEOUT: FixedSetting = { value: '0', accepts: /^0$/ };

/** PostgreSQL's settings that scripts and dumps begin with. */
const FIXED_SETTINGS = new Map<string, FixedSetting>([
  ['timezone', { value: 'UTC', accepts: /^((etc\/)?(utc|gmt)|0|local)$/i }],
  ['client_encoding', { value: 'UTF8', accepts: /^(utf-?8|unicode)$/i }],
  ['search_path', { value: 'public', accepts: /^(\$user, )?public(, pg_catalog)?$/i }],
  ['standard_conforming_strings', { value: 'on', accepts: /^(on|true)$/i }],
  ['statement_timeout', NO_TIMEOUT],
  ['lock_timeout', NO_TIMEOUT],
  ['transaction_timeout', NO_TIMEOUT],
  ['idle_in_transaction_session_timeout', NO_TIMEOUT],
  ['client_min_messages', { value: 'error', accepts: ANY }],
  ['check_function_bodies', { value: 'off', accepts: ANY }],
  ['row_security', { value: 'off', accepts: ANY }],
  ['xmloption', { value: 'content', accepts: ANY }],
  ['default_tablespace', { value: '', accepts: ANY }],
  ['default_table_access_method', { value: 'heap', accepts: ANY }],
]);

export function fixedValue(name: string): string | undefined {
  return FIXED_SETTINGS.get(name.toLowerCase())?.value;
}

/** Whether the statement names a fixed setting. It throws if it would change one. */
export function confirmsFixedSetting({ name, value }: SetOption): boolean {
  const setting = FIXED_SETTINGS.get(name.text.toLowerCase());
  if (!setting) return false;
  if (value === undefined || setting.accepts.test(value)) return true;
  const message = `changing ${name.text} is not supported; it is always ${setting.value}`;
  throw new PlanisphereError('UNSUPPORTED', message, { span: name.span });
}
