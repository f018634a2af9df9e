import { describe, expect, it } from 'vitest';
import { lossPerLotByTicks, sizeForRisk } from '../../trading/sizing.js';
import { CONTRACTS } from './instruments.js';
import { hedgedMarginOf, marginOf } from './money.js';
import { paperAccount, request } from './paper.fixture.js';
import { roundToCent } from './units.js';

const contract = (code, changes) => ({ ...CONTRACTS.find((listed) => listed.code === code), ...changes });
const terms = { currency: 'USD', leverage: 100, pairQuote: () => undefined };

describe('another currency or contract size', () => {
  it.each([
    // 1,000 USD at 1.26, and a margin of 1,000 EUR.
    [{ currency: 'EUR' }, 'EURUSD', 1.25, 1.26, 793.65, 1000],
    // 1,000 USD and a margin of 2,400 USD, at 1.25.
    [{ currency: 'EUR' }, 'XAUUSD', 2400, 2410, 800, 1920],
    // 100 USD and a margin of 2,500 USD, at 1.6.
    [{ currency: 'GBP' }, 'US500', 5000, 5010, 62.5, 1562.5],
    // No pair has both: 100,000 JPY are 625 USD at 160. The margin is 1,000 USD.
    [{ currency: 'GBP' }, 'USDJPY', 159, 160, 390.63, 625],
    [{ contract_scale: 0.1 }, 'XAUUSD', 2400, 2410, 100, 240],
  ])('with %j, prices a lot of %s from %d to %d', async (settings, symbol, price, closePrice, profit, margin) => {
    const account = await paperAccount(settings);
    for (const [pair, rate] of Object.entries({ EURUSD: 1.25, GBPUSD: 1.6, USDJPY: 160 })) account.hold(pair, rate);
    const deal = { symbol, side: 'buy', volume: 1, price };
    expect(await account.terminal.profit(deal, closePrice)).toBe(profit);
    expect(await account.terminal.margin(deal)).toBe(margin);
    expect(await account.terminal.account()).toMatchObject({ currency: settings.currency ?? 'USD' });
  });
});

describe('sizing a buy by its risk', () => {
  it.each([
    ['EURUSD', 1.1, 1.0975, 0, 250, 0.4, 100],
    ['EURUSD', 1.1, 1.0975, 7, 257, 0.38, 97.66],
    ['USDJPY', 150, 149.5, 0, 334.45, 0.29, 96.99],
    ['EURGBP', 0.85, 0.847, 0, 375, 0.26, 97.5],
    ['XAUUSD', 2400, 2392.5, 0, 750, 0.13, 97.5],
    ['US500', 5000, 4987.5, 0, 125, 0.8, 100],
    ['BTCUSD', 60_000, 58_500, 0, 1500, 0.06, 90],
  ])('%s from %d to %d with commission %d', async (symbol, price, sl, commission, lossPerLot, lots, realRisk) => {
    const account = await paperAccount({ commission_per_lot: commission });
    account.hold('GBPUSD', 1.25);
    const loss = commission - (await account.terminal.profit({ symbol, side: 'buy', volume: 1, price }, sl));
    expect(loss).toBe(lossPerLot);
    expect(sizeForRisk(100, loss, await account.terminal.symbol(symbol))).toMatchObject({ lots, realRisk, fit: 'ok' });

    account.hold(symbol, price);
    await account.open({ symbol, volume: lots, sl });
    account.hold(symbol, sl);
    expect((await account.terminal.account()).balance).toBeCloseTo(10_000 - realRisk, 6);
  });

  it('refuses a risk too small for the least volume', async () => {
    const { terminal } = await paperAccount();
    const loss = -(await terminal.profit({ symbol: 'XAUUSD', side: 'buy', volume: 1, price: 2400 }, 2392.5));
    const size = sizeForRisk(5, loss, await terminal.symbol('XAUUSD'));
    expect(size).toMatchObject({ fit: 'too_small', lots: 0, unroundedLots: 0.0066 });
  });

  it('overshoots on USDJPY when it goes by the tick value at entry', async () => {
    const account = await paperAccount();
    account.hold('USDJPY', 150);
    const symbol = await account.terminal.symbol('USDJPY');
    const loss = roundToCent(lossPerLotByTicks(150, 149.5, symbol));
    expect(loss).toBe(333.33);
    const volume = sizeForRisk(100, loss, symbol).lots;
    expect(volume).toBe(0.3);
    expect(await account.terminal.profit({ symbol: 'USDJPY', side: 'buy', volume, price: 150 }, 149.5)).toBe(-100.33);
  });

  it('counts an index in ticks, not points', async () => {
    const symbol = await (await paperAccount()).terminal.symbol('US500');
    expect(symbol).toMatchObject({ point: 0.01, tick_size: 0.25, tick_value: 2.5, volume_step: 0.1 });
    expect(lossPerLotByTicks(5000, 4987.5, symbol)).toBe(125);
  });
});

