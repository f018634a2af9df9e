import { expect, it } from 'vitest';
import { NewKey } from './access.dto.js';

const expiryOf = (expires_at: string) =>
  NewKey.safeParse({ name: 'bot', scopes: ['read'], expires_at }).data?.expires_at;

it('takes an expiry as people type it', () => {
  expect(expiryOf('2099-06-30')).toEqual(new Date('2099-06-30T00:00:00Z'));
  expect(expiryOf('2099-06-30 14:00 +02:00')).toEqual(new Date('2099-06-30T12:00:00Z'));
});

it.each(['23', '24:00', '30d', '2099', '2020-01-01', '9999-12-31', ''])('refuses the expiry %j', (given) => {
  expect(expiryOf(given)).toBeUndefined();
});
