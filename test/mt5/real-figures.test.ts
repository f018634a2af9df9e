/** The figures of a real terminal: binary tails, wrong tick values, bonuses and a catalogue of 12,000 symbols. */
import { describe, expect, it } from 'vitest';
import { createHook } from '../hooks/hook-client.mjs';
import { BUY, BUY_LIMIT, begin, open, PATIENT } from '../promises/trading.js';
import { bodyOf, eventually } from '../support/index.js';
import { useMt5Stack } from './stack.js';

const stack = await useMt5Stack({ env: { ...PATIENT, SETTLING_TIME_MS: 2000 } });
const SET_LEVELS = 6;

async function accountFor({ onTestFinished }, settings = {}) {
  const account = await stack.mt5Account(settings, { zone: 'new_york_close' });
  onTestFinished(() => account.post('/stop'));
  return account;
}

describe.concurrent('binary tails', () => {
  it('do not make a break-even stop be sent again', async (test) => {
    const prices = { EURUSD: [1.10004, 1.10014], GBPUSD: [1.25, 1.25012] };
    const account = await accountFor(test, { prices });
    const hook = await createHook(stack, { targets: [account] });
    const entry = { action: 'open', side: 'buy', lots: 0.1 };
    await hook.run({ ...entry, symbol: 'EURUSD', break_even: { trigger: 10, offset: 1 } });
    await hook.run({ ...entry, symbol: 'GBPUSD', trailing: { distance: 10, start: 50 } });
    const stopsSent = (symbol: string) =>
      account.broker.sent.filter((sent) => sent.action === SET_LEVELS && sent.symbol === symbol).map(({ sl }) => sl);

    account.setPrice('EURUSD', 1.102, 1.1021);
    await eventually(() => expect(stopsSent('EURUSD')).toEqual([1.10024]));
    // Each move of the other position's stop shows that the stops were looked at once more.
    for (const [bid, ask, sl] of [
      [1.26, 1.26012, 1.259],
      [1.27, 1.27012, 1.269],
      [1.28, 1.28012, 1.279],
    ]) {
      account.setPrice('GBPUSD', bid, ask);
      await eventually(() => expect(stopsSent('GBPUSD').at(-1)).toBe(sl));
    }
    expect(stopsSent('EURUSD')).toEqual([1.10024]);
    expect(await account.positions()).toMatchObject([{ price_open: 1.10014, sl: 1.10024, volume: 0.1 }, {}]);
  });

  it.for([1.09876, 1.0987599999999997])('do not hide that a stop sent as %d was set', async (sl, test) => {
    const account = await accountFor(test);
    const position = await open(account);
    await bodyOf(account.placeOrder(BUY_LIMIT));
    const [{ ticket }] = await account.orders();

    for (const [path, change] of [
      [`/positions/${position}`, { sl }],
      [`/orders/${ticket}`, { price: sl, sl: 1.04024 }],
    ]) {
      account.inject('none_executed');
      const { request } = await bodyOf(account.patch(path, change));
      expect(await account.settled(request)).toMatchObject({ state: 'executed', settlement: 'evidence' });
    }
  });
});

it('learns the commission from the deals, and sizes and judges by it', async (test) => {
  const account = await accountFor(test, { commission_per_lot: 7, prices: { EURUSD: [1.1, 1.1001] } });
  const size = () =>
    bodyOf(account.post('/orders/size', { symbol: 'EURUSD', side: 'buy', risk_amount: 100, sl_pips: 5 }));
  expect(await size()).toMatchObject({ volume: 2, commission_per_lot: 0 });
  await bodyOf(account.close(await open(account)));
  expect(await size()).toMatchObject({ volume: 1.75, commission_per_lot: 7 });
  await bodyOf(account.put('/limits', { max_risk_per_trade: { amount: 100 } }));
  expect((await account.placeOrder({ ...BUY, volume: 2, sl: 1.0996 })).body.value).toBe(114);
});

