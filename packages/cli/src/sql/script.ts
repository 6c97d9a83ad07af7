import { PlanisphereError, relocateError, splitStatements } from '@planisphere/sql-parser';
import { nameOfPath, readText } from '../files.js';
import { messageOf } from '../terminal/output.js';
import type { Session } from './session.js';

export type ScriptSource =
  { readonly kind: 'text'; readonly text: string } | { readonly kind: 'file'; readonly path: string };

export interface Script {
  readonly text: string;
  /** How errors name it. Text from the command line has no name. */
  readonly name?: string;
}

export const STANDARD_INPUT: ScriptSource = { kind: 'file', path: '-' };

export async function readScript(source: ScriptSource): Promise<Script> {
  return source.kind === 'text' ? source : { name: nameOfPath(source.path), text: await readText(source.path) };
}

/** An error with no position of its own, such as a broken constraint, is placed at the statement's first line. */
function failureMessage(error: unknown, { text, name }: Script, start: number): string {
  const located = relocateError(error, text, start);
  if (name === undefined) return messageOf(located);
  const hasPosition = located instanceof PlanisphereError && located.position !== undefined;
  return `${name}${hasPosition ? '' : `, line ${text.slice(0, start).split('\n').length}`}: ${messageOf(located)}`;
}

/** Runs the statements in order, and stops at the first that fails. */
export async function runScript(session: Session, script: Script, signal?: AbortSignal): Promise<void> {
  let start = 0;
  for (const sql of splitStatements(script.text)) {
    start = script.text.indexOf(sql, start);
    try {
      await session.execute(sql, signal);
    } catch (error) {
      throw new Error(failureMessage(error, script, start), { cause: error });
    }
    start += sql.length;
  }
}
