/** What has gone wrong for users of other bridges: over REST, through the real host, driver and sidecar. */
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT, BUY_POUNDS, FOR_GOOD_MS, PATIENT } from '../promises/trading.js';
import { begin, open, times, untilSends, untilState } from '../promises/trading.js';
import { bodyOf, eventually } from '../support/index.js';
import { pastTrades } from '../support/past-trades.mjs';
import { useMt5Stack } from './stack.js';

const stack = await useMt5Stack({
  env: { ...PATIENT, SETTLING_TIME_MS: 2000, EXIT_PATIENCE_MS: 2000, SEND_TIMEOUT_MS: FOR_GOOD_MS },
});

const COMPLETED = { state: 'completed' };
const IOC = 1;

type Account = Awaited<ReturnType<typeof stack.mt5Account>>;

/** Stops the account afterwards: each one left running is two more processes, and one of them polls. */
const onAccount = (settings: object, test: (account: Account) => Promise<void>) => async () => {
  // With a zone the host need not wait for ticks to learn the broker's clock, and reads none of its own accord.
  const account = await stack.mt5Account(settings, 'utcOffsetHours' in settings ? {} : { zone: 'new_york_close' });
  await test(account);
  await bodyOf(account.post('/stop'));
};

describe.concurrent('sending', () => {
  it(
    'opens and closes on a symbol that allows only IOC',
    onAccount({ filling: 'ioc' }, async (account) => {
      expect(await bodyOf(account.close(await open(account)))).toMatchObject(COMPLETED);
      expect(account.broker.sent).toMatchObject([{ type_filling: IOC }, { type_filling: IOC }]);
      expect(await account.positions()).toEqual([]);
    }),
  );

  it(
    'supplies the price of a market order under instant execution',
    onAccount({ execution: 'instant' }, async (account) => {
      expect(await bodyOf(account.close(await open(account)))).toMatchObject(COMPLETED);
      expect(account.broker.sent).toMatchObject([{ price: 1.1001 }, { price: 1.1 }]);
    }),
  );

  it(
    'does not take 10008 for a fill when a rejection follows',
    onAccount({}, async (account) => {
      account.inject('placed_then_rejected', { ms: 1000 });
      const { request, state } = await bodyOf(account.placeOrder(BUY));
      expect(state).toBe('placed');
      expect(await untilState(account, request, 'not_executed')).toMatchObject({ settlement: 'evidence' });
      expect([await account.positions(), account.sends()]).toEqual([[], 1]);
    }),
  );

  it(
    'reports a partial fill, and does not send the rest',
    onAccount({}, async (account) => {
      account.inject('partial_fill');
      expect((await account.placeOrder(BUY)).body).toMatchObject({ state: 'partial', result: { volume: 0.05 } });
      expect(await account.positions()).toMatchObject([{ volume: 0.05 }]);
      expect(account.sends()).toBe(1);
    }),
  );

  it(
    'finds the deal and the price of a fill that came with both at 0',
    onAccount({}, async (account) => {
      account.inject('zero_deal');
      const answer = await bodyOf(account.placeOrder(BUY));
      const [deal] = await account.broker.paper.historyDeals({ position: String(answer.result.order) });
      expect(answer).toMatchObject({ ...COMPLETED, result: { deal: Number(deal.ticket), price: 1.1001 } });
    }),
  );

  it(
    "turns JSON's 1 into 1.0 for every call that takes a float",
    onAccount({ balance: 1e6, prices: { XAUUSD: [2400, 2401] }, marketWatch: ['XAUUSD'] }, async (account) => {
      const gold = { symbol: 'XAUUSD', type: 'buy', volume: 1, sl: 2300, tp: 2500 };
      expect(await bodyOf(account.post('/orders/check', gold))).toMatchObject({ result: { retcode: 0 } });
      const sizing = { symbol: 'XAUUSD', side: 'buy', risk_amount: 100, sl: 2391 };
      expect(await bodyOf(account.post('/orders/size', sizing))).toMatchObject({ volume: 0.1, margin: 240.1 });
      expect(account.broker.calls('order_calc_profit')).toBeGreaterThan(0);

      const position = await open(account, gold);
      expect(await bodyOf(account.patch(`/positions/${position}`, { sl: 2350 }))).toMatchObject(COMPLETED);
      expect(await account.positions()).toMatchObject([{ volume: 1, price_open: 2401, sl: 2350, tp: 2500 }]);

      const pending = { ...gold, type: 'buy_stop_limit', price: 2450, stoplimit: 2440 };
      expect(await bodyOf(account.placeOrder(pending))).toMatchObject(COMPLETED);
      expect(await account.orders()).toMatchObject([{ type: 'buy_stop_limit', price_open: 2450 }]);
    }),
  );

  it(
    'carries tickets above 2^53 to the terminal and back',
    onAccount({ large_tickets: true }, async (account) => {
      // Of two neighbours one is odd, which no double of this size can be.
      const tickets = [await open(account), await open(account)];
      expect(tickets).toEqual((await account.broker.paper.positions()).map(({ ticket }) => ticket));
      expect(tickets.every((ticket) => BigInt(ticket) > 2n ** 53n)).toBe(true);
      expect((await account.positions()).map(({ ticket }) => ticket)).toEqual(tickets);
      for (const ticket of tickets) expect(await bodyOf(account.close(ticket))).toMatchObject(COMPLETED);
      expect(account.broker.sent.slice(2).map(({ position }) => position)).toEqual(tickets);

      const { result } = await bodyOf(account.placeOrder(BUY_LIMIT));
      expect(await bodyOf(account.delete(`/orders/${result.order}`))).toMatchObject(COMPLETED);
      expect([await account.positions(), await account.orders()]).toEqual([[], []]);
    }),
  );
});

