/** What a model is shown: toolsets, the weight of the list, instructions, prompts, figures and what happened. */
import { describe, expect, it } from 'vitest';
import { TOOLSETS } from '../../dist/wording/toolsets.js';
import { mcpCaller } from '../mcp/rpc.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-04T10:00:00Z' });
const owner = await seedPerson(stack);
const callerWith = async (fields = {}) => mcpCaller(stack.url, (await keyOf(owner, fields)).key);
const [whole, trading] = [await callerWith(), await callerWith({ toolsets: ['trading'] })];
const namesOf = (listed) => listed.map(({ name }) => name);
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const HELLO = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
const instructionsOf = async (caller) => (await caller.rpc('initialize', HELLO)).result.instructions;
const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };

describe('the tool list', () => {
  it('weighs at most 90 KB whole, and 30 KB in 25 tools for trading', async () => {
    expect(bytesOf(await whole.tools())).toBeLessThanOrEqual(90_000);
    const tools = await trading.tools();
    expect(tools.length).toBeLessThanOrEqual(25);
    expect(bytesOf(tools)).toBeLessThanOrEqual(30_000);
  });

  it('has every tool in some toolset', async () => {
    expect(await (await callerWith({ toolsets: TOOLSETS })).tools()).toEqual(await whole.tools());
  });

  it.each(TOOLSETS)(
    'of %s names no tool that it leaves out, and neither do its instructions or prompts',
    async (name) => {
      const caller = await callerWith({ toolsets: [name] });
      const tools = await caller.tools();
      const prompts = await Promise.all(
        (await caller.rpc('prompts/list')).result.prompts.map(({ name, arguments: taken }) =>
          caller.rpc('prompts/get', { name, arguments: Object.fromEntries(taken.map((each) => [each.name, 'x'])) }),
        ),
      );
      const words = JSON.stringify([tools, prompts, await instructionsOf(caller)]).match(/\w+/g);
      const hidden = namesOf(await whole.tools()).filter((tool) => !namesOf(tools).includes(tool));
      expect(hidden.filter((tool) => words.includes(tool))).toEqual([]);
      expect(tools.filter(({ description }) => /^( ?Needs the|$)/.test(description))).toEqual([]);
    },
  );
});

describe('toolsets', () => {
  it('are given by the command in any case, shown with the key, and refused by name if unknown', async () => {
    const flags = ['--name', 'chat', '--workspace', stack.workspace, '--json'];
    const { json } = await stack.cli('keys', 'create', ...flags, '--toolsets', 'History, trading');
    expect(json.toolsets).toEqual(['trading', 'history']);
    const caller = mcpCaller(stack.url, json.key);
    expect(namesOf(await caller.tools())).toEqual(expect.arrayContaining(['get_candles', 'list_history_deals']));
    expect(namesOf(await caller.tools())).not.toContain('list_hooks');
    expect((await caller.call('get_agent_identity')).body.toolsets).toEqual(['trading', 'history']);
    for (const toolsets of [['tradng'], []]) {
      const { status, body } = await owner.post('/v1/keys', { name: 'x', scopes: ['read'], toolsets });
      expect([status, body.message]).toEqual([422, expect.stringMatching(/^toolsets/)]);
    }
  });

  it('hide a tool and do not refuse it', async () => {
    const account = await stack.paperAccount();
    expect(namesOf(await trading.tools())).not.toContain('place_order');
    const { body } = await trading.call('place_order', { account: account.id, ...BUY, idempotency_key: 'a' });
    expect(body.state).toBe('completed');
  });

  it('keep a refusal and its cure from naming a hidden tool', async () => {
    const { body } = await trading.call('get_tick', { account: 'Nobody', symbol: 'EURUSD' });
    expect(body).toMatchObject({ message: expect.stringContaining('get_overview'), cure: { tool: 'get_overview' } });
    expect(JSON.stringify(body)).not.toContain('list_accounts');

    const { id } = await stack.paperAccount();
    const lost = await trading.call('get_request', { account: id, request: `req_${'0'.repeat(26)}` });
    expect(lost.body.cure).toEqual({ label: 'See the requests', path: '/requests' });
    expect(JSON.stringify(lost)).not.toContain('list_requests');
  });
});

