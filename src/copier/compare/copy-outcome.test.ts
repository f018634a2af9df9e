import { expect, it } from 'vitest';
import { outcomeOf } from './copy-outcome.js';

const EVENT = { madeAt: new Date(1000), facts: { price: 1.1 } };
const delivery = (progress = {}, more = {}) => ({
  ...{ state: 'done', reason: null, message: null, job: { instruction: { action: 'copy' } }, ...more },
  progress: { requests: [], closedLots: {}, ...progress },
});
const filled = (intent, volume: number, price: number, settledMs = 1080) => ({
  ...{ intent, symbol: 'EURUSD', stage: 'completed', result: { volume, price } },
  ...{ handedAt: new Date(1050), settledAt: new Date(settledMs) },
});
const SELL = { kind: 'place', type: 'sell' };
const CLOSE_BUY = { kind: 'close', side: 'buy' };

it('takes a close and an entry that turn a netted copy round as one trade', () => {
  const requests = [filled(CLOSE_BUY, 0.1, 1.0999), filled(SELL, 0.3, 1.0995, 1200)];
  expect(outcomeOf(EVENT, delivery(), requests, 0.0001)).toMatchObject({
    ...{ side: 'sell', lots: 0.4, price: 1.0996, slippage: 0.0004, slippage_pips: 4 },
    ...{ sent_after_ms: 50, delay_ms: 200 },
  });
});

it('does not average an entry with the close that undid it', () => {
  const requests = [filled({ kind: 'place', type: 'buy' }, 0.1, 1.1), filled(CLOSE_BUY, 0.1, 1.09)];
  expect(outcomeOf(EVENT, delivery({}, { state: 'failed' }), requests)).toMatchObject({ lots: 0.1, slippage: 0 });
});

it('has no slippage where a price is not known', () => {
  expect(outcomeOf(EVENT, delivery(), [filled(SELL, 0.1, 0)])).toMatchObject({
    lots: 0.1,
    price: null,
    slippage: null,
  });
});

it("keeps an entry's figures once its request has been deleted", () => {
  const lane = { symbol: 'EURUSD', pipSize: 0.0001 };
  const entry = { lane, side: 'sell', copy: { orderLots: -0.2 }, filledAt: 1.1002, filledMs: 1090 };
  expect(outcomeOf(EVENT, delivery({ entry }), [])).toMatchObject({ lots: 0.2, slippage_pips: -2, delay_ms: 90 });
});
