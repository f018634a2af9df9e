/** What a trader is told of an account, and that the largest trade in it is the largest that passes. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-03T10:00:00Z' });
const owner = await seedPerson(stack);

const ask = (caller, query: object) => caller.get(`/risk?${new URLSearchParams(query as Record<string, string>)}`);
const largest = async (caller, query: object) => (await bodyOf(ask(caller, query))).largest_trade.order;
const withBudget = async (account, budget: object) => account.as((await keyOf(owner, { budget })).key);
/** EURUSD is at 1.1000 / 1.1001, where a lot makes or loses 10 dollars a pip. */
const BUY = { symbol: 'EURUSD', side: 'buy', sl_pips: 20 };
const buy = (volume: number, sl: number) => ({ symbol: 'EURUSD', type: 'buy', volume, sl });

describe('the largest trade', () => {
  const maybe = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined, freq: 2 });
  const lots = fc.integer({ min: 30, max: 600 }).map((steps) => steps / 100);
  const money = fc.integer({ min: 10, max: 90 }).map((tens) => ({ amount: tens * 10 }));
  const trade = fc.record({
    symbol: fc.constantFrom('EURUSD', 'EURUSD', 'USDJPY', 'XAUUSD'),
    side: fc.constantFrom('buy', 'sell'),
    sl_pips: fc.constantFrom(10, 20, 37.3),
  });
  const scene = fc.record({
    settings: fc.record({
      margin_mode: fc.constantFrom('hedging', 'netting'),
      leverage: fc.constantFrom(10, 100, 500),
      commission_per_lot: fc.constantFrom(0, 7),
    }),
    limits: fc.record({
      daily_loss: maybe(money),
      max_drawdown: maybe(fc.constant({ percent: 5, buffer_percent: 10 })),
      max_risk_per_trade: maybe(fc.constantFrom({ percent: 3 }, { amount: 450 })),
      max_open_risk: maybe(money),
      max_lots_per_order: maybe(lots),
      max_lots_per_symbol: maybe(lots),
      max_total_lots: maybe(lots),
    }),
    budget: maybe(
      fc.record({
        currency: fc.constantFrom('USD', 'EUR'),
        max_risk: fc.integer({ min: 100, max: 500 }),
        max_lots_per_order: maybe(lots),
      }),
    ),
    held: fc.array(trade, { maxLength: 2 }),
    bid: fc.constantFrom(1.1, 1.0995, 1.1004),
    asked: trade,
  });

  it('passes as it is, and is refused with one step more', { timeout: 240_000 }, async () => {
    const causes = new Set<string>();
    await fc.assert(
      fc.asyncProperty(scene, async ({ settings, limits, budget, held, bid, asked }) => {
        const account = await limitedOn(stack, limits, settings);
        const caller = budget ? await withBudget(account, budget) : account;
        const send = ({ symbol, side, sl }, volume: number) => caller.placeOrder({ symbol, type: side, sl, volume });
        for (const each of held) await send(await largest(caller, each), 0.2);
        await moveTo(account, bid);

        const order = await largest(caller, asked);
        causes.add(order.set_by);
        const { body } = await send(order, Number((order.lots + 0.01).toFixed(2)));
        if (order.set_by === 'margin') expect(body).toMatchObject({ state: 'rejected', result: { retcode: 10019 } });
        else expect(body).toMatchObject({ error: 'limit_exceeded', rule: order.set_by });
        if (order.lots > 0) expect(await ruleOf(send(order, order.lots))).toBe('completed');
      }),
      { seed: Number(process.env.TEST_SEED ?? 3), numRuns: 30, endOnFailure: true },
    );
    expect([...causes]).toEqual(expect.arrayContaining(['margin', 'daily_loss', 'budget.max_risk']));
  });

  it.each([
    ['daily_loss', { daily_loss: { amount: 100 } }, undefined, 79.99],
    [
      'max_drawdown',
      { max_drawdown: { percent: 1, buffer_percent: 10 }, daily_loss: { amount: 100 } },
      undefined,
      69.99,
    ],
    ['max_open_risk', { max_open_risk: { amount: 100 } }, undefined, 80],
    ['max_risk_per_trade', { max_risk_per_trade: { amount: 50 }, daily_loss: { amount: 100 } }, undefined, 50],
    ['budget.max_risk', { daily_loss: { amount: 100 } }, { max_risk: 60, currency: 'USD' }, 40],
    ['budget.max_daily_loss', {}, { max_daily_loss: 60, currency: 'EUR' }, 45.99],
  ])('may risk the last cent that %s leaves, and no more', async (rule, limits, budget, risk) => {
    const account = await limitedOn(stack, limits);
    const caller = budget ? await withBudget(account, budget) : account;
    await bodyOf(caller.placeOrder(buy(0.1, 1.0981)));
    expect((await riskOf(caller)).largest_trade).toEqual({ risk, risk_set_by: rule, lots: null, lots_set_by: null });
    // The smallest order loses a cent for each point.
    const losing = (amount: number) => buy(0.01, Number((1.1001 - amount / 1000).toFixed(5)));
    expect(await ruleOf(caller.placeOrder(losing(risk + 0.01)))).toBe(rule);
    expect(await ruleOf(caller.placeOrder(losing(risk)))).toBe('completed');
  });

  it('names the rule that sets the lots, and says when a person must approve them', async () => {
    const account = await limitedOn(stack, { max_lots_per_order: 2, max_total_lots: 2.5 });
    expect((await riskOf(account)).largest_trade).toMatchObject({
      risk: null,
      lots: 2,
      lots_set_by: 'max_lots_per_order',
    });
    await bodyOf(account.placeOrder(buy(1.1, 1.09)));
    expect((await riskOf(account)).largest_trade).toMatchObject({ lots: 1.4, lots_set_by: 'max_total_lots' });
    const agent = await withBudget(account, { max_lots_per_order: 0.5, approval_above_lots: 0.2 });
    expect((await bodyOf(ask(agent, BUY))).largest_trade).toMatchObject({
      lots: 0.5,
      lots_set_by: 'budget.max_lots_per_order',
      order: { lots: 0.5, sl: 1.0981, risk: 100, needs_approval: true },
    });
  });

  it('is nothing while entries are barred, with the reason', async () => {
    const account = await limitedOn(stack, { daily_loss: { amount: 300 } });
    const bare = await largest(account, { symbol: 'EURUSD', side: 'buy' });
    expect(bare).toMatchObject({
      lots: 0,
      set_by: 'daily_loss',
      message: expect.stringContaining('Without a stop loss'),
    });
    await bodyOf(account.post('/kill-switch'));
    expect(await bodyOf(ask(account, BUY))).toMatchObject({
      summary: expect.stringMatching(/^No entry can be made\. The kill switch is on\./),
      largest_trade: { risk: 0, lots: 0, risk_set_by: 'kill_switch', order: { lots: 0, set_by: 'kill_switch' } },
    });
  });

  it("takes the default stop, and the broker's own limits", async () => {
    const account = await limitedOn(
      stack,
      { default_stop: { amount: 100 }, max_lots_per_order: 1 },
      { stops_level: 50 },
    );
    expect(await largest(account, { symbol: 'EURUSD', side: 'buy' })).toMatchObject({ lots: 1, sl: 1.0991, risk: 100 });
    expect(await largest(account, { ...BUY, sl_pips: 2 })).toMatchObject({ lots: 0, set_by: 'broker' });
    const rich = await stack.paperAccount({ balance: 10_000_000 });
    expect(await largest(rich, BUY)).toMatchObject({ lots: 100, set_by: 'volume_max' });
  });

  it.each([
    [{ sl_pips: 20 }, 422, /symbol is required/],
    [{ symbol: 'EURUSD' }, 422, /side is required/],
    [{ ...BUY, sl: 1.09 }, 422, /only one of/],
    [{ ...BUY, sl_pips: 'wide' }, 422, /sl_pips/],
    [{ symbol: 'EURUSD', side: 'buy', sl: 1.2 }, 422, /a buy's stop lies/],
    [{ ...BUY, symbol: 'eurusd.x' }, 404, /EURUSD/],
  ])('refuses to size %o', async (query, status, message) => {
    const answer = await ask(await stack.paperAccount(), query);
    expect([answer.status, answer.body.message]).toEqual([status, expect.stringMatching(message)]);
  });
});

