// Installs each package outside the checkout and uses it as a stranger would. A git URL installs the last commit.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pack, runConsumer } from './consumer.js';
import { npm } from './npm.js';
import { MANIFEST, packageNames, PACKAGES, readJson, ROOT } from './workspace.js';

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

const refusal = await Database.open({ cluster: {} }).catch((error: Error) => error.message);
if (!String(refusal).includes('npm install @temporalio/')) throw new Error('no advice on the optional peers');

// @ts-expect-error This fails to compile only if the types are real.
export const mistaken: number = result.toText();
`;

for (const source of [pack(), `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`]) {
  const folder = runConsumer([source, `@types/node@${MANIFEST.devDependencies['@types/node']}`], CONSUMER, ['node']);
  npm(['exec', '--no', '--', 'planisphere', 'tpch', 'run', '--sf', '0.01'], { cwd: folder, stdio: 'inherit' });
}

// A library's own README is its consumer, compiled without Node's types.
const libraries = packageNames()
  .map((name) => ({ ...readJson(PACKAGES, name, 'package.json'), folder: name }))
  .filter((library) => !library.private);
const tarballs = new Map(libraries.map(({ name, folder }) => [name, pack(folder)]));
for (const { name, folder, peerDependencies = {} } of libraries) {
  const [, example] = readFileSync(join(PACKAGES, folder, 'README.md'), 'utf8').match(/```ts\n([^]*?)```/);
  const packages = [name, ...Object.keys(peerDependencies)].map((needed) => tarballs.get(needed));
  runConsumer(packages, example);
}
console.log('Every installation works.');
