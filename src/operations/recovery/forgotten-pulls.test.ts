import { expect, it } from 'vitest';
import { pullKey, putBackKey } from '../../orders/requests/pull-keys.js';
import { RECOVERED_KEY } from '../../orders/requests/recovered.js';
import { aRequest } from '../../orders/requests/requests.fixture.js';
import { sha256 } from '../../platform/secrets.js';
import { leftOff } from './forgotten-pulls.js';

const recovered = (key: string, fields: object) => aRequest({ idempotencyKey: RECOVERED_KEY + sha256(key), ...fields });
const cancel = (order: string, key: string, stage = 'completed') =>
  recovered(key, { stage, intent: { kind: 'cancel', order, symbol: '' } });

it("finds the orders that a journal shows taken off and not put back, among other people's cancels", () => {
  const journal = [
    cancel('1', pullKey('1', 2)),
    cancel('2', 'a key of its own'),
    cancel('3', pullKey('3', 0)),
    recovered(putBackKey({ ticket: '3', attempt: 1 }), { stage: 'completed' }),
    cancel('4', pullKey('4', 0), 'rejected'),
    cancel('5', pullKey('5', 0), 'unknown'),
    recovered(putBackKey({ ticket: '5', attempt: 0 }), { stage: 'rejected' }),
  ];
  expect(leftOff(journal)).toEqual(['1', '5']);
});
