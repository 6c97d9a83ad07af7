// Installs the package outside the checkout, from a tarball and from the last commit, and uses it as a stranger would.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { npm } from './npm.js';
import { MANIFEST, ROOT } from './workspace.js';

const COMPILER = createRequire(import.meta.url).resolve('typescript/bin/tsc');

const CONSUMER = `
${Object.keys(MANIFEST.exports)
  .map((subpath, index) => `export * as entry${index} from '${posix.join(MANIFEST.name, subpath)}';`)
  .join('\n')}
import { Database } from 'planisphere';

const db: Database = await Database.open({ threads: 2 });
const result = await db.query('SELECT 6 * $1 AS answer', [7]);
const text: string | null | undefined = result.toText()[0]?.[0];
await db.close();
if (text !== '42' || result.toArrow().numRows !== 1) throw new Error('wrong answer');

// @ts-expect-error This fails to compile only if the types are real.
export const mistaken: number = result.toText();
`;

const COMPILER_OPTIONS = { strict: true, module: 'NodeNext', target: 'ES2022', types: ['node'], skipLibCheck: false };

function check(folder, source) {
  console.log(`Installing from ${source}`);
  const inFolder = { cwd: folder, stdio: 'inherit' };
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: COMPILER_OPTIONS }));
  writeFileSync(join(folder, 'consumer.ts'), CONSUMER);
  const nodeTypes = `@types/node@${MANIFEST.devDependencies['@types/node']}`;
  npm(['install', '--no-audit', '--no-fund', '--prefer-offline', source, nodeTypes], inFolder);
  npm(['exec', '--no', '--', 'planisphere', 'tpch', 'run', '--sf', '0.01'], inFolder);
  execFileSync(process.execPath, [COMPILER], inFolder);
  execFileSync(process.execPath, ['consumer.js'], inFolder);
}

const scratch = mkdtempSync(join(tmpdir(), 'planisphere-package-'));
try {
  npm(['pack', '--silent', '--pack-destination', scratch], { cwd: ROOT, stdio: 'inherit' });
  check(join(scratch, 'from-tarball'), join(scratch, `${MANIFEST.name}-${MANIFEST.version}.tgz`));
  check(join(scratch, 'from-git'), `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`);
  console.log('Both installations work.');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
