/** Everything that a gateway needs to dial a host, as one string for an operator to copy. */
import { z } from 'zod';

export const Pairing = z.object({
  /** `wss://`, or `ws://` on loopback. */
  url: z.url({ protocol: /^wss?$/ }),
  secret: z
    .string()
    .min(16)
    .max(200)
    .regex(/^[\w-]+$/),
  /** SHA-256 of the host's certificate, in hexadecimal. Null on loopback, where there is no TLS. */
  fingerprint: z.hash('sha256').nullable(),
});
export type Pairing = z.infer<typeof Pairing>;

/** `wss://SECRET@address:port/#FINGERPRINT`: the address stays readable, and can be corrected by hand. */
export function formatPairing({ url, secret, fingerprint }: Pairing): string {
  return Object.assign(new URL(url), { username: secret, hash: fingerprint ?? '' }).href;
}

export function parsePairing(text: string): Pairing | undefined {
  // A terminal wraps the long string, and a copy of it brings the line breaks along.
  const url = URL.parse(text.replace(/[\s"']/g, ''));
  if (!url) return undefined;
  const fingerprint = url.hash.slice(1).toLowerCase() || null;
  const pairing = Pairing.safeParse({ url: `${url.protocol}//${url.host}`, secret: url.username, fingerprint }).data;
  const secure = url.protocol === 'wss:' ? fingerprint !== null : isLoopback(url.hostname);
  return secure ? pairing : undefined;
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(hostname);
}
