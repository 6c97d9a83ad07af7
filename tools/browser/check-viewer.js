// Opens the viewer's pages in Chromium. With a folder as its argument, it keeps the pages and screenshots there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../build/consumer.js';
import { DIST } from '../build/workspace.js';
import { withPage } from './chromium.js';

const MARKUP_QUERY = `SELECT n_name AS "<b>" FROM nation AS "</svg><img src=x>" WHERE n_comment <> '</pre><script>throw 1</script>'`;
const PAGES = [
  { name: 'q9', args: ['9'], scans: 6 },
  { name: 'q21', args: ['21', '--partitions', '4'], scans: 6 },
  { name: 'markup', args: [MARKUP_QUERY], scans: 1 },
];

const folder = resolve(process.argv[2] ?? scratchFolder());
mkdirSync(folder, { recursive: true });

/** Runs in the page. */
function textsOutsideTheirBox(nodes) {
  return nodes.flatMap((node) => {
    const box = node.querySelector('rect').getBoundingClientRect();
    const sticksOut = ({ right, bottom }) => right > box.right || bottom > box.bottom;
    return [...node.querySelectorAll('text')]
      .filter((text) => sticksOut(text.getBoundingClientRect()))
      .map((text) => text.textContent);
  });
}

async function followFirstInput(page) {
  await page.locator('.group summary').first().click();
  await page.locator('.group[open] a').first().click();
  assert.ok(await page.locator('.goal:target').isVisible(), 'a link opens the group that it leads to');
}

await withPage(async (page) => {
  for (const { name, args, scans } of PAGES) {
    const file = join(folder, `${name}.html`);
    execFileSync(process.execPath, [join(DIST, 'cli.js'), 'explain', '--tpch', '0.1', '--html', file, ...args]);
    await page.goto(pathToFileURL(file).href);
    assert.equal(await page.locator('.operator', { hasText: /^Scan$/ }).count(), scans);
    assert.match(await page.locator('.picture').textContent(), /estimated, [\d,]+ actual[^]* ms/);
    assert.deepEqual(await page.locator('.node').evaluateAll(textsOutsideTheirBox), []);
    assert.equal(await page.locator('img, script').count(), 0);
    if (scans > 1) await followFirstInput(page);
    else assert.equal(await page.locator('#sql').textContent(), MARKUP_QUERY);
    await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  }
});
console.log('The viewer works in Chromium.');