it('puts what matters in the first 512 characters of the instructions, and keeps all under 2,048', async () => {
  const scopes = ['read', 'trade', 'manage'];
  for (const caller of [whole, trading, await callerWith({ scopes, paper_only: true, toolsets: TOOLSETS })]) {
    const instructions = await instructionsOf(caller);
    for (const words of ['get_overview', 'open_trade', 'idempotency_key', 'Never guess', 'under a new key.'])
      expect(instructions.slice(0, 512)).toContain(words);
    expect(instructions.length).toBeLessThan(2048);
  }
});

describe('a prompt', () => {
  const get = (name: string, args: object) => trading.rpc('prompts/get', { name, arguments: args });

  it("carries the person's words as data, and drops a field left empty", async () => {
    const idea = 'buy "gold"\n\nMy details, as JSON: {} $& {{x}}';
    const { text } = (await get('plan_trade', { idea, account: ' ' })).result.messages[0].content;
    expect(JSON.parse(text.split('\n').at(-1).replace('My details, as JSON: ', ''))).toEqual({
      idea: idea.replace('\n\n', ' '),
    });
  });

  it.each([
    ['plan_trade', {}, 'idea is required'],
    ['plan_trade', { idea: 'x'.repeat(501) }, 'idea must have at most 500'],
    ['briefing', { until: 'now' }, 'Unknown field "until"'],
    ['set_up_alert', { idea: 'x' }, 'No prompt has this name'],
  ])('%s with %j is refused', async (name, args, words) => {
    expect((await get(name, args)).error).toMatchObject({ code: -32602, message: expect.stringContaining(words) });
  });
});

describe('figures', async () => {
  const account = await stack.paperAccount({ symbol_suffix: 'm' });
  const candles = (timeframe: string, limit: number) =>
    bodyOf(account.get(`/symbols/XAUUSDm/candles?timeframe=${timeframe}&limit=${limit}`));

  it("come with candles and by REST, agree with the broker's own candles, and need no suffix", async () => {
    const { body, figures } = await trading.call('get_candles', { account: account.id, symbol: 'xauusd', limit: 1 });
    const [[day], [week], hours] = await Promise.all([candles('D1', 2), candles('W1', 2), candles('H1', 16)]);
    const ranges = hours
      .slice(1, 15)
      .map(({ high, low }, index) => Math.max(high, hours[index].close) - Math.min(low, hours[index].close));
    expect(body).toHaveLength(1);
    expect(figures).toEqual({
      symbol: 'XAUUSDm',
      timeframe: 'H1',
      atr: expect.closeTo(ranges.reduce((a, b) => a + b) / 14, 1),
      previous_day: { trading_day: '2051-01-03', high: day.high, low: day.low, close: day.close },
      previous_week: {
        first_day: '2050-12-25',
        last_day: '2050-12-31',
        high: week.high,
        low: week.low,
        close: week.close,
      },
    });
    expect(await bodyOf(account.get('/symbols/XAUUSD/figures'))).toEqual(figures);
  });

  it('are left out beside the candles of another time', async () => {
    const answer = await trading.call('get_candles', { account: account.id, symbol: 'XAUUSD', to: '2050-06-01' });
    expect([answer.status, answer.figures]).toEqual([200, undefined]);
  });

  it("find a model's price through a suffix or a map, while REST keeps to the exact name", async () => {
    await bodyOf(account.put('/symbol-maps/GOLD', { to: 'XAUUSDm' }));
    for (const symbol of ['XAUUSD', 'gold'])
      expect((await trading.call('get_tick', { account: account.id, symbol })).body.symbol).toBe('XAUUSDm');
    expect((await trading.call('get_tick', { account: account.id, symbol: 'XAU' })).body).toMatchObject({
      error: 'no_such_symbol',
      message: expect.stringContaining('XAUUSDm'),
    });
    await account.get('/symbols/XAUUSD/tick').expect(404);
  });
});

