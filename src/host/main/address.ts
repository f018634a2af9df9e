import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

const WILDCARDS = ['0.0.0.0', '::'];

/** Where a gateway can reach a host that listens on `bind`. */
export function reachableAddress(bind: string, interfaces = networkInterfaces()): string {
  if (!WILDCARDS.includes(bind)) return bind;
  const outside = Object.values(interfaces)
    .flat()
    .find((candidate) => candidate?.family === 'IPv4' && !candidate.internal);
  return outside?.address ?? '127.0.0.1';
}

export function hostUrl(address: string, port: number, tls: boolean): string {
  return `${tls ? 'wss' : 'ws'}://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
