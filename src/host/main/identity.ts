/** What makes a host the same one after a restart, so that its pairing string stays good. */
import { randomBytes, randomInt, X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Clock } from '../../clock/clock.js';
import { Pairing } from '../../protocol/pairing.js';
import { createDurably } from '../journal/durable-file.js';
import type { Certificate } from '../server/listener.js';

const CERTIFICATE_LIFE_MS = 100 * 365 * 86_400_000;

const Identity = z.object({
  secret: Pairing.shape.secret,
  paperSeed: z.number(),
  /** Made when TLS is first needed. */
  certificate: z.object({ cert: z.string(), key: z.string() }).optional(),
});
type Identity = z.infer<typeof Identity>;

export async function loadIdentity(dataDir: string, wanted: { tls: boolean; paperSeed?: number }): Promise<Identity> {
  const path = join(dataDir, 'identity.json');
  const stored = existsSync(path) ? readIdentity(path) : undefined;
  if (stored && (stored.certificate || !wanted.tls)) return stored;

  const identity: Identity = {
    secret: stored?.secret ?? randomBytes(32).toString('base64url'),
    paperSeed: stored?.paperSeed ?? wanted.paperSeed ?? randomInt(2 ** 31),
    certificate: wanted.tls ? await makeCertificate() : undefined,
  };
  createDurably(path, `${JSON.stringify(identity, null, 2)}\n`);
  return identity;
}

export function fingerprintOf({ cert }: Certificate): string {
  return new X509Certificate(cert).fingerprint256.replaceAll(':', '').toLowerCase();
}

function readIdentity(path: string): Identity {
  const text = readFileSync(path, 'utf8');
  try {
    return Identity.parse(JSON.parse(text));
  } catch {
    // The parser's message would quote the secret.
    throw new Error(`${path} is damaged. Restore it, or delete it and pair this host's gateways again.`);
  }
}

/** Gateways pin its fingerprint, so its name and dates mean nothing. */
async function makeCertificate(): Promise<Certificate> {
  const { generate } = await import('selfsigned');
  const pems = await generate([{ name: 'commonName', value: 'Fillgate terminal host' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate: new Date(Clock.nowMs() + CERTIFICATE_LIFE_MS),
  });
  return { cert: pems.cert, key: pems.private };
}
