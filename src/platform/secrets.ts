import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { Config } from './config.js';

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
  private readonly key: Buffer;
  private readonly keyId: string;

  constructor(@Inject(Config) config: Config) {
    this.key = Buffer.from(hkdfSync('sha256', config.SECRET_KEY, '', 'fillgate secrets v1', 32));
    this.keyId = sha256(this.key.toString('hex')).slice(0, 8);
  }

  seal(secret: string, owner: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, iv).setAAD(Buffer.from(owner));
    const ciphertext = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
    return `v1.${this.keyId}.${Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString('base64url')}`;
  }

  open(sealed: string, owner: string): string {
    const [, keyId, packed = ''] = sealed.split('.');
    if (keyId !== this.keyId) throw new Error(`The secret of ${owner} was stored under another SECRET_KEY.`);
    const bytes = Buffer.from(packed, 'base64url');
    const decipher = createDecipheriv('aes-256-gcm', this.key, bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }
}
