/**
 * What a trader asks for in a chat, through the official MCP client with a key for the `trading` toolset. Each request
 * takes at most two calls after get_overview, and every value in a call is copied from the request or an earlier answer.
 */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { keyOf, seedPerson } from '../support/people.mjs';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

// A Wednesday.
const stack = await useSimulatedStack({ at: '2051-01-04T10:00:00Z' });
const MAX_CALLS = 2;
const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };

/** A trader with these paper accounts, and a chat app that is connected to them. */
async function trader(...settings: object[]) {
  const workspace = await stack.newWorkspace();
  const accounts = [];
  for (const each of settings) accounts.push(await workspace.paperAccount(each));
  const person = await seedPerson(stack, { workspace: workspace.id });
  const { key } = await keyOf(person, { scopes: ['read', 'trade'], toolsets: ['trading'] });
  const client = new Client({ name: 'chat', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();

  const send = async (name: string, given: object) => {
    const tool = tools.find((listed) => listed.name === name);
    expect(tool, `${name} is listed`).toBeDefined();
    const keyed = tool.inputSchema.required.includes('idempotency_key') && { idempotency_key: randomUUID() };
    const { isError, structuredContent } = await client.callTool({ name, arguments: { ...given, ...keyed } });
    expect(isError, JSON.stringify(structuredContent)).toBe(false);
    return structuredContent;
  };
  const newChat = async () => {
    let calls = 0;
    const call = (name: string, given: object = {}) => {
      expect(++calls).toBeLessThanOrEqual(MAX_CALLS);
      return send(name, given);
    };
    return { overview: (await send('get_overview', {})).body, call };
  };
  return { accounts, newChat };
}

const untilPositions = (account, expected: object[]) =>
  eventually(async () => expect(await account.positions()).toMatchObject(expected));
const cents = (price: number) => Number(price.toFixed(2));

it("buy gold risking 0.5% with the stop under yesterday's low, take half at 1R and trail the rest", async () => {
  const {
    accounts: [account],
    newChat,
  } = await trader({ name: 'Main', balance: 100_000, symbol_suffix: 'm' });
  const [yesterday] = await bodyOf(account.get('/symbols/XAUUSDm/candles?timeframe=D1&limit=2'));
  const quote = (bid: number) => account.setPrice('XAUUSDm', cents(bid), cents(bid + 0.2));
  // The entry is 9 above the low, and the stop 1 below it.
  await quote(yesterday.low + 8.8);
  const { pip_size } = await bodyOf(account.get('/symbols/XAUUSDm'));
  expect(pip_size).toBe(0.1);

  const { overview, call } = await newChat();
  const { figures } = await call('get_candles', { account: overview.accounts[0].name, symbol: 'XAUUSD', limit: 1 });
  const { body } = await call('open_trade', {
    symbol: 'XAUUSD',
    side: 'buy',
    risk: { percent: 0.5 },
    sl: { price: figures.previous_day.low, buffer_pips: 10 },
    tp: [{ r: 1, part: 50 }],
    trailing: { distance: { r: 1 }, start: { r: 1 } },
  });

  expect(body).toMatchObject({ state: 'done', accounts: [{ trade: { lots: 0.5, loss_at_stop: 500 } }] });
  await untilPositions(account, [{ symbol: 'XAUUSDm', volume: 0.5, sl: cents(yesterday.low - 1), tp: 0 }]);
  await quote(yesterday.low + 19);
  await untilPositions(account, [{ volume: 0.25, sl: cents(yesterday.low + 9) }]);
  await quote(yesterday.low + 30);
  await untilPositions(account, [{ volume: 0.25, sl: cents(yesterday.low + 20) }]);
});

it('move my winners to break-even', async () => {
  const {
    accounts: [account],
    newChat,
  } = await trader({ name: 'Main' });
  await account.manual({ action: 'open', ...BUY });
  await account.manual({ action: 'open', ...BUY, type: 'sell' });
  await account.setPrice('EURUSD', 1.104, 1.1041);

  const { overview, call } = await newChat();
  await call('manage_positions', { account: overview.accounts[0].name, winners: true, break_even: {} });

  await untilPositions(account, [
    { type: 'buy', sl: 1.1001 },
    { type: 'sell', sl: 0 },
  ]);
});

it('buy above 1.12 or sell below 1.10, whichever comes first', async () => {
  const {
    accounts: [account],
    newChat,
  } = await trader({ name: 'Main', prices: { EURUSD: [1.11, 1.1101] } });

  const { overview, call } = await newChat();
  const either = { account: overview.accounts[0].name, group: 'breakout' };
  const open = { action: 'open', lots: 0.1 };
  await call('create_trigger', { ...either, when: { symbol: 'EURUSD', above: 1.12 }, then: { ...open, side: 'buy' } });
  await call('create_trigger', { ...either, when: { symbol: 'EURUSD', below: 1.1 }, then: { ...open, side: 'sell' } });

  expect(await account.sends()).toBe(0);
  await account.setPrice('EURUSD', 1.0999, 1.1);
  await untilPositions(account, [{ type: 'sell', volume: 0.1 }]);
  await account.setPrice('EURUSD', 1.121, 1.1211);
  await stack.time.sleep(5000);
  expect(await account.sends()).toBe(1);
  expect((await newChat()).overview.accounts[0].triggers).toEqual([]);
});

it('tell me when gold reaches 2,450', async () => {
  const {
    accounts: [account],
    newChat,
  } = await trader({ name: 'Main', symbol_suffix: 'm', prices: { XAUUSDm: [2400, 2400.2] } });

  const { overview, call } = await newChat();
  const on = { account: overview.accounts[0].name };
  const { body: tick } = await call('get_tick', { ...on, symbol: 'XAUUSD' });
  const when = { symbol: 'XAUUSD', [tick.bid < 2450 ? 'above' : 'below']: 2450 };
  await call('create_trigger', { ...on, when, then: { action: 'notify' } });

  const told = async () => (await (await newChat()).call('list_notices')).body.items;
  await account.setPrice('XAUUSDm', 2449.9, 2450.1);
  await stack.time.sleep(2000);
  expect(await told()).toEqual([]);
  await account.setPrice('XAUUSDm', 2450, 2450.2);
  await eventually(async () => expect(await told()).toMatchObject([{ message: expect.stringContaining('2450') }]));
  expect(await account.sends()).toBe(0);
});

it('the same trade on my three accounts, 1% each', async () => {
  const { accounts, newChat } = await trader(
    { name: 'Own', balance: 10_000 },
    { name: 'Prop', balance: 100_000, symbol_suffix: '.r' },
    { name: 'Small', balance: 2000, symbol_suffix: 'm' },
  );

  const { overview, call } = await newChat();
  const trade = { symbol: 'EURUSD', side: 'buy', risk: { percent: 1 }, sl: { pips: 20 } };
  const { body } = await call('open_trade', { accounts: overview.accounts.map(({ name }) => name), ...trade });

  expect(body.accounts.map(({ name, trade }) => [name, trade.loss_at_stop])).toEqual([
    ['Own', 100],
    ['Prop', 1000],
    ['Small', 20],
  ]);
  expect(await Promise.all(accounts.map((account) => account.positions()))).toMatchObject([
    [{ symbol: 'EURUSD', volume: 0.5, sl: 1.0981 }],
    [{ symbol: 'EURUSD.r', volume: 5, sl: 1.0981 }],
    [{ symbol: 'EURUSDm', volume: 0.1, sl: 1.0981 }],
  ]);
});

it('what happened overnight?', async () => {
  const {
    accounts: [main, second],
    newChat,
  } = await trader({ name: 'Main' }, { name: 'Second' });
  await bodyOf(main.placeOrder({ ...BUY, tp: 1.105 }));
  await bodyOf(main.placeOrder({ ...BUY, type: 'sell', sl: 1.105 }));
  const evening = await newChat();
  const when = { symbol: 'EURUSD', above: 1.104 };
  await evening.call('create_trigger', { account: 'Main', when, then: { action: 'open', side: 'buy', lots: 0.2 } });
  await evening.call('create_trigger', { account: 'Second', when, then: { action: 'open', side: 'buy', lots: 0.2 } });
  await bodyOf(second.put('/limits', { max_lots_per_order: 0.1 }));

  await stack.time.skipTo(Clock.nowMs() + 4 * 3_600_000);
  // The jump cuts the link to the host, and an entry whose price comes during such a gap does not fire.
  await stack.time.sleep(10_000);
  for (const account of [main, second]) await account.setPrice('EURUSD', 1.105, 1.1051);
  await untilPositions(main, [{ volume: 0.2 }]);
  await second.inject('link_down', { ms: 40_000 });
  await stack.time.sleep(45_000);
  await stack.time.skipTo(Clock.nowMs() + 4 * 3_600_000);
  await stack.ready();

  const { body } = await (await newChat()).call('list_notices');

  expect(body.trading).toMatchObject([{ name: 'Main', net: -2 }]);
  expect(body.trading[0].fills).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ message: 'Closed 0.1 EURUSD at 1.105 by its take profit.', result: 49 }),
      expect.objectContaining({ message: 'Closed 0.1 EURUSD at 1.1051 by its stop loss.', result: -51 }),
      expect.objectContaining({ message: 'Bought 0.2 EURUSD at 1.1051.' }),
    ]),
  );
  const kindsOn = ({ id }) => body.items.filter(({ account }) => account === id).map(({ kind }) => kind);
  expect([kindsOn(main), kindsOn(second)]).toEqual([
    ['trigger_fired'],
    ['terminal_back', 'terminal_down', 'trigger_failed'],
  ]);
});

it('close everything on Friday at 21:00', async () => {
  const {
    accounts: [account],
    newChat,
  } = await trader({ name: 'Main' });
  await account.manual({ action: 'open', ...BUY });
  await bodyOf(account.placeOrder({ ...BUY, type: 'buy_limit', price: 1.05 }));

  const { overview, call } = await newChat();
  const when = { at: 'Friday 21:00 Europe/Berlin' };
  await call('create_trigger', { account: overview.accounts[0].name, when, then: { action: 'close_all' } });

  // A task that has only just run would begin its idle pause after the jump.
  await stack.time.sleep(1000);
  await stack.time.skipTo(Date.parse('2051-01-06T19:59:30Z'));
  await stack.time.sleep(25_000);
  expect([await account.positions(), await account.orders()]).toMatchObject([[{}], [{}]]);
  await stack.time.sleep(7000);
  expect([await account.positions(), await account.orders()]).toEqual([[], []]);
});