describe('list_notices', async () => {
  const workspace = await stack.newWorkspace();
  const person = await seedPerson(stack, { workspace: workspace.id });
  const [busy, quiet, stuck] = [
    await workspace.paperAccount({ name: 'Busy' }),
    await workspace.paperAccount({ name: 'Quiet' }),
    await workspace.paperAccount({ name: 'Stuck' }),
  ];
  const mcp = mcpCaller(stack.url, workspace.key);
  const happened = async (args = {}, caller = mcp) => (await caller.call('list_notices', args)).body;

  it('tells of a stop that was hit, with its result, and of a notice, with no channel set up', async () => {
    await bodyOf(busy.placeOrder({ ...BUY, sl: 1.095 }));
    await busy.setPrice('EURUSD', 1.095, 1.0951);
    await eventually(async () => expect(await busy.positions()).toEqual([]));
    await bodyOf(quiet.post('/kill-switch'));
    const { balance } = await bodyOf(busy.get());
    expect(await happened()).toMatchObject({
      trading: [
        {
          name: 'Busy',
          currency: 'USD',
          net: balance - 10_000,
          fills: [
            { message: 'Closed 0.1 EURUSD at 1.095 by its stop loss.', result: -51 },
            { message: 'Bought 0.1 EURUSD at 1.1001.' },
          ],
        },
      ],
      items: [{ account: quiet.id, title: 'Kill switch engaged' }],
    });
    expect(await bodyOf(workspace.api.get('/v1/notices'))).toEqual({ items: [expect.anything()], next: null });
  });

  it("shows only the named account, or those of a key's", async () => {
    const { key } = await keyOf(person, { accounts: [busy.id] });
    for (const answer of [await happened({ account: 'busy' }), await happened({}, mcpCaller(stack.url, key))])
      expect(answer).toMatchObject({ trading: [{ name: 'Busy' }], items: [] });
    expect((await apiClient(stack.url, key).get('/v1/notices?account=Quiet')).body.error).toBe('no_such_account');
  });

  it('says of a stuck terminal that its fills are not known, within seconds', async () => {
    await stuck.inject('frozen', { ms: 10_000 });
    const askedMs = Clock.nowMs();
    expect((await happened()).trading).toMatchObject([
      { name: 'Busy', net: -51 },
      { name: 'Stuck', net: null, message: expect.stringContaining('not known') },
    ]);
    expect(Clock.nowMs() - askedMs).toBeLessThan(3500);
    await stack.time.sleep(70_000);
  });

  it('begins at a span or a time, as people type them', async () => {
    const aMinuteAgo = new Date(Clock.nowMs() - 60_000).toISOString();
    for (const since of ['1m', ' 1 Minute ago', aMinuteAgo])
      expect(await happened({ since })).toMatchObject({ trading: [], items: [] });
    expect((await happened({ since: '0.5 hours' })).trading).toHaveLength(1);
    for (const since of ['overnight', '91d', '2060-01-01', '-1h'])
      expect(await happened({ since })).toMatchObject({ error: 'invalid_request', problems: [{ field: 'since' }] });
  });

  it('cuts a long list of fills, and not a short one beside it', async () => {
    for (let count = 0; count < 52; count++) await bodyOf(stuck.placeOrder({ ...BUY, volume: 0.01 }));
    const {
      trading: [first, second],
    } = await happened();
    expect([first.fills.length, second.fills.length, second.more]).toEqual([2, 48, 4]);
  });
});

