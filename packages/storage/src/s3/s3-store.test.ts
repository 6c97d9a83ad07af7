import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { devNull } from 'node:os';
import { inspect } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { s3Store } from './s3-store.js';

const BYTES = Buffer.from(Array.from({ length: 300_000 }, (_, i) => i % 251));
const FILE = { name: 's3://bucket/x', path: 's3://bucket/x', size: BYTES.length, version: '"1"' };

async function serve(listener: RequestListener): Promise<void> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  const settings = { ENDPOINT_URL: endpoint, REGION: 'us-east-1', ACCESS_KEY_ID: 'KEYID', SECRET_ACCESS_KEY: 'SECRET' };
  const offline = { EC2_METADATA_DISABLED: 'true', CONFIG_FILE: devNull, SHARED_CREDENTIALS_FILE: devNull };
  for (const [name, value] of Object.entries({ ...settings, ...offline })) vi.stubEnv(`AWS_${name}`, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
}

test('near ranges are merged, and a refused request and a broken body are tried again', async () => {
  const asked: string[] = [];
  await serve(({ headers: { range = '' } }, response) => {
    const [start, end] = range.slice('bytes='.length).split('-').map(Number);
    const attempt = asked.filter((other) => other === range).length;
    asked.push(range);
    if (attempt === 0) return void response.writeHead(503).end();
    response.writeHead(206, { 'content-length': end + 1 - start });
    if (attempt === 1) response.write('x', () => response.destroy());
    else response.end(BYTES.subarray(start, end + 1));
  });
  const ranges = [250_000, 1000, 0].map((offset) => ({ offset, length: 10 }));
  const parts = await s3Store.read(FILE, ranges);
  expect(parts.map((part) => [...part])).toEqual(ranges.map(({ offset }) => [...BYTES.subarray(offset, offset + 10)]));
  expect(new Set(asked)).toEqual(new Set(['bytes=0-1009', 'bytes=250000-250009']));
});

test('an error repeats nothing of the credentials', async () => {
  await serve(({ headers }, response) =>
    response.writeHead(403).end(`<Error><Code>AccessDenied</Code><Message>${headers.authorization}</Message></Error>`),
  );
  const error = await s3Store.list('s3://bucket/folder').catch((thrown) => thrown);
  expect(error.message).toBe('cannot read s3://bucket/folder/: the server answered 403 (AccessDenied)');
  expect(inspect([error, await s3Store.stat('s3://KEYID:SECRET@bucket/x').catch((thrown) => thrown)])).not.toMatch(
    /KEYID|SECRET/,
  );
});

test.each(['s3_secret_access_key=SECRET', 'a=1&X-Amz-Signature=SECRET'])(
  'an address with ?%s is refused',
  async (query) => {
    await serve((_, response) => response.writeHead(403).end());
    const error = await s3Store.stat(`s3://bucket/x.csv?${query}`).catch((thrown) => thrown);
    expect(error.code).toBe('INVALID_ARGUMENT');
    expect(inspect(error)).not.toContain('SECRET');
  },
);
