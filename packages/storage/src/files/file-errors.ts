import { PlanisphereError } from '@planisphere/cascades';

/** Says why a file could not be read or written, without the system's error code and call. */
export function fileError(verb: 'read' | 'write', name: string, cause: unknown): PlanisphereError {
  if (cause instanceof PlanisphereError) return cause;
  const reason = cause instanceof Error ? cause.message.replace(/^E[A-Z]+: ([^,]*),.*/s, '$1') : String(cause);
  return new PlanisphereError('BAD_FILE', `cannot ${verb} ${name}: ${reason}`);
}

/** Gives the work's failure the file's name. */
export async function onFile<Result>(
  verb: 'read' | 'write',
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw fileError(verb, name, cause);
  }
}

export const CHANGED_WHILE_READ = 'it changed while it was read';

/** Whether a file could not be reached, which another try may mend, as it cannot mend what a file holds. */
export function isAccessFault({ code, message }: PlanisphereError): boolean {
  return code === 'BAD_FILE' && /^cannot /.test(message) && !message.endsWith(CHANGED_WHILE_READ);
}
