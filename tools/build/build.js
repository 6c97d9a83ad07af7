// Bundles the workspaces into dist/. With --types, also writes the declarations, which takes much longer.
import { rmSync } from 'node:fs';
import { bundleAll } from './bundle.js';
import { writeNotices } from './notices.js';
import { DIST } from './workspace.js';

rmSync(DIST, { recursive: true, force: true });
writeNotices(await bundleAll(DIST));
if (process.argv.includes('--types')) {
  const { writeDeclarations } = await import('./declarations.js');
  writeDeclarations();
}
