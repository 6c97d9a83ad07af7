import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Workspace names mean nothing once the package is installed, so they become relative paths, or what `imported` says. */
function replaceWorkspaceNames(folder, file, imported) {
  const toTypesFolder = '../'.repeat(file.split(sep).length - 1);
  const path = join(folder, file);
  const text = readFileSync(path, 'utf8');
  const replacement = (workspace, name) => imported[workspace] ?? `${toTypesFolder}${name}/src/index.js`;
  writeFileSync(path, text.replace(/(?<=['"])@planisphere\/([\w-]+)(?=['"])/g, replacement));
}

export function writeDeclarations(folder, imported = {}) {
  const compiler = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const project = fileURLToPath(new URL('declarations.tsconfig.json', import.meta.url));
  execFileSync(process.execPath, [compiler, '--project', project, '--outDir', folder], { stdio: 'inherit' });
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.d.ts'))
    .forEach((file) => replaceWorkspaceNames(folder, file, imported));
}