describe.concurrent('None', () => {
  it.each([
    ['none_executed', { state: 'executed', settlement: 'evidence' }, 1],
    ['none_not_executed', { state: 'not_executed', settlement: 'presumed' }, 0],
  ])('from order_send is settled from history, and not sent again: %s', (fault, outcome, positions) =>
    onAccount({}, async (account) => {
      account.inject(fault);
      const { request } = await bodyOf(account.placeOrder(BUY));
      expect(await account.settled(request)).toMatchObject(outcome);
      expect(await account.positions()).toHaveLength(positions);
      expect(account.broker.sent).toHaveLength(1);
    })(),
  );

  it(
    'from order_send with a definite error is not sent, and blocks nothing',
    onAccount({}, async (account) => {
      account.broker.fail('order_send', { code: -2, count: 1 });
      expect((await account.placeOrder(BUY)).body).toMatchObject({ state: 'not_sent' });
      expect([account.broker.sent.length, account.sends()]).toEqual([1, 0]);
      await open(account);
    }),
  );

  it(
    'from a read is an error, never an empty list',
    onAccount({}, async (account) => {
      const nowS = Math.floor(Date.now() / 1000);
      const range = `from=${nowS - 86_400}&to=${nowS + 86_400}`;
      const reads = {
        positions_get: '/positions',
        orders_get: '/orders',
        history_deals_get: `/history/deals?${range}`,
        history_orders_get: `/history/orders?${range}`,
      };
      for (const [name, path] of Object.entries(reads)) {
        account.broker.fail(name);
        expect(await account.get(path), name).toMatchObject({ status: 503, body: { error: 'terminal_error' } });
        account.clearFaults();
        expect(await bodyOf(account.get(path)), name).toBeInstanceOf(Array);
      }
    }),
  );
});

