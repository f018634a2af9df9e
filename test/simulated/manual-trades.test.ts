/** Trades that are made in MT5 itself, below Fillgate. */
import { describe, expect, it, vi } from 'vitest';
import { ManualRecords } from '../../dist/guard/manual/manual-records.js';
import { limitedOn, moveTo } from '../guard/limited.js';
import { BUY, untilConnected } from '../promises/trading.js';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z' });
const CLOSE = { on_manual_breach: 'close' };
const SET_STOP = { on_manual_breach: 'set_stop', default_stop: { amount: 100 } };
const TOLD = ['manual_breach', 'stops_not_set', 'sweep_held_up'];
const NETTING = { margin_mode: 'netting' };
const LIMIT = { type: 'buy_limit', price: 1.09 };

async function watched(limits: object, settings = {}) {
  const account = await limitedOn(stack, limits, { balance: 100_000, ...settings });
  const notices = async () =>
    (await bodyOf(stack.api.get('/v1/notices'))).items
      .filter((notice) => notice.account === account.id && TOLD.includes(notice.kind))
      .reverse();
  /** Every reaction is due within a second. */
  const byHand = async (trade: object) => {
    const made = await account.manual(trade);
    await stack.time.sleep(1000);
    return made;
  };
  return {
    ...account,
    byHand,
    notices,
    open: (terms: object = {}) => byHand({ action: 'open', ...BUY, volume: 1, ...terms }),
    own: (terms: object = {}) => bodyOf(account.placeOrder({ ...BUY, volume: 1, ...terms })),
    reasons: async () => (await notices()).map(({ facts }) => facts.reason),
    held: async () => (await account.positions()).map(({ volume, sl }) => [volume, sl || 0]),
  };
}

async function restart(account, meanwhile = async () => {}) {
  await stack.gateway.stop();
  await meanwhile();
  await stack.gateway.start();
  await stack.ready();
  await untilConnected(account);
  await stack.time.sleep(6000);
}

