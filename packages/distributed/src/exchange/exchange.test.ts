import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:http2';
import { createServer as createSocketServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cert, key } from '../../test/test-only-certificate.js';
import { ExchangeClient } from './exchange-client.js';
import { ExchangeServer } from './exchange-server.js';
import { fetchParts, LostInputs } from './fetch-parts.js';
import { LostOutput } from './lost-output.js';
import { Peer } from './peer.js';
import { DIGEST_HEADER, PROTOCOL_VERSION, SIGNATURE_HEADER, signedFields, VERSION_HEADER } from './protocol.js';
import { digestOf, newSecret, Signer } from './secret.js';
import { requireLoopback } from './transport.js';

const SECRET = newSecret();
const signer = new Signer(SECRET);
const consumer = { query: randomUUID(), partition: 0 };

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A worker whose task in partition `p` gave `contents[p]`. */
async function serving(contents, options = {}) {
  const folder = newFolder();
  const parts = contents.map((bytes, index) => {
    const path = join(folder, String(index));
    writeFileSync(path, bytes);
    return { path, bytes: bytes.length, checksum: crc32(bytes) };
  });
  const served = {
    part: vi.fn((_, { task }) => parts[task.partition]),
    drop: vi.fn(),
    control: (message) => ({ message }),
  };
  const server = await ExchangeServer.listen(signer, served, options);
  onTestFinished(() => server.close());
  const { address } = server;
  const outputs = contents.map((_, partition) => ({ task: { template: 0, partition }, attempt: 1, address }));
  return { server, served, address, parts, outputs };
}

function newClient(options = {}) {
  const client = new ExchangeClient({ signer, ...options });
  onTestFinished(() => client.close());
  return client;
}

async function fetched(outputs, client = newClient(), options = {}) {
  const paths = await fetchParts(outputs, { client, consumer, folder: newFolder(), signal: undefined, ...options });
  return paths.map((path) => path && readFileSync(path));
}

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

/** The address of a server that is no worker. */
async function listening(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

test('many parts, some larger than a window, share one connection', async () => {
  const contents = Array.from({ length: 60 }, (_, index) => randomBytes(index % 20 === 0 ? 2_500_000 : 3000 * index));
  const { server, outputs } = await serving(contents);
  const client = newClient();
  for (const copies of await Promise.all([fetched(outputs, client), fetched(outputs, client)]))
    expect(copies.map((copy, index) => copy.equals(contents[index]))).not.toContain(false);
  expect(server.sockets.size).toBe(1);
});

test("empty parts and a worker's own are not copied", async () => {
  const [own, other] = [await serving([Buffer.from('mine')]), await serving([Buffer.alloc(0)])];
  const folder = newFolder();
  const self = { address: own.address, part: own.served.part };
  expect(await fetched([...own.outputs, ...other.outputs], newClient(), { self, folder })).toEqual([
    Buffer.from('mine'),
    undefined,
  ]);
  expect([readdirSync(folder), own.server.sockets.size, other.served.part.mock.calls.length]).toEqual([[], 0, 1]);
});

test('a connection outlasts more requests than a server allows resets', async () => {
  const { server, address } = await serving([]);
  const client = newClient();
  await client.call(address, null);
  const [socket] = server.sockets;
  await Promise.all(Array.from({ length: 1200 }, () => client.call(address, null)));
  expect(socket.destroyed).toBe(false);
});

test('a connection is opened again after its loss', async () => {
  const first = await serving([]);
  const client = newClient();
  await client.call(first.address, 1);
  await first.server.close();
  const second = await serving([], { port: Number(new URL(first.address).port) });
  const answers = await Promise.all([2, 3].map((message) => client.call(second.address, message)));
  expect(answers).toEqual([{ message: 2 }, { message: 3 }]);
});

test('every lost output is reported at once', async () => {
  const [dead, alive] = [
    await serving([randomBytes(9), randomBytes(9)]),
    await serving([randomBytes(9), randomBytes(9)]),
  ];
  await dead.server.close();
  alive.parts.pop();
  const error = await failureOf(fetched([...dead.outputs, ...alive.outputs]));
  expect(error).toBeInstanceOf(LostInputs);
  expect(new Set(error.inputs)).toEqual(new Set([...dead.outputs, alive.outputs[1]]));
});

test.each([
  [100, 'ended after 50 of its 100 bytes', (path) => truncateSync(path, 50)],
  [100, 'is longer than its 100 bytes', (path) => writeFileSync(path, randomBytes(101))],
  [100, 'is damaged', (path) => writeFileSync(path, randomBytes(100))],
  [600_000, 'ended after 50 of its 600000 bytes', (path) => truncateSync(path, 50)],
  [600_000, 'is damaged', (path) => writeFileSync(path, randomBytes(600_000))],
  [600_000, 'lost', (path) => rmSync(path)],
])('an output of %i bytes is lost if a part %s', async (bytes, fault, damage) => {
  const { parts, outputs } = await serving([randomBytes(bytes), randomBytes(bytes)]);
  damage(parts[1].path);
  expect(await failureOf(fetched(outputs))).toMatchObject({
    inputs: [outputs[1]],
    message: expect.stringContaining(fault),
  });
});

test('a peer that accepts and says nothing is lost, for all who wait for it', async () => {
  const address = await listening(createSocketServer());
  const client = newClient({ patienceMs: 100 });
  const errors = await Promise.all(Array.from({ length: 40 }, () => failureOf(client.call(address, null))));
  for (const error of errors) expect(error.message).toMatch(/silent for 0.1 s/);
});

/** Answers as a worker would, as far as the headers go. */
async function impostor(headersOf, sendBody) {
  const server = createServer().on('stream', (stream, headers) => {
    const proof = signer.sign(signedFields('answer', address, headers[DIGEST_HEADER]));
    stream
      .on('error', () => {})
      .respond({ [VERSION_HEADER]: PROTOCOL_VERSION, [SIGNATURE_HEADER]: proof, ...headersOf(headers) });
    sendBody(stream);
  });
  const address = await listening(server);
  return address;
}

test.each([
  ['silent for', {}, (stream) => stream.write('[')],
  ['lost', {}, (stream) => stream.write('[', () => stream.session.destroy())],
  ['its answer is damaged', {}, (stream) => stream.end('[')],
  ['not signed', { [SIGNATURE_HEADER]: 'forged' }, (stream) => stream.end('1')],
  ['another program', { [VERSION_HEADER]: undefined }, (stream) => stream.end('1')],
])('an answer that cannot be used is a loss: %s', async (fault, headers, sendBody) => {
  const error = await failureOf(newClient({ patienceMs: 500 }).call(await impostor(() => headers, sendBody), null));
  expect([error instanceof LostOutput, error.message]).toEqual([true, expect.stringContaining(fault)]);
});

test('a slow drop is not taken for a stall', async () => {
  const { address, served } = await serving([]);
  served.drop.mockReturnValue(new Promise(() => {}));
  await newClient().drop(address, consumer.query);
  expect(served.drop).toHaveBeenCalledWith(consumer.query);
});

test('a fetch can be cancelled', async () => {
  const controller = new AbortController();
  const address = await impostor(
    () => ({}),
    (stream) => stream.write('[', () => controller.abort()),
  );
  await expect(newClient().call(address, null, controller.signal)).rejects.toMatchObject({ code: 'CANCELLED' });
});

test('another version and another secret are errors and no losses, and the secret is never sent', async () => {
  let sent;
  const newer = await impostor(
    (headers) => ((sent = headers), { [VERSION_HEADER]: 99 }),
    (stream) => stream.end(),
  );
  await expect(newClient().call(newer, null)).rejects.toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringMatching(/version 99/),
  });
  expect(JSON.stringify(sent)).not.toContain(SECRET);
  const { outputs, served } = await serving([randomBytes(9)]);
  await expect(fetched(outputs, newClient({ signer: new Signer(newSecret()) }))).rejects.toMatchObject({
    code: 'NOT_ALLOWED',
  });
  expect(served.part).not.toHaveBeenCalled();
});

