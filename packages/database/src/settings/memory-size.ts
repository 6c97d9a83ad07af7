import { totalmem } from 'node:os';
import { PlanisphereError } from '@planisphere/cascades';

/** The rest is left to the JavaScript heap, results that the caller holds, and other programs. */
const SHARE_OF_MEMORY = 0.6;
const UNITS = 'BKMGT';

/** In bytes: a share of the machine's memory, or of the container's limit if that is lower. */
export function defaultMemoryLimit(): number {
  return Math.floor(SHARE_OF_MEMORY * Math.min(totalmem(), process.constrainedMemory() || Infinity));
}

export function readByteSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?) *(?:B|([KMGT])(?:I?B)?)?$/.exec(text.trim().toUpperCase());
  return match ? Math.floor(Number(match[1]) * 1024 ** UNITS.indexOf(match[2] ?? 'B')) : undefined;
}

/** Reads a size such as `512MB`, `1.5 GiB` or `1000000`. A kilobyte is 1,024 bytes. */
export function parseByteSize(text: string): number {
  const bytes = readByteSize(text);
  if (bytes !== undefined) return bytes;
  throw new PlanisphereError('INVALID_ARGUMENT', `"${text}" is not a size such as 512MB or 4GB`);
}