describe('the notice', () => {
  it('names the trade that went past the limit, once, and by default leaves it open', async () => {
    const account = await watched({ max_total_lots: 2 });
    await account.open({ volume: 1.5 });
    const { position } = await account.open();
    const message =
      `In MT5, opening the buy position ${position} on EURUSD with 1 lot broke the limit "total lots". ` +
      'The account may have 2 lots open or pending, and this makes 2.5. Fillgate leaves it as it is.';
    expect(await account.notices()).toMatchObject([{ kind: 'manual_breach', message }]);
    await restart(account);
    expect([await account.reasons(), await account.sends()]).toEqual([['max_total_lots'], 0]);
  });

  it.each([
    ['max_lots_per_order', { max_lots_per_order: 0.5 }, {}],
    ['allowed_symbols', { allowed_symbols: ['GBPUSD'] }, {}],
    ['require_stop', { require_stop: true }, {}],
    ['max_risk_per_trade', { max_risk_per_trade: { amount: 500 } }, { sl: 1.09 }],
    ['max_open_risk', { max_open_risk: { amount: 500 } }, { sl: 1.09 }],
    ['daily_loss', { daily_loss: { amount: 500 } }, { sl: 1.09 }],
    ['trading_hours', { trading_hours: [{ days: ['sat'], from: '08:00', to: '09:00' }] }, {}],
    ['max_lots_per_order', { max_lots_per_order: 0.5 }, LIMIT],
  ])('is raised for %s', async (rule, limits, terms) => {
    const account = await watched(limits);
    await account.open(terms);
    expect(await account.reasons()).toEqual([rule]);
  });

  it('is raised for the second of two opposite positions', async () => {
    const account = await watched({ no_opposite_positions: true });
    await account.own();
    await account.open({ type: 'sell' });
    expect(await account.reasons()).toEqual(['no_opposite_positions']);
  });

  it('is raised for a trade around news, and not for a calendar that is out of date', async () => {
    const account = await watched({ news: [{ impact: 'high', minutes_before: 2, minutes_after: 2 }] });
    const event = { title: 'Payrolls', currency: 'USD', impact: 'high', time: new Date(Clock.nowMs() + 180_000) };
    const { workspace } = await bodyOf(account.get());
    await bodyOf(stack.api.post(`/v1/workspaces/${workspace}/news/events`, event));
    await account.open();
    expect(await account.reasons()).toEqual([]);
    await stack.time.sleep(70_000);
    await account.open();
    expect(await account.reasons()).toEqual(['news']);
  });

  it('is raised in a pause after losses', async () => {
    const account = await watched({ pause_after_losses: { losses: 1 } });
    await account.byHand({ action: 'close', position: (await account.open()).position });
    await account.open();
    expect(await account.reasons()).toEqual(['pause_after_losses']);
  });

  it('is raised past the profit target, but not for the trade that makes a day count', async () => {
    const target = { initial_balance: 100_000, profit_target: { amount: 500 }, min_trading_days: { days: 2 } };
    const account = await watched(target);
    const { position } = await account.open();
    await moveTo(account, 1.11);
    await account.byHand({ action: 'close', position });
    await stack.time.skipTo(Clock.nowMs() + 86_400_000);
    await stack.time.sleep(6000);
    await account.open();
    expect(await account.reasons()).toEqual([]);
    await account.open();
    expect(await account.reasons()).toEqual(['profit_target']);
  });

  it("counts the day's entries of both kinds", async () => {
    const account = await watched({ max_entries_per_day: 2 });
    await account.own();
    await account.open();
    expect(await account.reasons()).toEqual([]);
    await account.open();
    expect(await account.reasons()).toEqual(['max_entries_per_day']);
  });

  it("does not blame a trade for another's missing stop", async () => {
    const account = await watched({ daily_loss: { amount: 5000 } });
    const { position } = await account.open();
    await account.open({ sl: 1.099 });
    expect(await account.notices()).toMatchObject([{ facts: { ticket: String(position) } }]);
  });
});

describe('closing', () => {
  it('closes a position and cancels an order, and leaves what keeps to the limits', async () => {
    const account = await watched({ ...CLOSE, max_lots_per_order: 1 });
    await account.open();
    await account.open({ volume: 2 });
    await account.open({ ...LIMIT, volume: 2 });
    expect([await account.held(), await account.orders(), await account.sends()]).toEqual([[[1, 0]], [], 2]);
  });

  it('waits 30 s for a stop, and takes only one that is within the limits', async () => {
    const account = await watched({ ...CLOSE, max_risk_per_trade: { amount: 500 } });
    const [near, far] = [await account.open(), await account.open(), await account.open()];
    expect(await account.reasons()).toHaveLength(3);
    await account.byHand({ action: 'levels', position: near.position, sl: 1.099 });
    await account.byHand({ action: 'levels', position: far.position, sl: 1.05 });
    await stack.time.sleep(24_000);
    expect(await account.held()).toHaveLength(3);
    await stack.time.sleep(5000);
    expect(await account.held()).toEqual([[1, 1.099]]);
    expect(await account.reasons()).toHaveLength(3);
  });

  it('takes only the added lots off a netted position, and gives it its stop back', async () => {
    const account = await watched({ ...CLOSE, max_total_lots: 2 }, NETTING);
    await account.own({ sl: 1.09 });
    await account.open({ volume: 1.5 });
    await stack.time.sleep(5000);
    expect([await account.held(), await account.reasons()]).toEqual([[[1, 1.09]], ['max_total_lots']]);
  });

  it('closes nothing once the trader has taken the added lots off again', async () => {
    const account = await watched({ ...CLOSE, require_stop: true }, NETTING);
    await account.own({ sl: 1.09 });
    const { position } = await account.open();
    await account.byHand({ action: 'close', position, volume: 1 });
    await stack.time.sleep(35_000);
    expect(await account.held()).toEqual([[1, 1.09]]);
  });

  it('tells of a close that fails, and goes on after a restart', async () => {
    const account = await watched({ ...CLOSE, max_lots_per_order: 0.5 });
    await account.inject('reject', { count: 100 });
    await account.open();
    expect(await account.reasons()).toEqual(['max_lots_per_order', 'manual_close']);
    await restart(account);
    await account.clearFaults();
    await eventually(async () => expect(await account.held()).toEqual([]));
  });

  it('cancels an order that is dragged to more risk', async () => {
    const account = await watched({ ...CLOSE, max_risk_per_trade: { amount: 500 } });
    await account.own({ ...LIMIT, sl: 1.089 });
    const [{ ticket: order }] = await account.orders();
    await account.byHand({ action: 'modify', order, price: 1.091 });
    expect(await account.reasons()).toEqual([]);
    await account.byHand({ action: 'modify', order, price: 1.098 });
    expect([await account.reasons(), await account.orders()]).toEqual([['max_risk_per_trade'], []]);
  });
});

