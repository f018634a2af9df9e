import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { Config } from './config.js';
import { ApiError } from './errors.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/**
 * Encrypts what must be stored and read back, with AES-256-GCM: `v1.<key id>.<iv, tag and ciphertext>`.
 * `owner` is the id of the row that holds the secret, so that it cannot be copied to another row and opened there.
 */
@Injectable()
export class Secrets {
  private readonly current: SealingKey;
  private readonly keys: SealingKey[];

  constructor(@Inject(Config) { SECRET_KEY, PREVIOUS_SECRET_KEY }: Pick<Config, 'SECRET_KEY' | 'PREVIOUS_SECRET_KEY'>) {
    this.current = deriveKey(SECRET_KEY);
    this.keys = [this.current, ...(PREVIOUS_SECRET_KEY ? [deriveKey(PREVIOUS_SECRET_KEY)] : [])];
  }

  seal(secret: string, owner: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.current.bytes, iv).setAAD(Buffer.from(owner));
    const ciphertext = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
    return `v1.${this.current.id}.${Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString('base64url')}`;
  }

  open(sealed: string, owner: string): string {
    const key = this.keyOf(sealed);
    if (!key) {
      const advice = 'Set PREVIOUS_SECRET_KEY to that one, or enter the secret again.';
      throw new ApiError('engine_unavailable', `The secret of ${owner} was stored under another SECRET_KEY. ${advice}`);
    }
    const bytes = Buffer.from(sealed.split('.')[2] ?? '', 'base64url');
    const decipher = createDecipheriv('aes-256-gcm', key.bytes, bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }

  sealedUnder(sealed: string): 'current' | 'previous' | 'lost' {
    const key = this.keyOf(sealed);
    return key === this.current ? 'current' : key ? 'previous' : 'lost';
  }

  private keyOf(sealed: string): SealingKey | undefined {
    return this.keys.find((key) => sealed.startsWith(`v1.${key.id}.`));
  }
}

interface SealingKey {
  id: string;
  bytes: Buffer;
}

function deriveKey(secretKey: string): SealingKey {
  const bytes = Buffer.from(hkdfSync('sha256', secretKey, '', 'fillgate secrets v1', 32));
  return { id: sha256(bytes.toString('hex')).slice(0, 8), bytes };
}
