import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { npm } from './npm.js';
import { MANIFEST, ROOT } from './workspace.js';

const COMPILER = createRequire(import.meta.url).resolve('typescript/bin/tsc');

/** A folder outside the checkout, which goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-package-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Packs the root package, or the workspace in `packages/<name>`, and gives the tarball's path. */
export function pack(name) {
  const folder = scratchFolder();
  const workspace = name === undefined ? [] : ['--workspace', `packages/${name}`];
  npm(['pack', '--silent', '--pack-destination', folder, ...workspace], { cwd: ROOT, stdio: 'inherit' });
  return join(folder, `${[MANIFEST.name, name ?? [], MANIFEST.version].flat().join('-')}.tgz`);
}

/** Installs packages in a new project, compiles `program` there under `strict`, and runs it. Gives the project's folder. */
export function runConsumer(packages, program, types = []) {
  console.log(`Installing ${packages.join(' and ')}`);
  const folder = join(scratchFolder(), 'consumer');
  const inFolder = { cwd: folder, stdio: 'inherit' };
  const compilerOptions = { strict: true, module: 'NodeNext', target: 'ES2022', types, skipLibCheck: false };
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  writeFileSync(join(folder, 'consumer.ts'), program);
  npm(['install', '--no-audit', '--no-fund', '--prefer-offline', ...packages], inFolder);
  execFileSync(process.execPath, [COMPILER], inFolder);
  execFileSync(process.execPath, ['consumer.js'], inFolder);
  return folder;
}
