import { createRequire } from 'node:module';
import type * as Lmdb from 'lmdb';
import type * as Lz4 from 'lz4-napi';

// Their CommonJS builds load in half the time, which every opening of a database waits for.
const load = createRequire(import.meta.url);

export const lmdb: typeof Lmdb = load('lmdb');
export const lz4: typeof Lz4 = load('lz4-napi');
