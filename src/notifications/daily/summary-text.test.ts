import { expect, it } from 'vitest';
import { byMoney } from './day-figures.js';
import { summaryText } from './summary-text.js';

const PERIOD = { fromMs: Date.parse('2027-01-04T22:00Z'), endMs: Date.parse('2027-01-05T22:00Z'), zone: 'UTC' };

function day(name: string, net: number, more = {}) {
  const score = { net, trades: 1, wins: 1, losses: 0 };
  const size = { symbol: name, side: 'buy', lots: 0.1 };
  return {
    ...score,
    name,
    currency: 'USD',
    money: 'real',
    open_profit: 0.1,
    by_strategy: [{ ...score, strategy: name, name }],
    extremes: [{ ...size, net, strategy: name }],
    open: [{ ...size, trades: 1 }],
    ...more,
  };
}

const textOf = (days, gaps: string[] = []) => summaryText({ ...PERIOD, groups: byMoney(days), gaps });

it('adds only the same money in the same currency, and keeps every digit', () => {
  const text = textOf([
    day('A', 7, { money: 'paper' }),
    day('B', 5, { money: 'demo' }),
    day('C', 0.1),
    day('D', 0.2),
    day('E', 0.00012, { currency: 'BTC' }),
  ]);
  expect(text.match(/^\w+ money: .*? [A-Z]{3}/gm)).toEqual([
    'Real money: +0.30 USD',
    'Real money: +0.00012 BTC',
    'Demo money: +5.00 USD',
    'Paper money: +7.00 USD',
  ]);
});

it('gives no open profit while a part of it is unknown', () => {
  expect(textOf([day('A', 1), day('B', 1)])).toContain('Open now: 2 trades, at +0.20 USD\n');
  expect(textOf([day('A', 1), day('B', 1, { open_profit: null })])).toContain('Open now: 2 trades\n');
});

it.each([1, 4, 500])('fits Telegram with 500 accounts in %i currencies, and says what it leaves out', (currencies) => {
  const days = Array.from({ length: 500 }, (_, index) =>
    day(`${index}\nReal money: ${'💶'.repeat(30)}`, 1e9, { currency: `C${index % currencies}` }),
  );
  const text = textOf(days, Array(500).fill(`"${'x'.repeat(80)}" is stopped.`));
  expect(text.length).toBeLessThanOrEqual(4096);
  expect(text.isWellFormed()).toBe(true);
  expect(text).toContain('Trades of 497 more accounts may be missing too.');
  const leftOut = Number(/has (\d+) more totals/.exec(text)?.[1] ?? 0);
  expect(text.match(/^Real money/gm).length + leftOut).toBe(currencies);
});
