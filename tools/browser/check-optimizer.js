// Bundles the packed optimizer for a browser, as a user would, runs it in Chromium, and prints its size.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { pack, runConsumer } from '../build/consumer.js';
import { withPage } from './chromium.js';

const PROGRAM = `
import { Catalog, optimize, renderPlan } from '@planisphere/cascades';

const catalog = Catalog.fromSql('CREATE TABLE big (k INTEGER); CREATE TABLE small (k INTEGER)', {
  big: { rows: 1_000_000 },
  small: { rows: 10 },
});
export const plan = renderPlan(optimize('SELECT * FROM small JOIN big USING (k)', { catalog, partitions: 4 }));
`;

const folder = runConsumer([pack('cascades')], PROGRAM);
const { outputFiles } = await build({
  entryPoints: [join(folder, 'consumer.js')],
  bundle: true,
  minify: true,
  platform: 'browser',
  globalName: 'consumer',
  write: false,
});
const [script] = outputFiles;

await withPage(async (page) => {
  await page.addScriptTag({ content: script.text });
  const plan = await page.evaluate('consumer.plan');
  console.log(plan);
  assert.match(plan, /HashJoin[^]*Scan big[^]*Broadcast[^]*Scan small/);
});
const kilobytes = (bytes) => `${Math.round(bytes.length / 1000)} kB`;
console.log(
  `The optimizer runs in Chromium: ${kilobytes(script.contents)} minified, ${kilobytes(gzipSync(script.contents))} gzipped.`,
);
