// Writes the generated parts of docs/functions.md.
// usage: npm run build && node tools/docs/update-functions.js
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../build/workspace.js';
import { withCurrentReference } from './function-reference.js';

const path = join(ROOT, 'docs', 'functions.md');
writeFileSync(path, await withCurrentReference(readFileSync(path, 'utf8'), path));