describe('the default stop', () => {
  it('is given to a position and an order without one, and in place of one that is too wide', async () => {
    const account = await watched({ ...SET_STOP, max_risk_per_trade: { amount: 500 } });
    await account.open();
    await account.open({ sl: 1.05 });
    await account.open({ sl: 1.097 });
    await account.open(LIMIT);
    expect((await account.held()).map(([, sl]) => sl)).toEqual([1.0991, 1.0991, 1.097]);
    expect(await account.orders()).toMatchObject([{ sl: 1.089 }]);
  });

  it("comes back each time that the stop of Fillgate's own position is removed", async () => {
    const account = await watched({ ...SET_STOP, require_stop: true });
    await account.own({ sl: 1.09 });
    const [{ ticket: position }] = await account.positions();
    for (const times of [1, 2]) {
      await account.byHand({ action: 'levels', position, sl: 0 });
      expect(await account.held()).toEqual([[1, 1.0991]]);
      expect(await account.reasons()).toHaveLength(times);
    }
  });

  it('is said not to be set when the broker refuses it', async () => {
    const account = await watched(SET_STOP);
    await account.inject('reject', { count: 100 });
    await account.open();
    await stack.time.sleep(10_000);
    expect([await account.reasons(), await account.sends()]).toEqual([['default_stop', 'manual_stop_refused'], 3]);
  });

  it('has to be set before it can be chosen', async () => {
    const { status, body } = await (await stack.paperAccount()).put('/limits', { on_manual_breach: 'set_stop' });
    expect([status, body.message]).toEqual([422, expect.stringContaining('default_stop')]);
  });
});

