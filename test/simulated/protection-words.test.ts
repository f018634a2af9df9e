/** Levels in R, a break-even that covers the costs, and a closing time, from the alert to the broker. */
import { describe, expect, it } from 'vitest';
import { sum } from '../../dist/trading/grid.js';
import { BUY, DONE, EURUSD, KINDS, SELL, hookedAccount, refused, traceOf, untilPositions } from '../hooks/alerts.js';
import { PATIENT, dealsOf, noticesOf } from '../promises/trading.js';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ env: PATIENT });
const hooked = (options?) => hookedAccount(stack, options);
const MODIFY = { action: 'modify', ...EURUSD };
const inSeconds = (seconds: number) => new Date(Clock.nowMs() + seconds * 1000).toISOString();
const byHand = (account, volume) => account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume });

describe.concurrent('levels in R', () => {
  it('take half at 1R and trail the rest, by a distance that the moving stop does not change', async () => {
    const { account, run } = await hooked();
    const delivery = await run({
      ...BUY,
      lots: 1,
      sl: { price: 1.0983, buffer_pips: 2 },
      tp: { r: 1, part: 50 },
      trailing: { distance: { r: 1 }, start: { r: 1 } },
    });
    expect(traceOf(delivery)).toContain('closes 0.5 at 1.1021');
    await untilPositions(account, [{ volume: 1, sl: 1.0981, tp: 0 }]);
    await account.setPrice('EURUSD', 1.1021, 1.1022);
    await untilPositions(account, [{ volume: 0.5, sl: 1.1001 }]);
    await account.setPrice('EURUSD', 1.11, 1.1101);
    await untilPositions(account, [{ volume: 0.5, sl: 1.108 }]);
  });

  it('count from the price at which the entry really filled', async () => {
    const { account, send, outcome, owned } = await hooked();
    await account.inject('slow', { ms: 3000 });
    const tp = [1, 2].map((r) => ({ r, part: 50 }));
    const alert = await send({ ...BUY, lots: 1, sl: { price: 1.0981 }, tp, break_even: { trigger: { r: 1 } } });
    await eventually(async () => expect(await account.sends()).toBe(1));
    await account.setPrice('EURUSD', 1.1005, 1.1006);
    expect(await outcome(alert)).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ price_open: 1.1006, sl: 1.0981, tp: 1.1056 }]);
    expect((await owned()).managed_stops).toMatchObject([
      { ladder: [{ price: 1.1031 }], break_even: { trigger: 0.0025, trigger_unit: 'distance' } },
    ]);
  });

  it("count from a pending order's price, and from the stop that a change gives it", async () => {
    const { account, run } = await hooked();
    await run({ ...SELL, entry: { type: 'limit', price: 1.11 }, sl: { distance: 0.003 }, tp: { r: 2 } });
    expect(await account.orders()).toMatchObject([{ sl: 1.113, tp: 1.104 }]);
    await run({ ...MODIFY, sl: { pips: 10 }, tp: { r: 3 } });
    expect(await account.orders()).toMatchObject([{ sl: 1.111, tp: 1.107 }]);
  });

  it.each(KINDS)('are the first risk in a change, after the stop has moved, on a %s account', async (margin_mode) => {
    const { account, run } = await hooked({ margin_mode });
    await run({ ...BUY, sl: { pips: 20 } });
    await account.setPrice('EURUSD', 1.102, 1.1021);
    await run({ ...MODIFY, sl: { price: 1.101 } });
    expect(await run({ ...MODIFY, tp: { r: 3 } })).toMatchObject(DONE);
    expect(await account.positions()).toMatchObject([{ sl: 1.101, tp: 1.1061 }]);
  });

  it('go by the present stop of a position that opened without one, and are refused without that', async () => {
    const { account, run } = await hooked();
    await run(BUY);
    expect(await run({ ...MODIFY, tp: { r: 2 } })).toMatchObject(refused('invalid_stops', /R is not known/));
    await run({ ...MODIFY, sl: { pips: 30 } });
    await run({ ...MODIFY, tp: { r: 2 } });
    expect(await account.positions()).toMatchObject([{ tp: 1.1061 }]);
  });

  it('name a stop on the wrong side as the cause', async () => {
    const delivery = await (await hooked()).run({ ...BUY, sl: { price: 1.11 }, tp: { r: 2 } });
    expect(delivery).toMatchObject(refused('invalid_stops', /The stop loss comes to 1.11/));
  });
});

