// Runs Node with these arguments beside a throwaway SeaweedFS server on 127.0.0.1. `weed` must be on the PATH.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { ROOT } from '../build/workspace.js';

const HOST = '127.0.0.1';
const BUCKET = 'planisphere';
const START_ATTEMPTS = 240;
const PORT_FLAGS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

async function freePorts() {
  const servers = PORT_FLAGS.map(() => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(PORT_FLAGS.map((flag, index) => [flag, servers[index].address().port]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function startServer(folder, ports, { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey }) {
  const identity = {
    name: 'tests',
    credentials: [{ accessKey, secretKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));
  const flags = {
    ...ports,
    dir: folder,
    ip: HOST,
    'ip.bind': HOST,
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 256,
    'volume.max': 32,
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.port.iceberg': 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  return spawn('weed', ['server', ...args], { cwd: folder, stdio: 'ignore' });
}

/** The port opens before the server can store anything. */
async function createBucket(server) {
  const client = new S3Client({ forcePathStyle: true, maxAttempts: 1 });
  for (let attempt = 1; ; attempt++) {
    try {
      await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch(() => {});
      return await client.send(new PutObjectCommand({ Bucket: BUCKET, Key: 'ready', Body: 'yes' }));
    } catch (error) {
      if (attempt === START_ATTEMPTS || server.exitCode !== null) throw error;
      await setTimeout(500);
    }
  }
}

const folder = mkdtempSync(join(tmpdir(), 'planisphere-s3-'));
const ports = await freePorts();
for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
const settings = {
  AWS_ENDPOINT_URL: `http://${HOST}:${ports['s3.port']}`,
  AWS_REGION: 'us-east-1',
  AWS_ACCESS_KEY_ID: randomUUID().replaceAll('-', ''),
  AWS_SECRET_ACCESS_KEY: randomUUID(),
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: join(folder, 'none'),
  AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
};
const server = startServer(folder, ports, settings);
Object.assign(process.env, settings, { S3_TEST_BUCKET: BUCKET });
try {
  await once(server, 'spawn').catch(() => {
    throw new Error('weed is not on the PATH. Install it with: micromamba create -p DIR -c conda-forge seaweedfs');
  });
  await createBucket(server);
  const [code] = await once(spawn(process.execPath, process.argv.slice(2), { cwd: ROOT, stdio: 'inherit' }), 'exit');
  process.exitCode = code ?? 1;
} finally {
  if (server.pid !== undefined && server.kill('SIGKILL')) await once(server, 'exit');
  rmSync(folder, { recursive: true });
}