describe.concurrent('brokers', () => {
  // Within 24 hours, so that a day is packed in several parts, each by more than one page.
  const history = pastTrades(700, 1);
  it(
    'back-fills a history of several pages, with the stop of each order, and lists little at a time',
    onAccount({ history }, async ({ id, broker }) => {
      const year = { account: id, from: new Date(Date.now() - 365 * 86_400_000).toJSON() };
      const report = await eventually(async () => {
        const answer = await bodyOf(stack.api.get('/v1/performance').query(year));
        expect(answer.gaps).toBeUndefined();
        return answer;
      });
      const netCents = history.trades.reduce((cents, trade) => cents + trade.netCents, 0);
      expect(report).toMatchObject({ trades: 700, net: netCents / 100, transfers: 1e9 });
      const { items } = await bodyOf(stack.api.get('/v1/trades').query({ account: id }));
      expect(new Set(items.map((trade) => trade.first_risk))).toEqual(new Set([25]));
      expect(broker.mostHistoryListed).toBeLessThanOrEqual(600);
    }),
  );

  it(
    "shows today's deals, at their true time, on a UTC+3 broker",
    onAccount({ utcOffsetHours: 3 }, async (account) => {
      const beforeMs = Date.now();
      const position = await open(account);
      const afterMs = Date.now();
      const range = { from: new Date(beforeMs - 60_000).toJSON(), to: new Date(afterMs + 60_000).toJSON() };
      // Until a tick has been seen to advance, the broker's clock is not known.
      const deals = await eventually(() => bodyOf(account.get('/history/deals').query(range)));
      const deal = deals.find(({ order }) => order === position);
      expect(deal.time_msc - Date.parse(deal.time_utc)).toBe(3 * 3_600_000);
      expect(Date.parse(deal.time_utc)).toBeGreaterThan(beforeMs - 1000);
      expect(Date.parse(deal.time_utc)).toBeLessThanOrEqual(afterMs);
    }),
  );

  it(
    'keeps the case of EURUSDm',
    onAccount({ symbol_suffix: 'm' }, async (account) => {
      const position = await open(account, { ...BUY, symbol: 'EURUSDm' });
      expect(await account.positions()).toMatchObject([{ symbol: 'EURUSDm' }]);
      expect(await bodyOf(account.close(position))).toMatchObject(COMPLETED);
      expect(account.broker.sent).toMatchObject([{ symbol: 'EURUSDm' }, { symbol: 'EURUSDm' }]);
      const { body } = await account.get('/symbols/EURUSDM/tick');
      expect(body).toEqual({ error: 'no_such_symbol', message: expect.stringContaining('EURUSDm') });
    }),
  );

  it(
    'trades, quotes and charts symbols outside Market Watch',
    onAccount({ execution: 'instant', prices: { EURGBP: [0.85, 0.8501], EURJPY: [165, 165.02] } }, async (account) => {
      const { watch } = account.broker.terminal;
      expect(['EURGBP', 'EURJPY', 'US500'].filter((symbol) => watch.has(symbol))).toEqual([]);
      await open(account, { ...BUY, symbol: 'EURGBP' });
      expect(account.broker.sent).toMatchObject([{ price: 0.8501 }]);
      expect(await bodyOf(account.get('/symbols/EURJPY/tick'))).toMatchObject({ bid: 165, ask: 165.02 });
      const candle = { time: expect.any(Number), close: expect.any(Number), tick_volume: expect.any(Number) };
      expect(await bodyOf(account.get('/symbols/US500/candles?limit=2'))).toMatchObject([candle, candle]);
    }),
  );
});

describe.concurrent('terminals', () => {
  it('sends nothing through the wrong terminal, even one that has the right login', async () => {
    const broker = stack.standIn.addAccount({ behaviour: { wrongTerminal: true } });
    const account = await stack.connect(broker);
    expect((await account.until('wrong_terminal')).status).not.toBe('connected');
    expect((await account.get('/positions')).body).toMatchObject({ error: 'account_not_connected' });
    expect((await account.placeOrder(BUY)).body).toMatchObject({ error: 'account_not_connected' });
    expect(broker.sent).toEqual([]);
    await bodyOf(account.post('/stop'));
  });

  it("trades one account while another's initialize hangs", async () => {
    const broker = stack.standIn.addAccount({ behaviour: { hangInInitialize: true } });
    const stuck = await stack.connect(broker);
    await eventually(() => expect(broker.calls('initialize')).toBeGreaterThan(0));

    await onAccount({}, async (healthy) => {
      expect(await bodyOf(healthy.close(await open(healthy)))).toMatchObject(COMPLETED);
    })();
    expect(await stuck.status()).toMatchObject({ status: 'starting' });

    broker.behave({ hangInInitialize: false });
    await stuck.until('connected');
    await bodyOf(stuck.post('/stop'));
  });

  it(
    'calls a hung order_send unknown, replaces the sidecar, and lets the close behind it out',
    onAccount({}, async (account) => {
      const { broker } = account;
      const position = await open(account);
      account.inject('hang_not_executed');
      const entry = begin(account.placeOrder(BUY_POUNDS));
      await untilSends(account, 2);

      const { request } = await bodyOf(account.close(position));
      expect(await account.settled(request)).toMatchObject(COMPLETED);
      expect((await entry).body.state).toBe('unknown');
      const [, hung, close] = broker.sent;
      expect(close.link).not.toBe(hung.link);
      expect([account.sends(), broker.launches.length]).toEqual([3, 1]);
    }),
  );

  it(
    'checks the login before each send',
    onAccount({}, async (account) => {
      const { broker } = account;
      const other = stack.standIn.addAccount();
      await times(2, () => open(account));
      for (const { after } of broker.sent) expect(after.slice(-2)).toContain('account_info');

      // In the midst of the order's own reads, so that no periodic check is likely to see it first.
      const switchAccount = (name) => name === 'symbol_info_tick' && broker.switchTo(other);
      broker.behave({ beforeCall: switchAccount });
      const { request } = (await account.placeOrder(BUY)).body;
      expect(await account.settled(request)).toMatchObject({ state: 'not_sent' });
      expect([broker.sent.length, other.sent.length]).toEqual([2, 0]);
    }),
  );
});
