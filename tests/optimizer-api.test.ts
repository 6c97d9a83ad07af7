import { readFileSync } from 'node:fs';
import * as optimizer from 'planisphere/cascades';
import { expect, test } from 'vitest';

test("the docs list the optimizer's exports", () => {
  const page = readFileSync(new URL('../docs/optimizer-api.md', import.meta.url), 'utf8');
  const listed = page.match(/^\| `[^|]*/gm).flatMap((cell) => cell.match(/\w+/g));
  expect(listed.toSorted()).toEqual(Object.keys(optimizer).toSorted());
});
