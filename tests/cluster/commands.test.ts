import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DIST, ROOT } from '../../tools/build/workspace.js';
import { CLI, end, freePort, printed } from '../../tools/cluster/local-cluster.js';
import { ENDLESS, eventually, filesIn, QUICK, QUICK_ROWS, rowsOf, TABLE, useCluster } from './fixture.js';

const fixture = useCluster();
const inFolder = (name) => join(fixture.cluster.folder, name);

function run(args, env = fixture.cluster.environment, program = CLI) {
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      [program, ...args],
      { env, timeout: 240_000, killSignal: 'SIGKILL' },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

const failure = (text) => ({ status: 1, stderr: expect.stringContaining(text) });
const sql = (...flags) => ['sql', ...flags, '--format', 'csv', '-c', `${TABLE}; ${QUICK}`];

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('cluster up', () => {
  test('serves a second terminal, and takes its processes with it', async () => {
    const port = String(await freePort());
    const up = spawn(process.execPath, [CLI, 'cluster', 'up', '--workers', '2', '--port', port]);
    onTestFinished(() => end(up, 'SIGTERM'));
    const text = await printed(up, /Ctrl-C/);
    expect(statSync(/Secret: (.*)/.exec(text)[1]).mode & 0o077).toBe(0);
    const suggested = /planisphere (tpch run .*) --sf/.exec(text)[1].split(' ');
    const { status, stdout } = await run(
      [...suggested, '--sf', '0.01', '--queries', '3,13', '--runs', '1', '--no-refresh', '--json'],
      process.env,
    );
    expect([status, JSON.parse(stdout).queries.map(({ check }) => check.status)]).toEqual([0, ['ok', 'ok']]);
    expect(await run(['cluster', 'up', '--port', port])).toMatchObject(failure('Is a cluster up already?'));

    const store = join(process.env.PLANISPHERE_HOME, 'store');
    const args = [CLI, 'sql', '--cluster', `127.0.0.1:${port}`, '-c', TABLE, '-c', ENDLESS];
    const interrupted = fixture.cluster.adopt(spawn(process.execPath, args, { stdio: 'ignore' }));
    await eventually(() => expect(filesIn(store).join()).toContain('.query'));
    await end(interrupted);

    expect(await end(up, 'SIGINT')).toBe(0);
    expect(filesIn(store)).toEqual([]);
    expect(/processes: (.*)/.exec(text)[1].split(', ').map(Number).filter(isAlive)).toEqual([]);
    expect(await run(sql('--cluster', `127.0.0.1:${port}`))).toMatchObject(failure('cannot be reached'));
  });

  test.each(['SIGTERM', 'SIGKILL'])('leaves nothing running at a %s, after a worker has died', async (signal) => {
    const port = await freePort();
    const up = spawn(process.execPath, [CLI, 'cluster', 'up', '--workers', '1', '--port', String(port)]);
    onTestFinished(() => end(up, 'SIGTERM'));
    const [, worker] = /processes: (.*)/.exec(await printed(up, /Ctrl-C/));
    process.kill(Number(worker), 'SIGKILL');
    await printed(up, /has ended/);
    // Its children write to the same pipe, which closes with the last of them.
    await Promise.all([once(up, 'close'), end(up, signal)]);
    await expect(once(connect(port, '127.0.0.1'), 'connect')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  });

  test('says how to install Temporal', async () => {
    const args = ['cluster', 'up', '--port', String(await freePort())];
    expect(await run(args, { ...process.env, PATH: inFolder('none') })).toMatchObject(failure('temporalio-cli'));
  });
});

describe('a mistake', () => {
  test.each([
    [{ pool: 'nobody' }, 'UNAVAILABLE', 'the pool "nobody" has no workers'],
    [{ pool: "a' OR 1" }, 'INVALID_ARGUMENT', "a pool's name"],
    [{ namespace: 'absent' }, 'INVALID_ARGUMENT', 'no namespace "absent"'],
    [{ temporalTls: true }, 'UNAVAILABLE', 'cannot be reached'],
    [{ secret: 'short' }, 'INVALID_ARGUMENT', 'at least 16 characters'],
  ])('such as %j is named', async (options, code, message) => {
    const query = async () => (await fixture.open(options)).query(`${TABLE}; ${QUICK}`);
    await expect(query()).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
  });

  test('in the secret or the version turns a front end away', async () => {
    await fixture.cluster.addWorker('main');
    await expect(fixture.open({ pool: 'main', secret: 'not the secret of this cluster' })).rejects.toMatchObject({
      code: 'NOT_ALLOWED',
    });

    const later = inFolder('later');
    cpSync(DIST, later, { recursive: true });
    writeFileSync(join(later, 'package.json'), '{ "type": "module" }');
    const args = sql('--cluster', fixture.cluster.address, '--pool', 'main');
    symlinkSync(join(ROOT, 'node_modules'), join(later, 'node_modules'), 'junction');
    for (const path of readdirSync(later)
      .filter((name) => name.endsWith('.js'))
      .map((name) => join(later, name)))
      writeFileSync(path, readFileSync(path, 'utf8').replace(/\bPROTOCOL_VERSION\s*=\s*\d+/, 'PROTOCOL_VERSION = 999'));
    expect(await run(args, undefined, join(later, 'cli.js'))).toMatchObject(failure('version 999'));
  });

  test('keeps a worker from starting', async () => {
    const worker = (...flags) => run(['worker', '--temporal', fixture.cluster.address, ...flags]);
    expect(await worker('--memory-limit', '512')).toMatchObject(failure('at least 1 MB'));
    expect(await worker('--listen', '0.0.0.0')).toMatchObject(failure('needs TLS'));
    expect(await worker('--temporal', `127.0.0.1:${await freePort()}`)).toMatchObject(failure('cannot be reached'));
    const withoutSecret = { ...process.env, PLANISPHERE_HOME: inFolder('none'), PLANISPHERE_CLUSTER_SECRET: '' };
    expect(await run(['worker', '--temporal', fixture.cluster.address], withoutSecret)).toMatchObject(
      failure('needs a secret'),
    );
  });
});

describe('with TLS', () => {
  let paths, cert, key;

  beforeAll(() => {
    paths = { cert: inFolder('node.pem'), key: inFolder('node.key') };
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=node';
    const extensions = '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE';
    const args = [...`${request} ${extensions}`.split(' '), '-out', paths.cert, '-keyout', paths.key];
    execFileSync('openssl', args, { stdio: 'ignore' });
    [cert, key] = [paths.cert, paths.key].map((path) => readFileSync(path, 'utf8'));
  });

  test('workers serve only a front end that trusts them', async () => {
    const flags = ['--tls-cert', paths.cert, '--tls-key', paths.key, '--tls-ca', paths.cert];
    const [{ address }] = await fixture.cluster.addWorkers(2, 'tls', ...flags);
    expect(address).toMatch(/^https:/);
    await expect(fixture.open({ pool: 'tls' })).rejects.toThrow('is not trusted');
    expect(await rowsOf(await fixture.open({ pool: 'tls', ca: cert }), `${TABLE}; ${QUICK}`)).toEqual(QUICK_ROWS);
  });

  test('Temporal may ask for a certificate', async () => {
    const [host, port] = fixture.cluster.address.split(':');
    const gate = createServer({ cert, key, ca: cert, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
      pipeline(socket, connect(Number(port), host), socket, () => {}),
    );
    await once(gate.listen(0, host), 'listening');
    onTestFinished(() => void gate.close());
    const options = { temporal: `${host}:${gate.address().port}`, pool: 'gated' };
    const flags = ['--temporal-ca', paths.cert, '--temporal-cert', paths.cert, '--temporal-key', paths.key];
    await fixture.cluster.addWorker(options.pool, '--temporal', options.temporal, ...flags);
    await expect(fixture.open({ ...options, temporalTls: { ca: cert } })).rejects.toThrow('cannot be reached');
    const db = await fixture.open({ ...options, temporalTls: { ca: cert, cert, key } });
    expect(await rowsOf(db, `${TABLE}; ${QUICK}`)).toEqual(QUICK_ROWS);
  });
});
