import { expect, it } from 'vitest';
import { RiskPricing } from './risk-pricing.service.js';

/** Prices a buy of one lot at 2,000 with each stop in turn. The terminal's figure is `factor` times the plain one. */
async function priced(stops: number[], { currency_profit = 'USD', factor = 1 }) {
  let calls = 0;
  const terminal = {
    account: 'a',
    call(_, { volume, price, closePrice }) {
      calls++;
      return Promise.resolve((closePrice - price) * 100 * volume * factor);
    },
  };
  const pricing = new RiskPricing({ terminalOf: () => terminal }, { of: () => new Map() });
  const spec = { name: 'GOLD', currency_profit, contract_size: 100, volume_max: 50 };
  const risks = [];
  for (const sl of stops) {
    const pricer = await pricing.pricerFor({}, 'GOLD', [spec], 'USD');
    risks.push(await pricer.total([{ symbol: 'GOLD', side: 'buy', lots: 1, price: 2000, sl }]));
  }
  return { risks, calls };
}

it("prices further stops by the contract's size once the terminal has agreed with it", async () => {
  expect(await priced([1990, 1999.99, 1500], {})).toEqual({ risks: [1000, 1, 50_000], calls: 1 });
});

it("keeps asking a terminal whose figure is not the contract's", async () => {
  expect(await priced([1990, 1980], { factor: 10 })).toEqual({ risks: [10_000, 20_000], calls: 2 });
});

it('keeps asking where an exchange rate enters the profit, even one that is 1 just now', async () => {
  expect(await priced([1990, 1980], { currency_profit: 'CHF' })).toEqual({ risks: [1000, 2000], calls: 2 });
});
