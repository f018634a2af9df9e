import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addOrder } from '../../execution/lanes/order-totals.js';
import { NOTHING_OWNED } from '../../execution/lanes/ownership.js';
import { readMessage } from './read-message.js';

const NOTHING_HELD = { closed: 0, isHeld: () => false };
const order = (action: string, sentiment: string, quantity: number) =>
  readMessage(JSON.stringify({ ticker: 'A', action, sentiment, quantity }), { format: 'traderspost', units: {} })
    .message;

it("opens a strategy's own position on every flip, whatever the lane closed", () => {
  const property = fc.property(fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 20 }), (tenths) => {
    let [ownership, before] = [NOTHING_OWNED, 0];
    for (const after of tenths) {
      if (after === before) continue;
      const sentiment = after > 0 ? 'long' : after < 0 ? 'short' : 'flat';
      const message = order(after > before ? 'buy' : 'sell', sentiment, Math.abs(after - before) / 10);
      const added = addOrder(ownership, 'hk', message, { closed: 0, isHeld: () => true });
      if (after * before <= 0 && after !== 0) expect(added.opens).toBe(Math.abs(after) / 10);
      [ownership, before] = [added.ownership, after];
    }
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

it('goes by what the lane held where it has no total, and opens in full an order too small to be a flip', () => {
  const opens = (quantity: number) =>
    addOrder(NOTHING_OWNED, 'hk', order('sell', 'short', quantity), { ...NOTHING_HELD, closed: 1 }).opens;
  expect([2, 1, 0.5].map(opens)).toEqual([1, 1, 0.5]);
});

it('opens the same again for a flip that is sent again', () => {
  let ownership = NOTHING_OWNED;
  const opened = [order('buy', 'long', 1), order('sell', 'short', 2), order('sell', 'short', 2)].map((message) => {
    const added = addOrder(ownership, 'hk', message, NOTHING_HELD);
    ownership = added.ownership;
    return added.opens;
  });
  expect(opened).toEqual([1, 1, 1]);
});
