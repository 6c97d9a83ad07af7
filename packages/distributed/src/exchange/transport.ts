import { BlockList, isIPv6 } from 'node:net';
import { PlanisphereError } from '@planisphere/cascades';

/** In PEM. A worker needs `cert` and `key`. Without `ca`, peers are checked against the authorities that Node trusts. */
export interface TlsOptions {
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  readonly ca?: string | undefined;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** Rows may travel in clear only within one machine. */
export function requireLoopback(host: string): void {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  if (bare === 'localhost' || LOOPBACK.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4')) return;
  throw new PlanisphereError(
    'NOT_ALLOWED',
    `${host} is not a loopback address, so a worker there needs TLS: give it a certificate and a key`,
  );
}

export function addressOf(host: string, port: number, isSecure: boolean): string {
  return `${isSecure ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
