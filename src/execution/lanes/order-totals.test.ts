import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readMessage } from '../../hooks/messages/read-message.js';
import { EMPTY_BOOK } from './lanes.js';
import { addOrder } from './order-totals.js';

const NOTHING_HELD = { closed: 0, isHeld: () => false };
const order = (action: string, sentiment: string, quantity: number) =>
  readMessage(JSON.stringify({ ticker: 'A', action, sentiment, quantity }), { format: 'traderspost', units: {} })
    .message;

it("opens a strategy's own position on every flip, whatever the lane closed", () => {
  const property = fc.property(fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 20 }), (tenths) => {
    let [book, before] = [EMPTY_BOOK, 0];
    for (const after of tenths) {
      if (after === before) continue;
      const sentiment = after > 0 ? 'long' : after < 0 ? 'short' : 'flat';
      const message = order(after > before ? 'buy' : 'sell', sentiment, Math.abs(after - before) / 10);
      const added = addOrder(book, 'hk', message, { closed: 0, isHeld: () => true });
      if (after * before <= 0 && after !== 0) expect(added.opens).toBe(Math.abs(after) / 10);
      [book, before] = [added.book, after];
    }
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

it('goes by what the lane held where it has no total, and opens in full an order too small to be a flip', () => {
  const opens = (quantity: number) =>
    addOrder(EMPTY_BOOK, 'hk', order('sell', 'short', quantity), { ...NOTHING_HELD, closed: 1 }).opens;
  expect([2, 1, 0.5].map(opens)).toEqual([1, 1, 0.5]);
});

it('opens the same again for a flip that is sent again', () => {
  let book = EMPTY_BOOK;
  const opened = [order('buy', 'long', 1), order('sell', 'short', 2), order('sell', 'short', 2)].map((message) => {
    const added = addOrder(book, 'hk', message, NOTHING_HELD);
    book = added.book;
    return added.opens;
  });
  expect(opened).toEqual([1, 1, 1]);
});
