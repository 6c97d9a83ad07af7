// Builds the package in the current folder so that it stands alone. Its `prepack` script runs this.
import { copyFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { bundle } from './bundle.js';
import { writeDeclarations } from './declarations.js';
import { writeNotices } from './notices.js';
import { packageEntry, packageNames, ROOT } from './workspace.js';

const name = basename(process.cwd());
const dist = resolve('dist');

rmSync(dist, { recursive: true, force: true });
const bundledFiles = await bundle({ [name]: packageEntry(name) }, dist);
writeNotices(bundledFiles, dist);
copyFileSync(join(ROOT, 'LICENSE'), join(dist, 'LICENSE'));
writeDeclarations(join(dist, 'types'));
for (const other of packageNames()) {
  const isBundled = bundledFiles.some((file) => file.startsWith(`packages/${other}/`));
  if (!isBundled) rmSync(join(dist, 'types', other), { recursive: true, force: true });
}
