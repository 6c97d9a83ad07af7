import { PlanisphereError } from '@planisphere/cascades';
import { type Fault, FaultError } from './fault.js';
import { lineAt, type TextFile } from './text-file.js';

/** Further into a line than this, its number is not enough to find the place. */
const LONG_LINE_BYTES = 1000;

/** The error that names a fault's file, line and field. */
export async function locateFault(
  file: TextFile,
  { code, message, offset, field }: Fault,
  names: readonly (string | undefined)[] = [],
): Promise<PlanisphereError> {
  const { line, lineStart } = await lineAt(file, offset);
  const place = [file.stored.name, `line ${line}`];
  if (offset - lineStart > LONG_LINE_BYTES) place.push(`byte ${offset - lineStart + 1}`);
  if (field !== undefined) place.push(`column ${field + 1}${names[field] ? ` (${names[field]})` : ''}`);
  return new PlanisphereError(code, `${place.join(', ')}: ${message}`);
}

export async function locatingFaults<Result>(
  file: TextFile,
  names: readonly string[],
  work: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof FaultError ? await locateFault(file, error.fault, names) : error;
  }
}
