// Installs the dependencies unless they are there already, so that npm's scripts work on a fresh clone.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { npm } from './npm.js';
import { readJson, ROOT } from './workspace.js';

function isInstalled([folder, locked]) {
  if (locked.optional || locked.devOptional || !folder.includes('node_modules')) return true;
  const manifest = join(ROOT, folder, 'package.json');
  return existsSync(manifest) && (locked.link || readJson(manifest).version === locked.version);
}

if (!Object.entries(readJson(ROOT, 'package-lock.json').packages).every(isInstalled)) {
  console.error('Installing dependencies...');
  npm(['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: ROOT, stdio: 'inherit' });
}