describe.concurrent('break-even', () => {
  const netOf = async (account) =>
    sum((await dealsOf(account)).flatMap(({ profit, commission, swap }) => [profit, commission, swap]));

  it.each([
    ['EURUSD', 'buy', [1.1, 1.1001], [1.102, 1.1021], 1.10017],
    ['USDJPY', 'sell', [150, 150.01], [149.8, 149.81], 149.989],
  ])('nets no loss on a %s %s, with no further tick', async (symbol, side, first, later, sl) => {
    const { account, run } = await hooked({ commission_per_lot: 7, prices: { [symbol]: first } });
    await run({ ...BUY, symbol, side, lots: 1 });
    await account.setPrice(symbol, ...later);
    await stack.time.sleep(1000);
    await run({ ...MODIFY, symbol, break_even: {} });
    await untilPositions(account, [{ sl }]);
    await account.setPrice(symbol, ...(side === 'buy' ? [sl, 1.1003] : [149.98, sl]));
    await untilPositions(account, []);
    // One tick of one lot is worth at most a dollar on both.
    expect(await netOf(account)).toSatisfy((net) => net >= 0 && net < 1);
  });

  it('waits until the broker would take that stop, and follows the swap', async () => {
    const { account, run } = await hooked({ commission_per_lot: 7, swap_long: -5, stops_level: 50 });
    await run({ ...BUY, lots: 2, break_even: { offset: 1 } });
    await account.setPrice('EURUSD', 1.10076, 1.10086);
    await stack.time.sleep(3000);
    expect(await account.sends()).toBe(1);
    await account.setPrice('EURUSD', 1.10077, 1.10087);
    await untilPositions(account, [{ sl: 1.10027 }]);
    await account.setPrice('EURUSD', 1.102, 1.1021);
    await account.rollover(2);
    await untilPositions(account, [{ sl: 1.10037 }]);
  });

  it("stays PineConnector's own in its format", async () => {
    const { account, run } = await hooked({ commission_per_lot: 7, hook: { format: 'pineconnector' } });
    await run('7000000000001,buy,EURUSD,vol_lots=1,betrigger=10,beoffset=1');
    await account.setPrice('EURUSD', 1.102, 1.1021);
    await untilPositions(account, [{ sl: 1.1002 }]);
  });
});

describe('a closing time', () => {
  it.each(KINDS)("closes the lane's lots on time and once, with no tick, on a %s account", async (margin_mode) => {
    const { account, run, held, owned } = await hooked({ margin_mode });
    const close_at = inSeconds(5);
    await run({ ...BUY, lots: 0.2, close_at });
    await byHand(account, 0.3);
    expect((await owned()).managed_stops).toMatchObject([{ close_at }]);
    await stack.time.sleep(Date.parse(close_at) - Clock.nowMs() - 100);
    expect(await account.sends()).toBe(1);
    await account.inject('lag_deals', { ms: 4000 });
    await stack.time.sleep(1000);
    expect(await held()).toEqual(['buy 0.3']);
    await stack.time.sleep(8000);
    expect([await held(), await account.sends(), (await owned()).managed_stops]).toEqual([['buy 0.3'], 2, []]);
  });

  it("leaves a person's netted lots alone while the history shows nothing", async () => {
    const { account, run, held } = await hooked({ margin_mode: 'netting' });
    await run({ ...BUY, lots: 0.2, close_at: inSeconds(3) });
    await account.inject('history_empty', { count: 1000 });
    await byHand(account, 0.3);
    await stack.time.sleep(20_000);
    expect(await held()).toEqual(['buy 0.3']);
    await account.clearFaults();
  });

  it('closes the rest after a partial fill, and after a close that left no trace', async () => {
    const { account, run } = await hooked({ filling: 'ioc' });
    await run({ ...BUY, lots: 1, close_at: inSeconds(5) });
    await account.inject('partial_fill');
    await account.inject('timeout_not_executed');
    await untilPositions(account, []);
    expect(await account.sends()).toBe(4);
  });

  it('cancels an entry that has not filled, and sends none whose time has passed', async () => {
    const { account, run } = await hooked();
    await run({ ...BUY, entry: { type: 'limit', price: 1.09 }, close_at: inSeconds(10) });
    expect(await account.orders()).toHaveLength(1);
    await eventually(async () => expect(await account.orders()).toEqual([]));
    expect(await run({ ...BUY, close_at: inSeconds(-1) })).toMatchObject(refused('stale', /closing time/));
    expect(await account.sends()).toBe(2);
  });

  it('is set, moved and cleared by a change', async () => {
    const { account, run, held } = await hooked();
    await run(BUY);
    expect(await run({ ...MODIFY, close_at: inSeconds(3) })).toMatchObject(DONE);
    await run({ ...MODIFY, close_at: inSeconds(7) });
    await stack.time.sleep(4000);
    expect(await run({ ...MODIFY, close_at: 'clear' })).toMatchObject(DONE);
    await stack.time.sleep(5000);
    expect(await held()).toEqual(['buy 0.1']);
    await run({ ...MODIFY, close_at: inSeconds(5) });
    await untilPositions(account, []);
  });

  it('tells of a closed market, and closes when it opens', async () => {
    const workspace = await stack.newWorkspace();
    const { account, run } = await hookedAccount(workspace);
    const items = async () => (await bodyOf(workspace.api.get(`/v1/workspaces/${workspace.id}/attention`))).items;
    await run({ ...BUY, close_at: inSeconds(5) });
    await account.inject('market_closed');
    await eventually(async () => expect(await noticesOf(stack, account)).toEqual(['exit_held_up']));
    expect(await items()).toMatchObject([{ message: expect.stringMatching(/at its closing time.*MARKET_CLOSED/i) }]);
    await account.clearFaults();
    await eventually(async () => expect(await account.positions()).toEqual([]), { timeoutMs: 90_000 });
    await eventually(async () => expect(await items()).toEqual([]));
  });

  it('closes late if the gateway was down at the time', async () => {
    const { account, run } = await hooked();
    await run({ ...BUY, close_at: inSeconds(600) });
    await stack.gateway.stop();
    await stack.time.skipTo(Clock.nowMs() + 3_600_000);
    await stack.gateway.start();
    await stack.ready();
    await untilPositions(account, []);
    expect(await account.sends()).toBe(2);
  });
});
