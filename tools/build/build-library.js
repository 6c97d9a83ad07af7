// Builds the package in the current folder so that it stands alone. Its `prepack` script runs this.
import { copyFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { bundle } from './bundle.js';
import { writeDeclarations } from './declarations.js';
import { writeNotices } from './notices.js';
import { packageEntry, packageNames, readJson, ROOT } from './workspace.js';

const name = basename(process.cwd());
const dist = resolve('dist');
const { exports, peerDependencies = {} } = readJson('package.json');

// A peer is not bundled, since its user and this package must share one copy of its classes.
const imported = Object.fromEntries(Object.keys(peerDependencies).map((peer) => [peer, `${peer}/internal`]));
const entries = { [name]: packageEntry(name), ...(exports['./internal'] && { internal: resolve('src', 'index.ts') }) };

rmSync(dist, { recursive: true, force: true });
const bundledFiles = await bundle(entries, dist, imported);
writeNotices(bundledFiles, dist);
copyFileSync(join(ROOT, 'LICENSE'), join(dist, 'LICENSE'));
writeDeclarations(join(dist, 'types'), imported);
for (const other of packageNames()) {
  const isBundled = bundledFiles.some((file) => file.startsWith(`packages/${other}/`));
  if (!isBundled) rmSync(join(dist, 'types', other), { recursive: true, force: true });
}