test('a server refuses what is not a signed request of its own protocol, and goes on serving', async () => {
  const { address, served, parts, outputs } = await serving([Buffer.from('rows')]);
  const session = connect(address);
  onTestFinished(() => session.destroy());
  const statusOf = async (request, changes = {}) => {
    const body = JSON.stringify(request);
    const signature = signer.sign(signedFields('request', address, digestOf(body)));
    const headers = {
      ':method': 'POST',
      [VERSION_HEADER]: PROTOCOL_VERSION,
      [DIGEST_HEADER]: digestOf(body),
      [SIGNATURE_HEADER]: signature,
    };
    const [response] = await once(
      session.request({ ...headers, ...changes }, { endStream: false }).end(body),
      'response',
    );
    return response[':status'];
  };
  const drop = { kind: 'drop', query: consumer.query };
  const other = digestOf('other');
  expect(await statusOf(drop, { [SIGNATURE_HEADER]: undefined })).toBe(401);
  expect(await statusOf(drop, { [SIGNATURE_HEADER]: SECRET })).toBe(401);
  expect(
    await statusOf(drop, {
      [DIGEST_HEADER]: other,
      [SIGNATURE_HEADER]: signer.sign(signedFields('request', address, other)),
    }),
  ).toBe(401);
  expect(await statusOf(drop, { [VERSION_HEADER]: 0 })).toBe(400);
  expect(await statusOf({ kind: 'drop', query: '..' })).toBe(400);
  expect(await statusOf({ kind: 'read', ...consumer, output: parts[0].path }, { ':path': '/0' })).toBe(400);
  expect([served.drop.mock.calls, served.part.mock.calls]).toEqual([[], []]);
  expect(await statusOf(drop)).toBe(200);
  expect(await fetched(outputs)).toEqual([Buffer.from('rows')]);
});

test('over TLS, a worker is trusted only through its authority', async () => {
  const { address, outputs } = await serving([Buffer.from('rows')], { tls: { cert, key } });
  expect(address).toMatch(/^https:\/\/127\.0\.0\.1:/);
  expect(await fetched(outputs, newClient({ ca: cert }))).toEqual([Buffer.from('rows')]);
  await expect(fetched(outputs)).rejects.toMatchObject({
    code: 'NOT_ALLOWED',
    message: expect.stringMatching(/certificate .* not trusted/),
  });
  await expect(serving([], { tls: { cert } })).rejects.toThrow(/both a certificate and a key/);
});

test('without TLS, both ends refuse any address but a loopback one', async () => {
  for (const host of ['127.0.0.1', '127.8.0.1', '::1', '[::1]', 'localhost']) requireLoopback(host);
  for (const host of ['0.0.0.0', '::', '', '192.0.2.1', '127.0.0.1.invalid'])
    expect(() => requireLoopback(host)).toThrow(/needs TLS/);
  await expect(serving([], { advertise: 'worker.invalid' })).rejects.toThrow(/needs TLS/);
  expect(() => new Peer('http://worker.invalid:1', { signer })).toThrow(/needs TLS/);
});

test('a short secret is refused without being repeated', () => {
  expect(() => new Signer('hunter2')).toThrow(/^the cluster's secret must be a text of at least 16 characters$/);
});
