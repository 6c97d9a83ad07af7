import { backup } from '@planisphere/database';
import { countOf } from '../terminal/output.js';

export async function runBackup(path: string, target: string): Promise<void> {
  const { files, bytes } = await backup(path, target);
  console.log(
    `Copied the catalog and ${countOf(files, 'cell file')} of ${(bytes / 2 ** 20).toFixed(1)} MB to ${target}`,
  );
}
