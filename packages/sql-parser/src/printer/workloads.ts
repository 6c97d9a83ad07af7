import type { WorkloadDefinition } from '../tree/workloads.js';
import { printOption } from './files.js';
import { bracketed, printName, words } from './words.js';

export function printWorkloadDefinition({
  action,
  object,
  isOptional,
  name,
  pool,
  options,
}: WorkloadDefinition): string {
  return words(
    `${action} ${object}`.toUpperCase(),
    isOptional && (action === 'create' ? 'IF NOT EXISTS' : 'IF EXISTS'),
    printName(name),
    pool && `USING RESOURCE POOL ${printName(pool)}`,
    options.length > 0 && `WITH ${bracketed(options, printOption)}`,
  );
}
