import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { hashText } from '@planisphere/cascades';

const OWNED_NAME = /^(\d+)-(\d+)-(\d+)-[\da-z]+$/;

/** Process ids mean something only within one of these. Containers may share a host name and not their processes. */
function processSpace(): string {
  const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '';
  return String(hashText(`${hostname()} ${namespace}`));
}

/** A name for a temporary folder, from which others can tell that its process has ended. */
export function newOwnedName(): string {
  return [processSpace(), process.pid, Date.now(), Math.random().toString(36).slice(2, 10)].join('-');
}

/** Whether the name's owner ran on this machine, and no longer does. */
export function hasOwnerEnded(name: string): boolean {
  const [, space, pid] = OWNED_NAME.exec(name) ?? [];
  if (space !== processSpace()) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** An owner that ran elsewhere is taken for dead once it has given no sign of life for `silenceMs`. */
export function isAbandoned(name: string, lastSignOfLife: number | undefined, silenceMs: number): boolean {
  const birth = OWNED_NAME.exec(name)?.[3];
  return birth !== undefined && (hasOwnerEnded(name) || Date.now() - (lastSignOfLife ?? Number(birth)) > silenceMs);
}
