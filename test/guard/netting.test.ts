/** P9 on netting accounts, where MT5 gives the whole position the levels of the order that filled last. */
import { describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { BUY as BUY_ALERT, DONE, hookedAccount, traceOf, untilPositions } from '../hooks/alerts.js';
import { begin, FOR_GOOD_MS, open, PATIENT, SELL, untilSends, untilStage } from '../promises/trading.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { limitedOn, moveTo, riskOf, ruleOf } from './limited.js';

const stack = await useStack({ env: PATIENT });
const netting = (limits = {}) => limitedOn(stack, limits, { margin_mode: 'netting', balance: 100_000 });
const ADD = { ...BUY, type: 'buy_limit', price: 1.095 };

describe.concurrent('an add at the market', () => {
  it.each([
    [{ sl: 1.08 }, 1.099, /stop loss of 1\.099 stands, since an add never widens it/],
    [{ sl: 0 }, 1.099, /position's stop loss is 1\.099/],
    [{ sl: 1.0995 }, 1.0995, /position's stop loss is 1\.0995/],
  ])('with %j leaves the stop at %d, and says so', async (levels, sl, said) => {
    const account = await netting();
    await open(account, { ...BUY, sl: 1.099, tp: 1.12 });
    expect((await bodyOf(account.placeOrder({ ...BUY, ...levels }))).message).toMatch(said);
    expect(await account.positions()).toMatchObject([{ volume: 0.2, sl, tp: 1.12 }]);
  });

  it('by an alert that risks 1% at 100 pips, after 1% at 10, leaves the nearer stop', async () => {
    const { account, run } = await hookedAccount(stack, { margin_mode: 'netting', settings: { maxLots: 5 } });
    const risking = (pips: number) => run({ ...BUY_ALERT, lots: undefined, risk: { percent: 1 }, sl: { pips } });
    await risking(10);
    const second = await risking(100);
    expect([second, traceOf(second)]).toMatchObject([DONE, expect.stringMatching(/stop loss of 1\.0991 stands/)]);
    await moveTo(account, 1.0991);
    expect([await account.positions(), (await bodyOf(account.get())).balance]).toEqual([[], 9891]);
  });

  it.each(['opened', 'tightened'])(
    'keeps a stop that the list does not show, when the position was just %s',
    async (how) => {
      const account = await netting();
      const position = how === 'tightened' && (await open(account, { ...BUY, sl: 1.05 }));
      await account.inject('lag_positions', { ms: FOR_GOOD_MS });
      await bodyOf(
        position ? account.patch(`/positions/${position}`, { sl: 1.099 }) : account.placeOrder({ ...BUY, sl: 1.099 }),
      );
      expect((await bodyOf(account.placeOrder({ ...BUY, sl: 1.08 }))).sent.sl).toBe(1.099);
      if (position) expect((await bodyOf(account.patch(`/positions/${position}`, { tp: 1.12 }))).sent.sl).toBe(1.099);
    },
  );
});

it.concurrent('an add that has to go without levels gives the position its own back', async () => {
  const account = await netting({ require_stop: true });
  await open(account, { ...BUY, sl: 1.099, tp: 1.12 });
  await account.inject('no_stops_on_entry', { ms: FOR_GOOD_MS });
  expect((await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).sent).toMatchObject({ sl: 0, tp: 0 });
  await untilPositions(account, [{ volume: 0.2, sl: 1.099, tp: 1.12 }]);
});

describe.concurrent('a pending add', () => {
  it('leaves the stop though it is still listed after it has filled', async () => {
    const account = await netting();
    const { result } = await bodyOf(account.placeOrder(ADD));
    await open(account, { ...BUY, sl: 1.08 });
    await account.inject('lag_orders', { ms: FOR_GOOD_MS });
    await bodyOf(account.patch(`/orders/${result.order}`, { price: 1.096, sl: 0 }));
    await account.manual({ action: 'levels', position: (await account.positions())[0].ticket, sl: 1.09 });
    await eventually(async () => {
      const [{ repair }] = await stack.sql('SELECT repair FROM trade_requests WHERE account_id = ? AND repairing', [
        account.id,
      ]);
      expect(JSON.parse(repair).position.sl).toBe(1.09);
    });
    await moveTo(account, 1.094);
    await untilPositions(account, [{ volume: 0.2, sl: 1.09 }]);
    expect(await account.orders()).toHaveLength(1);
  });

  it.each([[{}], [{ sl: 1.05 }]])(
    "with %j carries the position's levels, so they hold without Fillgate",
    async (levels) => {
      const account = await netting();
      await open(account, { ...BUY, sl: 1.09, tp: 1.12 });
      await bodyOf(account.placeOrder({ ...ADD, ...levels }));
      expect(await account.orders()).toMatchObject([{ sl: 1.09, tp: 1.12 }]);
      await moveTo(account, 1.094);
      expect(await account.positions()).toMatchObject([{ volume: 0.2, sl: 1.09, tp: 1.12 }]);
    },
  );

  it('leaves the levels that the position was given after the order was placed', async () => {
    const account = await netting();
    await bodyOf(account.placeOrder(ADD));
    const position = await open(account, { ...BUY, sl: 1.08, tp: 1.12 });
    await bodyOf(account.patch(`/positions/${position}`, { sl: 1.09 }));
    await moveTo(account, 1.094);
    await untilPositions(account, [{ volume: 0.2, sl: 1.09, tp: 1.12 }]);
  });

  it('leaves a stop that was set in MT5, and takes a target of its own', async () => {
    const account = await netting();
    const position = await open(account, { ...BUY, sl: 1.08, tp: 1.12 });
    const { request } = await bodyOf(account.placeOrder({ ...ADD, tp: 1.11 }));
    await account.manual({ action: 'levels', position, sl: 1.09 });
    await eventually(async () =>
      expect((await stack.sql('SELECT repair FROM trade_requests WHERE id = ?', [request]))[0].repair).toContain(
        '1.09',
      ),
    );
    await moveTo(account, 1.094);
    await untilPositions(account, [{ volume: 0.2, sl: 1.09, tp: 1.11 }]);
  });

  it('has the earlier lots closed when a gap fills it beyond their stop', async () => {
    const account = await netting();
    await open(account, { ...BUY, volume: 1, sl: 1.098 });
    await bodyOf(account.placeOrder({ ...ADD, sl: 1.08 }));
    await moveTo(account, 1.094);
    await untilPositions(account, [{ volume: 0.1, sl: 1.08 }]);
  });
});

describe.concurrent('the limits', () => {
  it('judge a change of stop on the position as it is when the change is sent', async () => {
    const account = await netting({ max_risk_per_trade: { amount: 100 } });
    const position = await open(account, { ...BUY, volume: 0.01, sl: 1.01 });
    await account.inject('slow', { ms: 1500 });
    const adding = begin(account.placeOrder({ ...BUY, volume: 0.8, sl: 1.099 }));
    await untilSends(account, 2);
    // It is tighter than the stop that the position has now, and far wider than the one that the add brings.
    const changing = begin(account.patch(`/positions/${position}`, { sl: 1.02 }).set('Idempotency-Key', 'k'));
    await untilStage(stack, account, 'k', 'queued');
    expect([await ruleOf(adding), await ruleOf(changing)]).toEqual(['completed', 'max_risk_per_trade']);
    expect(await account.positions()).toMatchObject([{ volume: 0.81, sl: 1.099 }]);
  });

  it('count a change of stop that is unknown, since it may be carried out after an add', async () => {
    const account = await netting({ daily_loss: { amount: 100 } });
    const position = await open(account, { ...BUY, volume: 0.01, sl: 1.01 });
    await account.inject('late_fill', { ms: FOR_GOOD_MS });
    expect(await ruleOf(account.patch(`/positions/${position}`, { sl: 1.02 }))).toBe('unknown');
    expect(await ruleOf(account.placeOrder({ ...BUY, volume: 0.5, sl: 1.099 }))).toBe('daily_loss');
  });

  it('let no order on one side make room for the other', async () => {
    const account = await netting();
    const position = await open(account, { ...BUY, volume: 5 });
    const parked = { ...SELL, type: 'sell_limit', volume: 5, price: 1.3 };
    await bodyOf(account.placeOrder(parked));
    await bodyOf(account.put('/limits', { max_total_lots: 1 }));
    await bodyOf(account.close(position));
    expect(await ruleOf(account.placeOrder({ ...BUY, volume: 5 }))).toBe('max_total_lots');
  });

  it('pass an order that only reduces, but no pending one that could outlast the position', async () => {
    const account = await netting();
    const position = await open(account, { ...BUY, volume: 5 });
    await bodyOf(account.put('/limits', { max_total_lots: 1, daily_loss: { amount: 5000 } }));
    expect(await ruleOf(account.placeOrder({ ...SELL, type: 'sell_limit', volume: 5, price: 1.3, sl: 1.301 }))).toBe(
      'max_total_lots',
    );
    expect((await bodyOf(account.placeOrder({ ...SELL, volume: 2 }))).sent.position).toBe(position);
    expect([await ruleOf(account.placeOrder({ ...SELL, volume: 4 })), (await riskOf(account)).lots_by_symbol]).toEqual([
      'max_total_lots',
      [{ symbol: 'EURUSD', lots: 3 }],
    ]);
  });
});
