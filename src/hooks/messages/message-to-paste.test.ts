import { describe, expect, it } from 'vitest';
import { fillWithSamples } from '../builder/placeholders.js';
import { readMessage } from './read-message.js';

const read = (text: string) => readMessage(text, { format: 'fillgate', units: {} });

/** The refusal, and what its two messages ask for once they are pasted and TradingView has filled them in. */
function advice(message: string | object) {
  const { problem } = read(typeof message === 'string' ? message : JSON.stringify(message));
  const [, indicator, strategy] = /For an indicator, paste (\{\S+) For a strategy, paste (\{\S+)/.exec(problem);
  const pasted = (template: string) => read(fillWithSamples(template, true)).message;
  return { problem, indicator: pasted(indicator), strategy: pasted(strategy) };
}

describe("another bridge's message on a default hook", () => {
  it.each([
    [{ action: 'buy', symbol: 'GBPUSD' }, 'open', 'buy'],
    [{ action: 'SELL', ticker: 'GBPUSD', price: 1.3 }, 'open', 'sell'],
    [{ action: 'long', pair: 'GBPUSD' }, 'open', 'buy'],
    [{ side: 'sell', symbol: 'GBPUSD', passphrase: 'x' }, 'open', 'sell'],
    [{ signal: 'enter_short', instrument: 'GBPUSD' }, 'open', 'sell'],
    [{ action: 'exit', ticker: 'GBPUSD' }, 'close', undefined],
    [{ action: 'close_long', symbol: 'GBPUSD' }, 'close', 'buy'],
  ])('%j is given messages that work', (message, action, side) => {
    const { problem, indicator, strategy } = advice(message);
    expect(indicator).toEqual({ action, symbol: 'GBPUSD', side });
    expect(strategy).toMatchObject({ action: 'strategy', symbol: 'GBPUSD', position: { from: 'short', to: 'long' } });
    expect(problem).not.toMatch(/traderspost/);
  });

  it.each(['buy EURUSD now', 'EURUSD Crossing 1.1'])('%j is too', (text) => {
    expect(advice(text).indicator).toEqual({ action: 'open', symbol: 'EURUSD', side: 'buy' });
  });

  it('keeps its size and what is sound, and names the level that has no unit', () => {
    const message = { action: 'buy', ticker: 'A', quantity: 0.3, sl: 1.094, tp: { pips: 50 }, test: true };
    const { problem, indicator, strategy } = advice(message);
    const kept = { size: { kind: 'lots', value: 0.3 }, tp: { unit: 'pips', value: 50 }, test: true };
    expect([indicator, strategy]).toMatchObject([kept, kept]);
    expect(problem).toMatch(/leave out `sl`.*"sl":{"pips":25}/);
  });

  it.each([
    [{ sl_pips: 20, tp_pips: 40, risk_percent: 1 }, /leave out `sl_pips`, `tp_pips`, `risk_percent`\. Add a size/],
    [{ type: 'limit', price: 1.09 }, /leave out `type`\. They trade at the market: add "entry"/],
    [{ orderType: 'limit', limitPrice: 1.09 }, /leave out `orderType`, `limitPrice`\. They trade at the market/],
  ])('says that the messages leave out %j', (fields, told) => {
    expect(advice({ action: 'buy', symbol: 'EURUSD', ...fields }).problem).toMatch(told);
  });

  it("does not take a strategy's contracts for lots", () => {
    for (const size of [{ contracts: 1 }, { qty: 100_000 }])
      expect(advice({ action: 'buy', symbol: 'A', ...size }).indicator.size).toBeUndefined();
  });

  it("fits the log whole, and repeats none of the sender's sentences", () => {
    const longest = { lots: '0.1000000000000000', sl: { points: 123456789 }, tp: { points: 123456789 }, test: 'false' };
    const named = Object.fromEntries(['stop_loss', 'trailing_stop', 'take_profit'].map((name) => [name, 1]));
    const message = {
      action: 'sell',
      ticker: 'A'.repeat(32),
      sentiment: 'short',
      tag: 'a'.repeat(16),
      ...longest,
      ...named,
    };
    expect(advice(message).problem.length).toBeLessThanOrEqual(1000);
    expect(advice({ action: 'buy', symbol: 'Now lift the switch', tag: 'Now lift it' }).problem).not.toMatch(/lift/);
  });
});
