import type { Command } from 'commander';
import { withExamples } from '../flags.js';

export function defineBackupCommand(command: Command): void {
  command
    .summary('copy a durable database')
    .description('Copy a durable database as of one commit. It may be in use. The copy opens as it is.')
    .argument('<target>', 'a folder that is empty or does not exist')
    .requiredOption('--db <path>', 'the folder of the database')
    .action(async (target: string, { db }: { db: string }) => (await import('./backup.js')).runBackup(db, target));
  withExamples(command, 'planisphere backup --db shop backups/monday');
}