describe('margin', () => {
  it.each([
    ['EURUSD', 1, 1.279, 1279],
    ['USDJPY', 1, 144.132, 1000],
    ['XAUUSD', 0.13, 2400, 312],
    ['US500', 0.8, 5000, 2000],
    ['BTCUSD', 0.06, 60_000, 36],
  ])('of %s, %d lots at %d', async (symbol, volume, price, margin) => {
    const account = await paperAccount();
    expect(await account.terminal.margin({ symbol, side: 'buy', volume, price })).toBe(margin);
    account.hold(symbol, price);
    await account.open({ symbol, volume });
    expect(await account.terminal.account()).toMatchObject({ margin, margin_free: 10_000 - margin });
  });

  it.each([
    ['EURUSD', 1.15, 1, 127_900, 1470.85],
    ['BTCUSD', 0.5, 0.06, 6_000_000, 1800],
  ])('of %s at a margin rate of %d', (code, marginRate, lots, openPoints, margin) => {
    const openLots = { side: 'buy', lots, openPoints };
    expect(roundToCent(marginOf(contract(code, { marginRate }), openLots, terms))).toBe(margin);
  });

  it('of a cross converts at the ask for a buy and the bid for a sell', async () => {
    const { terminal } = await paperAccount();
    const deal = { symbol: 'EURGBP', volume: 1, price: 0.85 };
    expect(await terminal.margin({ ...deal, side: 'buy' })).toBe(1100.1);
    expect(await terminal.margin({ ...deal, side: 'sell' })).toBe(1100);
  });

  it('is forecast by a check, which sends nothing', async () => {
    const { terminal } = await paperAccount({ balance: 10_000.17 });
    const result = await terminal.check(request({ symbol: 'USDJPY', volume: 1 }));
    expect(result).toMatchObject({
      retcode: 0,
      comment: 'Done',
      equity: 10_000.17,
      margin: 1000,
      margin_free: 9000.17,
    });
    expect(result.margin_level).toBeCloseTo(1000.017, 6);
    expect(terminal.paperState().sends).toBe(0);
    expect(await terminal.positions()).toEqual([]);
  });

  it('is charged once on lots that cover each other', async () => {
    const account = await paperAccount();
    await account.open({ symbol: 'USDJPY', volume: 1 });
    await account.open({ symbol: 'USDJPY', volume: 1, type: 'sell' });
    expect((await account.terminal.account()).margin).toBe(1000);
    await account.open({ symbol: 'USDJPY', volume: 0.5, type: 'sell' });
    expect((await account.terminal.account()).margin).toBe(1500);
  });

  it('is not charged on covered lots with a hedged contract size of 0', () => {
    const [buys, sells] = ['buy', 'sell'].map((side) => ({ side, lots: 1, openPoints: 150_000 }));
    expect(hedgedMarginOf(contract('USDJPY', { hedgedContractSize: 0 }), buys, sells, terms)).toBe(0);
  });
});

describe('profit', () => {
  it.each([
    ['buy', 0.1, 'USDJPY', 144.132, 144.124, -0.56],
    ['buy', 0.01, 'USDCHF', 0.97898, 0.95758, -22.35],
    ['sell', 1.1, 'XAUUSD', 1969.95, 1969.88, 7.7],
  ])('of a %s of %d %s from %d to %d', async (side, volume, symbol, price, closePrice, profit) => {
    const account = await paperAccount();
    expect(await account.terminal.profit({ symbol, side, volume, price }, closePrice)).toBe(profit);

    account.hold(symbol, price);
    const position = await account.open({ symbol, type: side, volume });
    account.hold(symbol, closePrice);
    expect(await account.terminal.positions()).toMatchObject([{ profit, price_current: closePrice }]);
    expect((await account.terminal.account()).equity).toBeCloseTo(10_000 + profit, 6);
    await account.close(position);
    expect((await account.lists()).deals[1]).toMatchObject({ entry: 'out', profit });
  });

  it('on a cross converts at the side that is worse for the trader', async () => {
    const account = await paperAccount();
    account.hold('USDJPY', 111.38, 111.387);
    const { tick_value, tick_value_loss } = await account.terminal.symbol('EURJPY');
    expect([tick_value.toFixed(5), tick_value_loss.toFixed(5)]).toEqual(['0.89777', '0.89783']);
  });

  it('is null where it cannot be told', async () => {
    const { terminal } = await paperAccount();
    const deal = { symbol: 'EURUSD', side: 'buy', volume: 1, price: 1.1 };
    expect(await terminal.profit({ ...deal, symbol: 'NOPE' }, 1.2)).toBeNull();
    expect(await terminal.profit(deal, 1e308)).toBeNull();
    expect(await terminal.margin({ ...deal, volume: -1 })).toBeNull();
  });

  it('rounds half a cent away from zero, despite floats', () => {
    expect([1.005, -1.005, -0.004, 1e308].map(roundToCent)).toEqual([1.01, -1.01, 0, 1e308]);
  });
});
