// Bundles the workspaces into dist/. With --types, also writes the declarations, which takes much longer.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundleAll } from './bundle.js';
import { writeNotices } from './notices.js';
import { DIST } from './workspace.js';

rmSync(DIST, { recursive: true, force: true });
writeNotices(await bundleAll(DIST), DIST);
if (process.argv.includes('--types')) {
  const { writeDeclarations } = await import('./declarations.js');
  writeDeclarations(join(DIST, 'types'));
}