describe('at a glance', () => {
  const CHALLENGE = {
    initial_balance: 10_000,
    daily_loss: { percent: 5, of: 'initial', basis: 'balance', buffer_percent: 10 },
    max_drawdown: { percent: 10 },
    profit_target: { percent: 8 },
    min_trading_days: { days: 4 },
    best_day: { percent: 50 },
    max_lots_per_order: 5,
  };
  const standingOf = async ({ id }, api = stack.api) =>
    (await bodyOf(api.get(`/v1/overview/summary?account=${id}`))).accounts[0];

  /** It has closed a lot of EURUSD at `bid`. */
  async function afterTrade(limits: object, bid: number) {
    const account = await limitedOn(stack, limits);
    const { result } = await bodyOf(account.placeOrder(buy(1, 1.098)));
    await moveTo(account, bid);
    await bodyOf(account.close(result.position));
    return account;
  }

  it('has the floors, the largest trade and the progress, in a small answer and from the command', async () => {
    const account = await afterTrade(CHALLENGE, 1.1031);
    const status = await riskOf(account);
    expect(status.summary).toBe(
      'Equity is 10,300.00 USD. The daily floor is 9,500.00 USD, with 750.00 USD left before Fillgate closes at 9,550.00 USD. ' +
        'The drawdown floor is 9,000.00 USD, with 1,300.00 USD left. ' +
        'A new trade may risk 749.99 USD, by the limit on daily loss, and have 5 lots, by the limit on lots per order. ' +
        '500.00 USD more reaches the target. Trading days: 1 of 4. The best day is 100% of the profit, and may be 50%.',
    );
    expect(status).toMatchObject({ equity: 10_300, balance: 10_300, progress: { profit_target: { profit: 300 } } });
    expect(JSON.stringify(status).length).toBeLessThan(2000);

    const { stdout } = await stack.cli('risk', account.id, '--symbol', 'EURUSD', '--side', 'buy', '--sl-pips', '20');
    for (const line of [
      /Daily floor +9,500.00 USD, with 750.00/,
      /Largest buy +3.74 lots .* refused by the limit on daily loss/,
      /Days traded +1 of 4/,
    ])
      expect(stdout).toMatch(line);
    expect(stdout).not.toMatch(/[a-z]_[a-z]/);
  });

  it('warns of an open loss that the reset would turn into a breach', async () => {
    const account = await afterTrade(CHALLENGE, 1.1031);
    await bodyOf(account.placeOrder(buy(1, 1.097)));
    await moveTo(account, 1.0982);
    const warnings = [expect.stringMatching(/^The open loss would breach the daily floor when the day ends/)];
    await eventually(async () =>
      expect(await riskOf(account)).toMatchObject({ at_reset: { breach_floor: 9800, floor: 9850, left: 0 }, warnings }),
    );
    expect(await standingOf(account)).toMatchObject({ warnings });
  });

  it.each([
    ['profit_target', { initial_balance: 10_000, profit_target: { percent: 2 } }, 1.1031, /target/],
    ['pause_after_losses', { pause_after_losses: { losses: 1 } }, 1.099, /in a row|paus/i],
  ])('leaves no trade under %s, and the overview says so', async (rule, limits, bid, words) => {
    const account = await afterTrade(limits, bid);
    expect((await bodyOf(ask(account, BUY))).largest_trade).toMatchObject({
      risk: 0,
      lots_set_by: rule,
      order: { lots: 0, set_by: rule },
    });
    expect(await standingOf(account)).toMatchObject({
      guard: expect.stringMatching(/^Entries are checked/),
      entries_barred_by: [expect.stringMatching(words)],
    });
  });

  it('says that an account with only settings has no limits', async () => {
    const settings = { initial_balance: 10_000, min_trading_days: { days: 4 }, no_opposite_positions: false };
    expect(await standingOf(await limitedOn(stack, settings))).toMatchObject({ guard: 'It has no limits.' });
  });

  it('follows the calendar: out of date, an event ahead, and its window on the symbols that it bears on', async () => {
    const workspace = await stack.newWorkspace();
    const news = `/v1/workspaces/${workspace.id}/news`;
    const account = await limitedOn(workspace, {
      news: [{ impact: 'high', minutes_before: 5, minutes_after: 2, action: 'flatten' }],
    });
    expect(await riskOf(account)).toMatchObject({
      news: { next_event: null, calendar_is_current: false },
      largest_trade: { risk: 0, risk_set_by: 'news_calendar' },
    });

    const nowMs = Math.floor(Clock.nowMs() / 60_000) * 60_000;
    const after = (minutes: number) => new Date(nowMs + minutes * 60_000).toISOString();
    const person = await seedPerson(stack, { workspace: workspace.id });
    await bodyOf(person.post(`${news}/events`, { time: after(4), currency: 'USD', title: 'Payrolls' }));
    await bodyOf(person.put(`${news}/completeness`, { complete_until: after(60) }));
    const warnings = [
      `News bars entries on USD symbols until ${after(6)}.`,
      `The news calendar runs out at ${after(55)}, and entries are then barred.`,
    ];
    expect(await bodyOf(ask(account, BUY))).toMatchObject({
      news: { next_event: { title: 'Payrolls', window: { from: after(-2), to: after(6) } }, calendar_is_current: true },
      largest_trade: { order: { lots: 0, set_by: 'news' } },
      warnings,
    });
    expect(await largest(account, { ...BUY, symbol: 'EURGBP' })).toMatchObject({ set_by: 'margin' });
    expect(await standingOf(account, workspace.api)).toMatchObject({ warnings });
  });
});
