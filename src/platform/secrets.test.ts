import { expect, it } from 'vitest';
import { Secrets } from './secrets.js';

const secretsUnder = (SECRET_KEY: string) => new Secrets({ SECRET_KEY });
const secrets = secretsUnder('a'.repeat(32));

it('opens what it sealed, which differs each time and does not show the secret', () => {
  const sealed = secrets.seal('pässword', 'host_1');
  expect(secrets.open(sealed, 'host_1')).toBe('pässword');
  expect(sealed).not.toBe(secrets.seal('pässword', 'host_1'));
  expect(Buffer.from(sealed.split('.')[2], 'base64url').toString()).not.toContain('ssword');
});

it("refuses another row's secret, and names a changed SECRET_KEY", () => {
  const sealed = secrets.seal('secret', 'host_1');
  expect(() => secrets.open(sealed, 'host_2')).toThrow();
  expect(() => secretsUnder('b'.repeat(32)).open(sealed, 'host_1')).toThrow(/another SECRET_KEY/);
});
