import { expect, it } from 'vitest';
import { newId } from '../../platform/ids.js';
import { draftRequest } from '../../trading/complete-request.js';
import { recoverRequest } from './recovered.js';
import { BUY, TAG, closeOf, targeting } from './requests.fixture.js';

const recover = (intent, outcome: object = { kind: 'silent' }) =>
  recoverRequest(
    { request: newId('req'), keyHash: 'abc', atMs: Date.now(), outcome: { ...outcome, sent: draftRequest(intent) } },
    { accountId: 'acc_1', workspaceId: 'ws_1', hostId: 'host_1', journal: 'j' },
  );

it.each([
  BUY,
  { ...BUY, type: 'sell_limit', price: 1.2 },
  closeOf('7'),
  { ...closeOf('7'), side: 'sell' },
  { kind: 'close_by', ...targeting('7'), position_by: '8', identifier_by: '8', comment: TAG },
  { kind: 'levels', ...targeting('7'), sl: 1, tp: 2 },
  { kind: 'modify', order: '9', symbol: 'EURUSD', price: 1.05 },
  { kind: 'cancel', order: '9', symbol: '' },
])('makes an intent that would send the same: %j', (intent) => {
  expect(draftRequest(recover(intent).intent)).toEqual(draftRequest(intent));
});

it('follows a close without an answer, which bars another, and frees the position of one that filled', () => {
  expect(recover(closeOf('7'))).toMatchObject({ stage: 'unknown', claim: '7', followAt: expect.any(Date) });
  const filled = { kind: 'answered', position: '7', result: { retcode: 10009, order: '9' } };
  expect(recover(closeOf('7'), filled)).toMatchObject({ stage: 'completed', claim: null, followAt: null });
});
