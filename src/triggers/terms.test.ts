import { expect, it } from 'vitest';
import { validate } from '../platform/api/validate.js';
import { sentenceOf } from './sentences.js';
import { termsOf } from './terms.js';
import { TriggerWords } from './words.js';

/** A Wednesday. */
const NOW_MS = Date.parse('2051-01-04T10:00Z');
const ABOVE = { symbol: 'EURUSD', above: 1.12 };
const BUY = { action: 'open', side: 'buy', lots: 1 };

function read(when, then, rest = {}) {
  const words = validate(TriggerWords, { when, then, ...rest });
  return { words, symbol: when.at ? null : (when.symbol ?? null), ...termsOf(words, NOW_MS) };
}

it.each([
  [
    ABOVE,
    {
      action: 'open',
      side: 'long',
      risk: { percent: 0.5 },
      sl: { price: 1.11 },
      tp: { r: 1, part: 50 },
      trailing: { distance: 20 },
    },
    'When the bid of EURUSD rises to 1.12, buy EURUSD risking 0.5%, with a stop loss at 1.11, 50% off 1R away and a trailing stop of 20 pips.',
  ],
  [
    { at: 'Friday 21:00 Europe/Berlin' },
    { action: 'close_all' },
    'At 2051-01-06T20:00:00Z, close every position and cancel every order.',
  ],
  [
    { at: 'Monday 08:00 UTC', symbol: 'EURUSD' },
    { ...BUY, close_at: '17:00 UTC' },
    'At 2051-01-09T08:00:00Z, buy 1 lot of EURUSD, with a close at 2051-01-09T17:00:00Z.',
  ],
  [
    { symbol: 'EURUSD', profit_above: 200 },
    { action: 'close', side: 'all', portion: { percent: 50 }, tag: 'swing' },
    'When the open profit on EURUSD rises to 200, close 50% of the positions on EURUSD tagged "swing".',
  ],
  [
    { profit_below: -50 },
    { action: 'modify', symbol: 'XAUUSD', tp: 'clear', break_even: {} },
    "When the account's open profit falls to -50, give the positions on XAUUSD no take profit and break-even.",
  ],
  [
    ABOVE,
    { action: 'modify', entry: { type: 'limit', price: 1.11 } },
    'When the bid of EURUSD rises to 1.12, put the limit orders on EURUSD at 1.11.',
  ],
])('words %j with %j', (when, then, sentence) => {
  expect(sentenceOf(read(when, then))).toBe(sentence);
});

it('expires in 30 days, and an entry by the time at which it was to close', () => {
  expect(read(ABOVE, BUY).expiresAt).toEqual(new Date('2051-02-03T10:00Z'));
  expect(read(ABOVE, { ...BUY, close_at: '21:00 UTC' }).expiresAt).toEqual(new Date('2051-01-04T21:00Z'));
});

it.each([
  [ABOVE, { ...BUY, sl: { price: 1.125 } }, {}, 'then.sl must be below 1.12'],
  [ABOVE, { ...BUY, side: 'sell', tp: { price: 1.125 } }, {}, 'then.tp must be below 1.12'],
  [ABOVE, { ...BUY, tp: 'clear' }, {}, 'then can clear a level only with modify'],
  [ABOVE, { action: 'open', side: 'buy', risk: { percent: 1 } }, {}, 'then.sl is required with risk'],
  [ABOVE, { ...BUY, close_at: 'in 2 hours' }, {}, 'then.close_at needs a time of day'],
  [ABOVE, { action: 'modify' }, {}, 'then needs one of'],
  [ABOVE, { action: 'close_all', symbol: 'EURUSD' }, {}, 'then.symbol does not go with close_all'],
  [{ at: '21:00 UTC' }, { action: 'close' }, {}, 'then.symbol is required, or use close_all'],
  [{ at: '21:00 UTC' }, { action: 'notify' }, { expires: '20:00 UTC' }, 'expires must be later than when.at'],
  [ABOVE, BUY, { expires: '2053-01-01T00:00Z' }, 'expires must be within a year'],
])('refuses %j with %j and %j', (when, then, rest, message) => {
  expect(() => read(when, then, rest)).toThrow(message);
});