describe('what is left alone', () => {
  const FAULTS = [
    'timeout_executed',
    'late_fill',
    'placed_then_filled',
    'lag_all',
    'lag_deals',
    'several_deals',
    'no_stops_on_entry',
  ];

  // One entry is allowed, so an order that is taken for a manual one is the second and gets closed.
  it.each(['hedging', 'netting'])(
    "is Fillgate's own order without its comment, on a %s account",
    async (margin_mode) => {
      const limits = { ...CLOSE, max_entries_per_day: 1, require_stop: true };
      const accounts = [];
      for (const fault of FAULTS) {
        const account = await watched(limits, { margin_mode });
        await account.inject('comment_replaced');
        await account.inject(fault, fault === 'late_fill' ? { ms: 20_000 } : {});
        const { body } = await account.placeOrder({ ...BUY, volume: 1, sl: 1.09 });
        if (body.state === 'rejected') await account.own({ sl: 1.09 });
        accounts.push(account);
      }
      await stack.time.sleep(45_000);
      for (const [index, account] of accounts.entries())
        expect([await account.held(), await account.reasons()], FAULTS[index]).toEqual([[[1, 1.09]], []]);
    },
  );

  it("is a trade that is made when Fillgate's own requests of the day are used up", async () => {
    const account = await watched({ ...CLOSE, max_requests_per_day: 10 });
    for (let entries = 0; entries < 3; entries++) await account.own();
    expect((await account.placeOrder(BUY)).body.rule).toBe('max_requests_per_day');
    await account.open();
    expect([(await account.held()).length, await account.reasons()]).toEqual([4, []]);
  });

  it('is a stop that Fillgate removes, and what is left of a partial close', async () => {
    const account = await watched({ ...SET_STOP, max_entries_per_day: 1 });
    await account.own({ sl: 1.09 });
    const [{ ticket }] = await account.positions();
    await bodyOf(account.patch(`/positions/${ticket}`, { sl: 0 }));
    await bodyOf(account.close(ticket, { volume: 0.4 }));
    await restart(account);
    expect([await account.held(), await account.reasons()]).toEqual([[[0.6, 0]], []]);
  });

  it.each(['hedging', 'netting'])("costs Fillgate's own trades no read on a %s account", async (margin_mode) => {
    const account = await watched({ ...CLOSE, require_stop: true }, { margin_mode });
    await stack.time.sleep(1000);
    // Every look at the database or the terminal begins with this.
    const looks = vi.spyOn(ManualRecords.prototype, 'find');
    const step = (call: Promise<unknown>) => call.then(() => stack.time.sleep(200));
    await step(account.own({ sl: 1.09 }));
    await step(account.own({ sl: 1.09 }));
    await step(account.own({ ...LIMIT, sl: 1.08 }));
    const [{ ticket }] = await account.positions();
    await step(bodyOf(account.patch(`/positions/${ticket}`, { sl: 1.095 })));
    await step(bodyOf(account.close(ticket, { volume: 0.4 })));
    expect(looks).not.toHaveBeenCalledWith(account.id);
    await account.open();
    expect(looks).toHaveBeenCalledWith(account.id);
    looks.mockRestore();
  });

  it('is what was open before the limits were tightened, also when it fills later', async () => {
    const account = await watched({ max_total_lots: 10 });
    await account.manual({ action: 'open', ...BUY, volume: 2 });
    await account.manual({ action: 'open', ...BUY, ...LIMIT, volume: 2 });
    await bodyOf(account.put('/limits', { ...CLOSE, max_total_lots: 1, require_stop: true }));
    await moveTo(account, 1.089);
    await stack.time.sleep(40_000);
    expect([await account.held(), await account.reasons()]).toEqual([
      [
        [2, 0],
        [2, 0],
      ],
      [],
    ]);
  });
});

it('catches up on what was opened while nobody was watching, and judges each as of when it was made', async () => {
  const [from, to] = [60_000, 120_000].map((ms) => new Date(Clock.nowMs() + ms).toISOString());
  const account = await watched({ ...CLOSE, max_total_lots: 3, blackouts: [{ from, to, action: 'bar_entries' }] });
  // With its lease held by another, no worker follows the account.
  const leaseTo = (holder: string, ms: number) =>
    stack.sql('UPDATE watcher_leases SET holder = ?, expires_at = ? WHERE account_id = ?', [
      holder,
      new Date(Clock.nowMs() + ms),
      account.id,
    ]);
  const unwatched = async (ms: number) => {
    for (let passed = 0; passed < ms; passed += 3000) {
      await leaseTo('another', 8000);
      await stack.time.sleep(3000);
    }
  };
  await stack.time.sleep(3000);
  await unwatched(6000);
  await account.open({ volume: 2 });
  await unwatched(60_000);
  await account.open({ volume: 0.5 });
  await unwatched(60_000);
  await account.open({ volume: 1.5 });
  await account.open({ volume: 1 });
  expect(await account.reasons()).toEqual([]);

  await restart(account);
  await eventually(async () => expect((await account.held()).map(([lots]) => lots)).toEqual([2, 1]));
  expect((await account.reasons()).sort()).toEqual(['blackouts', 'max_total_lots']);
});