describe.concurrent('a wrong tick value', () => {
  const prices = { XAUUSD: [2400, 2400.2], US500: [5000, 5000.5], USDJPY: [150, 150.012] };

  it('is corrected, also for a symbol that was not in Market Watch', async (test) => {
    const account = await accountFor(test, { prices });
    const { symbols } = await bodyOf(account.get('/broker-symbols?names=XAUUSD,US500,USDJPY'));
    expect(symbols.map(({ tick_value }) => tick_value)).toEqual([1, 2.5, 0.6666666667]);
  });

  it('does not let a trade past a limit on its risk', async (test) => {
    const account = await accountFor(test, { prices });
    await bodyOf(account.put('/limits', { max_risk_per_trade: { amount: 100 } }));
    const gold = { symbol: 'XAUUSD', type: 'buy', sl: 2390.2 };

    const refused = await account.placeOrder({ ...gold, volume: 0.5 });
    expect(refused.body).toMatchObject({ state: 'not_sent', rule: 'max_risk_per_trade', value: 500 });
    await open(account, { ...gold, volume: 0.1 });
    await open(account, { symbol: 'US500', type: 'buy', volume: 1, sl: 4990.5 });
  });

  it('is not used when the terminal cannot price a loss', async (test) => {
    const account = await accountFor(test, { prices });
    account.broker.fail('order_calc_profit', { code: -2 });
    const size = (symbol: string, sl: number) =>
      account.post('/orders/size', { symbol, side: 'buy', risk_amount: 100, sl });

    expect((await size('XAUUSD', 2390.2)).body).toMatchObject({ error: 'terminal_error' });
    expect((await size('USDJPY', 149.512)).body).toMatchObject({ loss_per_lot: 333.33 });
  });

  it('does not reach a paper account that follows the terminal', async (test) => {
    const source = await accountFor(test, { prices });
    const paper = await stack.paperAccount({ follows: source.id, symbols: ['XAUUSD', 'US500'], prices: {} });
    const { tick_value } = await eventually(() => bodyOf(paper.get('/symbols/XAUUSD')));
    expect(tick_value).toBe(1);
  });
});

it('takes a bonus, and credit that is taken back, for neither gain nor loss', async (test) => {
  const account = await accountFor(test);
  await bodyOf(account.put('/limits', { daily_loss: { amount: 300 } }));
  await open(account, { ...BUY, volume: 1, sl: 1.098 });

  account.broker.paper.transfer('bonus', 5000);
  account.broker.paper.transfer('so_compensation_credit', -2000);
  // A loss after them is booked only once they have been accounted for.
  account.setPrice('EURUSD', 1.0991, 1.0992);
  await bodyOf(account.post('/positions/close'));

  expect(await bodyOf(account.get())).toMatchObject({ balance: 9900, credit: 3000, equity: 12_900 });
  await eventually(async () => {
    const [{ loss_book }] = await stack.sql('SELECT loss_book FROM accounts WHERE id = ?', [account.id]);
    expect(JSON.parse(loss_book)).toMatchObject({ balance: 9900 });
  });
  expect((await bodyOf(account.get('/risk'))).gauges.daily_loss).toMatchObject({ used: 100 });
  expect(await bodyOf(account.get('/performance'))).toMatchObject({ net: -100, transfers: 13_000 });
});

describe('with 12,000 symbols', () => {
  it('an alert and a rejection find the spelling without reading them all', async (test) => {
    const account = await accountFor(test, { shares: 12_000, symbol_suffix: '.r' });
    const hook = await createHook(stack, { targets: [account] });
    await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 });
    expect(await account.positions()).toMatchObject([{ symbol: 'EURUSD.r' }]);
    expect((await account.placeOrder(BUY)).body.message).toContain('It has EURUSD.r.');
    expect(account.broker.mostSymbolsListed).toBe(1);
  });

  it('one that cannot join Market Watch is still described', async (test) => {
    const account = await accountFor(test, { shares: 12_000 });
    expect(await bodyOf(account.get('/broker-symbols?names=EURUSD,SHARE1'))).toMatchObject({
      symbols: [{ tick_value: 1 }, { name: 'SHARE1', volume_step: 1, tick_value: 0 }],
    });
  });

  it('an order that comes during a search keeps its sidecar', async (test) => {
    const account = await accountFor(test, { shares: 12_000 });
    const search = begin(account.get('/symbols?search=SHARE11999'));
    await eventually(() => expect(account.broker.calls('symbols_get')).toBe(1), { intervalMs: 1 });
    await open(account);

    expect((await search).body).toMatchObject([{ name: 'SHARE11999' }]);
    expect(account.broker.calls('initialize')).toBe(1);
  });
});
