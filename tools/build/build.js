import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, packageEntries, ROOT, workerEntries } from './bundle.js';

const dist = join(ROOT, 'dist');
rmSync(dist, { recursive: true, force: true });
await bundle({ ...packageEntries(), ...workerEntries() }, dist);