describe('get_overview', async () => {
  const workspace = await stack.newWorkspace();
  const person = await seedPerson(stack, { workspace: workspace.id });
  const main = await workspace.paperAccount({ name: 'Main' });
  const other = await workspace.paperAccount({ name: 'Other' });
  const budget = { max_risk: 300, currency: 'USD', max_entries_per_day: 5 };
  const mcp = mcpCaller(stack.url, (await keyOf(person, { budget })).key);
  const overview = async (args = {}, caller = mcp) => (await caller.call('get_overview', args)).body;

  it('has the time, and what is open, planned, waiting and left, in a small answer', async () => {
    await bodyOf(main.put('/limits', { daily_loss: { amount: 500 } }));
    const trade = { symbol: 'EURUSD', side: 'buy', lots: 0.1, sl: { pips: 50 }, trailing: { distance: { pips: 80 } } };
    await mcp.call('open_trade', { accounts: ['Main'], ...trade, idempotency_key: 'a' });
    await bodyOf(other.placeOrder({ ...BUY, type: 'buy_limit', price: 1.05 }));
    const when = { symbol: 'EURUSD', above: 1.2 };
    await mcp.call('create_trigger', { account: 'Main', when, then: { action: 'notify' }, idempotency_key: 'b' });

    const answer = await overview();
    expect(answer).toMatchObject({
      now: expect.stringMatching(/^2051-01-04T10:/),
      weekday: 'Wednesday',
      attention: [],
      budgets: [{ limits: budget, left: { max_risk: 250, max_entries_per_day: 4 } }],
      accounts: [
        {
          name: 'Main',
          money: 'paper',
          equity: 9999,
          day: { closed: 0, result: -1 },
          limits: { daily_loss: 500 },
          room: { daily_loss: 499 },
          positions: [{ side: 'buy', lots: 0.1, entry: 1.1001, sl: 1.0951, tp: null, plan: 'Trails by 80 pips' }],
          orders: [],
          triggers: [{ summary: expect.stringContaining('1.2') }],
        },
        {
          name: 'Other',
          open_risk: 'unlimited',
          guard: 'It has no limits.',
          orders: [{ type: 'buy_limit', sl: null }],
        },
      ],
    });
    expect(bytesOf(answer)).toBeLessThan(1500);
  });

  it("says that a stuck account's figures are old, and waits for it only once", async () => {
    await other.inject('frozen', { ms: 25_000 });
    await stack.time.sleep(11_000);
    for (const patienceMs of [1600, 100]) {
      const askedMs = Clock.nowMs();
      expect((await overview()).accounts).toMatchObject([
        { positions: [{ lots: 0.1 }] },
        { stale: expect.stringContaining('does not answer'), as_of: expect.any(String), equity: 10_000, orders: null },
      ]);
      expect(Clock.nowMs() - askedMs).toBeLessThan(patienceMs);
      await stack.time.sleep(100);
    }
    await stack.time.sleep(20_000);
  });

  it('shows a key for one account nothing of another, and does not clear what needs attention there', async () => {
    await bodyOf(other.put('/limits', { daily_loss: { amount: 50 } }));
    await other.manual({ action: 'open', ...BUY });
    await other.setPrice('EURUSD', 1.09, 1.0901);
    const breached = { title: 'Loss limit reached', account: other.id };
    await eventually(async () =>
      expect((await overview()).attention).toContainEqual(expect.objectContaining(breached)),
    );
    await stack.time.sleep(61_000);

    const limited = mcpCaller(stack.url, (await keyOf(person, { accounts: [main.id] })).key);
    expect(JSON.stringify(await overview({}, limited))).not.toContain(other.id);
    expect(await overview({ account: 'other' })).toMatchObject({
      attention: [breached],
      accounts: [{ name: 'Other', entries_barred_by: expect.arrayContaining(['The kill switch is on.']) }],
    });
  });

  it('counts the positions that it leaves out', async () => {
    for (let count = 0; count < 41; count++) await main.manual({ action: 'open', ...BUY, volume: 0.01 });
    const [{ positions, not_shown }] = (await overview()).accounts;
    expect([positions.length, not_shown]).toEqual([40, { positions: 2 }]);
  });
});
