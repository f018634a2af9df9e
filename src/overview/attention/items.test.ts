import { expect, it } from 'vitest';
import { noticeItem } from './items.js';

it.each([
  ['exit_held_up', 'frozen', {}, '/copiers/cpr'],
  ['exit_held_up', 'frozen', undefined, '/accounts/acc'],
  ['delivery_failed', 'invalid_stops', {}, '/copiers/cpr'],
  ['delivery_failed', 'invalid_stops', undefined, '/accounts/acc'],
  ['delivery_failed', 'account_not_connected', undefined, '/accounts/acc/terminal'],
])('leads from %s for %s, with the copier %j, to %s', (kind, reason, copier, path) => {
  const facts = { account: 'acc', copier: 'cpr', instruction: 'cpy', action: 'close', reason };
  const latest = { id: 'ntc', kind, message: '', facts, createdAt: new Date(0) };
  expect(noticeItem({ latest, count: 1 }, { facts, copier })).toMatchObject({ severity: 'urgent', cure: { path } });
});
