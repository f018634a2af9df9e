import { describe, expect, it } from 'vitest';
import { FORMATS } from './message.js';
import { readMessage, redactSecrets } from './read-message.js';

const read = (text: string, format = 'fillgate') => readMessage(text, { format, units: {} });
const fill = (side: string, contracts: unknown, after: unknown, ticker = 'EURUSD') =>
  `order ${side} @ ${contracts} filled on ${ticker}. New strategy position is ${after}`;

describe("TradingView's default strategy message", () => {
  it.each(FORMATS)('is a strategy on a %s hook', (format) => {
    const position = { from: 'flat', fromSize: 0, to: 'long', size: 3 };
    expect(read(fill('buy', 3, 3), format)).toStrictEqual({
      message: { action: 'strategy', symbol: 'EURUSD', position },
    });
  });

  it.each([
    ['sell', 3, 0, 'long 3 flat 0'],
    ['sell', 6, -3, 'long 3 short 3'],
    ['buy', 1, -2, 'short 3 short 2'],
    ['buy', 0.1, 0.3, 'long 0.2 long 0.3'],
    ['buy', 0.3, '0.30000000000000004', 'flat 0 long 0.30000000000000004'],
    ['sell', 0.3, '5.551115123125783e-17', 'long 0.3 flat 0'],
  ])('%s %s to %s goes %s', (side, contracts, after, moves) => {
    const { from, fromSize, to, size } = read(fill(side, contracts, after)).message.position;
    expect(`${from} ${fromSize} ${to} ${size}`).toBe(moves);
  });

  it.each(['BTCUSDT.P', 'NQ1!', 'BRK.B', 'OANDA:XAUUSD'])('keeps the ticker %s whole', (ticker) => {
    expect(read(fill('buy', 1, 1, ticker)).message.symbol).toBe(ticker);
  });

  it('is read however it is spaced', () => {
    const typed = '\ufeffOrder  BUY @ 3\r\nfilled on EURUSD.\nNew strategy position is 3.\r\n';
    expect(read(typed)).toEqual(read(fill('buy', 3, 3)));
  });

  it.each(FORMATS)('gives each strategy a lane on a %s hook, whatever its inputs', (format) => {
    const tagOf = (title: string) => read(`${title}: ${fill('buy', 1, 1)}`, format).message.tag;
    expect(['Trend', 'Trend (10, 3)', 'Trend (14, close, (a): b)'].map(tagOf)).toEqual(['Trend', 'Trend', 'Trend']);
    expect(new Set(['Moving average 1 (9)', 'Moving average 2 (9)', 'A, B, C'].map(tagOf)).size).toBe(3);
    expect(tagOf('MA (fast) v2 (10)')).not.toBe(tagOf('MA (slow) v2 (10)'));
    const named = `EMA20 (9): ${fill('buy', 1, 1)}`;
    expect(redactSecrets(named, format)).toBe(named);
  });

  it.each([
    [fill('{{strategy.order.action}}', '{{strategy.order.contracts}}', '{{strategy.position_size}}'), /not filled in/],
    [fill('buy', '1,5', '1,5'), /has a comma/],
    [fill('buy', 1, '1e999'), /too large/],
    [`${fill('buy', 1, 1)} sl=1.09`, /Text follows/],
  ])('%j is refused', (text, cause) => expect(read(text).problem).toMatch(cause));
});
