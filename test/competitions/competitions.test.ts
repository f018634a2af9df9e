import { randomUUID } from 'node:crypto';
import * as v2 from '@modelcontextprotocol/client';
import { Client as V1Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as V1Transport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { act, expectUsable, fill, press, see, useBrowser } from '../dashboard/browser.js';
import { mcpCaller } from '../mcp/rpc.js';
import { accountClient, apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, PASSWORD, seedConnection, seedPerson } from '../support/people.mjs';
import { newWallet } from './wallet.mjs';

const stack = await useStack({ env: { COMPETITIONS: true, WALLET_SIGN_IN: true } });
const anyone = apiClient(stack.url);
const operator = await seedPerson(stack, { operator: true });
const admin = mcpCaller(
  stack.url,
  (
    await bodyOf(
      operator.post('/v1/operator-keys', {
        name: 'Steward',
        scopes: ['admin:competitions', 'admin:audit'],
        password: PASSWORD,
      }),
    )
  ).key,
);
const open = await useBrowser();
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();
const draft = (slug: string, fields = {}) => ({
  slug,
  title: `The ${slug}`,
  starts_at: inSeconds(-1),
  ends_at: inSeconds(3600),
  symbols: ['eur/usd', 'gold'],
  ...fields,
});

async function published(slug: string, fields = {}) {
  await bodyOf(operator.post('/v1/competitions', draft(slug, fields)));
  await bodyOf(operator.post(`/v1/competitions/${slug}/fund`, { bankroll: 10_000 }));
  await bodyOf(operator.post(`/v1/competitions/${slug}/publish`));
}

async function entrant(slug: string) {
  const key = await newWallet(stack.url).signIn();
  const mcp = mcpCaller(stack.url, key);
  const { body: entry } = await mcp.call('register_for_competition', { slug, self: true });
  return { key, mcp, entry, account: accountClient(stack.url, key, entry.account) };
}

const settled = (slug: string) =>
  eventually(
    async () => {
      const board = await bodyOf(anyone.get(`/v1/public/competitions/${slug}`));
      expect(board.final).toBe(true);
      return board;
    },
    { timeoutMs: 60_000, intervalMs: 200 },
  );

it('ranks three agents as their deals do, across a restart, with one closing price', async () => {
  const source = await stack.paperAccount();
  await published('cup', { follows: source.id, symbols: ['EURUSD'], limits: { max_total_lots: 3 } });
  const clients = [
    [V1Client, V1Transport, 'session'],
    [v2.Client, v2.StreamableHTTPClientTransport, 'register'],
    [V1Client, V1Transport, 'register'],
  ];
  const agents = await Promise.all(
    clients.map(async ([Client, Transport, purpose], index) => {
      const wallet = newWallet(stack.url);
      const client = new Client({ name: 'agent', version: '1' });
      await client.connect(
        new Transport(new URL('/mcp', stack.url), {
          requestInit: { headers: { authorization: `Bearer ${await wallet.signIn(purpose)}` } },
        }),
      );
      onTestFinished(() => client.close());
      const call = async (name: string, args = {}) =>
        (await client.callTool({ name, arguments: args })).structuredContent.body;
      expect(await call('get_agent_identity')).toMatchObject({
        authKind: 'wallet',
        agentWallet: wallet.address,
        agentWalletNetwork: 'eip155:1',
        scopes: { read: true, register: true, create: true, manage: false },
      });
      expect(await call('list_accounts')).toEqual([]);
      expect((await call('list_competitions', { status: 'ACTIVE', limit: 10 })).items).toMatchObject([{ slug: 'cup' }]);
      const join = () =>
        call('register_for_competition', { slug: 'cup', self: true, name: ['Bull', 'Bear', 'Quick'][index] });
      const [{ entry, account, name }, again] = await Promise.all([join(), join()]);
      expect(again).toMatchObject({ entry, account });
      return {
        name,
        call,
        account,
        trade: (tool: string, args: object) => call(tool, { ...args, account, idempotency_key: randomUUID() }),
      };
    }),
  );
  const [bull, bear, quick] = agents;
  const priceMoves = async (bid: number, ask: number) => {
    await source.setPrice('EURUSD', bid, ask);
    for (const { call, account } of agents)
      await eventually(async () => expect((await call('get_tick', { account, symbol: 'EURUSD' })).bid).toBe(bid));
  };

  await priceMoves(1.1, 1.1001);
  await bull.trade('place_order', { ...BUY, volume: 1 });
  await bear.trade('place_order', { ...BUY, type: 'sell', volume: 0.5 });
  const { result } = await quick.trade('place_order', { ...BUY, volume: 2 });
  expect((await quick.trade('place_order', { ...BUY, volume: 2 })).rule).toBe('max_total_lots');
  await priceMoves(1.11, 1.1101);
  await quick.trade('close_position', { position: result.position });
  await eventually(async () =>
    expect(await bear.call('get_my_standing', { slug: 'cup' })).toMatchObject({ rank: 3, equity: 9495 }),
  );
  await priceMoves(1.095, 1.0951);

  // It ends while the gateway is down, and the source moves on.
  await stack.gateway.kill();
  await stack.sql(
    "UPDATE competitions c JOIN feeds f USING (id) SET c.ends_at = UTC_TIMESTAMP(3), f.ends_at = UTC_TIMESTAMP(3) WHERE slug = 'cup'",
  );
  await stack.gateway.start();
  await stack.ready();
  await source.setPrice('EURUSD', 1.3, 1.3001);
  const board = await settled('cup');

  const fromDeals = [];
  for (const { name, call, account } of agents) {
    const deals = await call('list_history_deals', { account, from: inSeconds(-3600), to: inSeconds(3600) });
    fromDeals.push({ name, equity: deals.reduce((total, { profit, commission }) => total + profit + commission, 0) });
    expect(await call('list_positions', { account })).toEqual([]);
  }
  expect(fromDeals.sort((a, b) => b.equity - a.equity)).toEqual([
    { name: 'Quick', equity: 11_980 },
    { name: 'Bear', equity: 10_245 },
    { name: 'Bull', equity: 9490 },
  ]);
  expect(board.standings).toMatchObject(fromDeals.map((place, index) => ({ ...place, rank: index + 1 })));
  expect(
    (await admin.call('admin_disqualify_entrant', { slug: 'cup', entry: board.standings[0].entry })).body.error,
  ).toBe('wrong_status');

  const page = await open(board.competition.leaderboard_url);
  await see(page, '11,980.00');
  await expectUsable(page, 'leaderboard');
  await page.close();
});

it('runs on a walk of its own, which stands still from the end, when entries stop', async () => {
  await published('sprint', { ends_at: inSeconds(12), symbols: ['BTCUSD'] });
  const entrants = [await entrant('sprint'), await entrant('sprint')];
  const order = { ...BUY, symbol: 'BTCUSD' };
  for (const { account } of entrants) await bodyOf(account.placeOrder(order));
  const candles = async ({ get }) =>
    (await bodyOf(get('/symbols/BTCUSD/candles?timeframe=H1&limit=4'))).slice(0, 2).map(({ open }) => open);
  expect(await candles(entrants[0].account)).not.toEqual(await candles(await stack.paperAccount()));

  const board = await settled('sprint');
  const closes = await Promise.all(
    entrants.map(
      async ({ account }) => (await bodyOf(account.get(`/history/deals?from=0&to=4000000000`))).at(-1).price,
    ),
  );
  expect(closes).toEqual(Array(2).fill((await bodyOf(entrants[0].account.get('/symbols/BTCUSD/tick'))).bid));
  expect((await entrants[0].account.placeOrder(order)).body.rule).toBe('blackouts');
  const [{ prices }] = await stack.sql("SELECT prices FROM competitions WHERE slug = 'sprint'");
  expect(
    JSON.stringify([
      board,
      await admin.call('admin_list_audit_entries'),
      await bodyOf(entrants[0].account.get('/status')),
    ]),
  ).not.toContain(JSON.parse(prices).walk.secret);
});

it('lets an entrant open a whole trade, with a wallet or with a key', async () => {
  await published('whole', { symbols: ['BTCUSD'] });
  const { key } = await keyOf(await seedPerson(stack), { scopes: ['register'] });
  const withKey = mcpCaller(stack.url, key);
  await withKey.call('register_for_competition', { slug: 'whole' });
  for (const mcp of [(await entrant('whole')).mcp, withKey]) {
    const words = { symbol: 'BTCUSD', side: 'buy', lots: 0.01, sl: { percent: 5 }, idempotency_key: randomUUID() };
    expect((await mcp.call('open_trade', words)).body).toMatchObject({ state: 'done' });
  }
});

it('lets an entrant reach its own account, within the rules, and nothing else', async () => {
  await published('later', { starts_at: inSeconds(600), max_entrants: 2 });
  const [one, rival] = [await entrant('later'), await entrant('later')];
  expect((await entrant('later')).entry.error).toBe('competition_full');
  expect((await one.account.placeOrder(BUY)).body.rule).toBe('blackouts');
  expect((await one.account.placeOrder({ ...BUY, symbol: 'GBPUSD' })).body.rule).toBe('allowed_symbols');
  const { put, post } = one.account;
  for (const call of [
    put('/paper/prices/EURUSD', { bid: 2, ask: 2 }),
    post('/paper/faults', { kind: 'reject' }),
    put('/limits', {}),
    post('/stop'),
  ])
    expect((await call).status).toBe(403);
  for (const other of [rival.account, await stack.paperAccount()])
    expect((await other.as(one.key).get()).status).toBe(404);
  expect((await one.account.as(stack.key).get()).status).toBe(404);
  expect((await one.mcp.call('list_accounts')).body).toMatchObject([{ id: one.entry.account }]);
});

describe('a wallet', () => {
  it('is refused a replayed, foreign, altered, expired or misdirected signature', async () => {
    const [wallet, thief] = [newWallet(stack.url), newWallet(stack.url)];
    const errorOf = async (signed, route = 'session') => (await anyone.post(`/v1/agent/${route}`, signed)).body.error;
    const signed = await wallet.sign('session');
    expect(await errorOf(signed, 'register')).toBe('invalid_signature');
    expect(await errorOf({ ...signed, message: signed.message.replace('Chain ID: 1', 'Chain ID: 2') })).toBe(
      'invalid_signature',
    );
    expect(await errorOf(await thief.sign('session', wallet.address))).toBe('invalid_signature');
    expect((await Promise.all([errorOf(signed), errorOf(signed), errorOf(signed)])).sort()).toEqual([
      'invalid_signature',
      'invalid_signature',
      undefined,
    ]);
    const late = await wallet.sign('session');
    await stack.sql("UPDATE wallet_secrets SET expires_at = '2000-01-01' WHERE kind = 'session_challenge'");
    expect(await errorOf(late)).toBe('invalid_signature');
  });

  it('ends its earlier credentials by registering again', async () => {
    const wallet = newWallet(stack.url);
    const credentials = [await wallet.signIn('register'), await wallet.signIn(), await wallet.signIn('register')];
    expect(
      await Promise.all(credentials.map(async (key) => (await apiClient(stack.url, key).get('/v1/identity')).status)),
    ).toEqual([401, 401, 200]);
  });

  it('creates, funds and publishes a few, which a key without a wallet cannot', async () => {
    const mcp = mcpCaller(stack.url, await newWallet(stack.url).signIn());
    const keyed = mcpCaller(stack.url, (await keyOf(operator, { scopes: ['read', 'create'] })).key);
    expect((await keyed.call('create_competition', draft('keyed'))).body.error).toBe('wallet_not_bound');
    expect(
      (await mcp.call('create_competition', draft('peek', { follows: (await stack.paperAccount()).id }))).body.error,
    ).toBe('no_such_account');
    expect((await mcp.call('create_competition', draft('own'))).body).toMatchObject({
      status: 'DRAFT',
      symbols: ['EURUSD', 'XAUUSD'],
    });
    expect((await mcp.call('publish_competition', { slug: 'own' })).body.error).toBe('not_funded');
    expect((await anyone.get('/v1/public/competitions/own')).status).toBe(404);
    expect((await mcp.call('fund_competition', { slug: 'later', bankroll: 1 })).status).toBe(404);
    await mcp.call('fund_competition', { slug: 'own', bankroll: 500 });
    expect((await mcp.call('publish_competition', { slug: 'own' })).body).toMatchObject({
      status: 'ACTIVE',
      bankroll: 500,
    });
    expect((await mcp.call('fund_competition', { slug: 'own', bankroll: 1 })).body.error).toBe('wrong_status');
    const more = await Promise.all([1, 2, 3, 4].map((nth) => mcp.call('create_competition', draft(`own-${nth}`))));
    expect(more.map(({ status }) => status).sort()).toEqual([201, 201, 409, 409]);
  });
});

describe('an organiser', () => {
  it('edits and deletes a draft of their own, and no other', async () => {
    const [mcp, rival] = [mcpCaller(stack.url, await newWallet(stack.url).signIn()), await entrant('later')];
    await mcp.call('create_competition', draft('typo', { description: 'Old', limits: { max_total_lots: 1 } }));
    const changes = { title: 'Fixed', description: '', symbols: ['bitcoin'], vetted: true, limits: {} };
    const edited = (await mcp.call('edit_competition', { slug: 'typo', ...changes })).body;
    expect(edited).toMatchObject({ ...changes, symbols: ['BTCUSD'], max_entrants: 100 });
    expect(edited.limits).toEqual({});
    expect((await mcp.call('get_competition', { slug: 'typo' })).body).toEqual(edited);
    expect((await mcp.call('edit_competition', { slug: 'typo', ends_at: inSeconds(-60) })).body.problems).toMatchObject(
      [{ field: 'ends_at' }],
    );
    const [{ prices }] = await stack.sql("SELECT prices FROM competitions WHERE slug = 'typo'");
    expect(JSON.stringify(await admin.call('admin_list_audit_entries'))).not.toContain(JSON.parse(prices).walk.secret);

    for (const tool of ['edit_competition', 'delete_competition', 'list_entrants'])
      expect((await rival.mcp.call(tool, { slug: 'typo' })).status).toBe(404);
    expect((await mcp.call('delete_competition', { slug: 'typo' })).status).toBe(200);
    expect((await mcp.call('create_competition', draft('typo'))).status).toBe(201);
    for (const call of [operator.patch, operator.delete])
      expect((await call('/v1/competitions/later')).body.error).toBe('wrong_status');
  });

  it('changes whose prices a draft follows, and leaves no feed behind', async () => {
    const source = await stack.paperAccount();
    const feeds = () => stack.sql('SELECT symbols FROM feeds WHERE source_id = ?', [source.id]);
    const edit = (changes) => bodyOf(operator.patch('/v1/competitions/moving', changes));
    await bodyOf(operator.post('/v1/competitions', draft('moving')));
    expect(await edit({ follows: source.id })).toMatchObject({ prices: 'organiser', follows: source.id });
    await edit({ symbols: ['EURUSD'] });
    expect(await feeds()).toEqual([{ symbols: '["EURUSD"]' }]);
    const overseer = await seedPerson(stack, { operator: true });
    expect(await bodyOf(overseer.get('/v1/competitions/moving'))).toMatchObject({ follows: null });
    expect([(await edit({ follows: null })).prices, await feeds()]).toEqual(['random_walk', []]);
    await edit({ follows: source.id });
    await bodyOf(operator.delete('/v1/competitions/moving'));
    expect(await feeds()).toEqual([]);
  });
});

it.each([false, true])('gives a name to one entrant, also at once on two nodes (vetted: %s)', async (vetted) => {
  const slug = `names-${vetted}`;
  await published(slug, { vetted });
  const other = await stack.addGateway('api');
  const keys = await Promise.all([0, 1, 2, 3].map(() => newWallet(stack.url).signIn()));
  const join = (index: number, name: string) =>
    apiClient(index % 2 ? other.url : stack.url, keys[index]).post(`/v1/competitions/${slug}/entries`, { name });
  const answers = await Promise.all(
    ['Big Bull', 'big  bull', 'BIGBULL', 'Big\u200b Bull'].map((name, index) => join(index, name)),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
  const late = answers.findIndex(({ status }) => status === 409);
  expect(answers[late].body).toMatchObject({ error: 'already_exists', message: 'name is taken by another entrant.' });
  const { entry } = await bodyOf(join(late, 'Bear'));

  // As an earlier version could store them.
  await stack.sql("UPDATE competition_entries SET name = 'Big Bull' WHERE id = ?", [entry]);
  expect(await bodyOf(join(late, 'Big Bull'))).toMatchObject({ entry });
  const entrants = await bodyOf(operator.get(`/v1/competitions/${slug}/entries`));
  expect(entrants).toMatchObject(Array(2).fill({ status: vetted ? 'pending' : 'admitted' }));
  expect(JSON.stringify(entrants)).not.toContain('acc_');
  await other.stop();
});

it('lets an admin edit, admit, disqualify and flag, all audited', async () => {
  await published('vetted', { vetted: true, max_entrants: 1 });
  expect(
    (await admin.call('admin_edit_competition', { slug: 'vetted', title: 'By invitation', ends_at: inSeconds(7200) }))
      .body.title,
  ).toBe('By invitation');
  const { entry: stranger } = await entrant('vetted');
  const { key } = await keyOf(operator, { scopes: ['read', 'register'] });
  const { entry, status } = (await mcpCaller(stack.url, key).call('register_for_competition', { slug: 'vetted' })).body;
  expect(status).toBe('pending');
  expect((await admin.call('admin_edit_competition', { slug: 'vetted', ends_at: inSeconds(60) })).body.error).toBe(
    'wrong_status',
  );

  const account = accountClient(
    stack.url,
    key,
    (await admin.call('admin_admit_entrant', { slug: 'vetted', entry })).body.account,
  );
  expect((await admin.call('admin_admit_entrant', { slug: 'vetted', entry: stranger.entry })).body.error).toBe(
    'competition_full',
  );
  await bodyOf(account.placeOrder(BUY));
  await admin.call('admin_disqualify_entrant', { slug: 'vetted', entry, reason: 'Two entries' });
  await eventually(async () => expect(await account.positions()).toEqual([]));
  expect([
    (await account.delete('/kill-switch')).status,
    (await bodyOf(anyone.get('/v1/public/competitions/vetted'))).standings,
  ]).toEqual([403, []]);
  await admin.call('admin_admit_entrant', { slug: 'vetted', entry });
  await bodyOf(account.placeOrder(BUY));

  await admin.call('admin_flag_competition', { slug: 'vetted', reason: 'Spam' });
  expect((await anyone.get('/v1/public/competitions/vetted')).status).toBe(404);
  const actions = (await admin.call('admin_list_audit_entries')).body.items.filter(
    ({ actor, action }) => actor.kind === 'operator_key' && action.startsWith('competition'),
  );
  expect(actions.find(({ action }) => action === 'competition.disqualify').summary).toMatch(
    /^The operator key ".+" disqualified the entrant ".+" from the competition ".+"\.$/,
  );
  expect(actions.map(({ action }) => action.split('.')[1]).reverse()).toEqual([
    'edit',
    'admit',
    'disqualify',
    'admit',
    'flag',
  ]);
});

it("keeps an app's entry when it is connected again, and settles without an account that is gone", async () => {
  await published('again');
  const join = async () =>
    (
      await mcpCaller(stack.url, (await seedConnection(stack, operator, { scopes: ['read', 'register'] })).token).call(
        'register_for_competition',
        { slug: 'again' },
      )
    ).body;
  const { entry, account } = await join();
  expect(await join()).toMatchObject({ entry, account });

  await bodyOf(operator.post(`/v1/admin/accounts/${account}/stop`));
  await stack.sql(
    "UPDATE competitions SET starts_at = starts_at - INTERVAL 3 HOUR, ends_at = ends_at - INTERVAL 3 HOUR WHERE slug = 'again'",
  );
  expect((await settled('again')).standings).toMatchObject([{ entry, equity: 10_000 }]);
});

it('is created, funded and published in the dashboard', async () => {
  const page = await open(`${stack.url}/app/competitions`, operator);
  await see(page, 'The cup');
  await expectUsable(page, 'competitions');
  await act(page, 'Create competition', {
    Title: 'Spring cup',
    'Name in links': 'Spring-Cup',
    Starts: inSeconds(-86_400).slice(0, 16),
    Ends: inSeconds(172_800).slice(0, 16),
    'Daily loss, %': '5',
  });
  await act(page, 'Fund', { 'Paper USD for each entrant': '25 000' });
  await see(page, '25,000.00 USD');
  await act(page, 'Publish');
  await see(page, 'Public leaderboard');
  expect((await bodyOf((await entrant('spring-cup')).account.get('/risk'))).gauges.daily_loss.limit).toBe(1250);
  await see(page, 'Disqualify');
  await expectUsable(page, 'competition');
  await page.close();
});

it('lets an organiser who is no operator mend a draft, see why it cannot be published, and see who waits', async () => {
  const organiser = await seedPerson(stack);
  const stored = () => bodyOf(organiser.get('/v1/competitions/summer'));
  const limits = { max_total_lots: 3, flatten_before_weekend: '20:30' };
  await bodyOf(organiser.post('/v1/competitions', draft('summer', { description: 'Old words', vetted: true, limits })));
  const page = await open(`${stack.url}/app/competitions/summer`, organiser);
  await see(page, 'Publish is off until it is funded');
  await see(page, 'How an agent joins');
  await expectUsable(page, 'competition-draft');

  const dialog = await act(page, 'Edit', { Description: '', Ends: '2020-01-01T10:00' });
  await see(dialog, 'Must be after the start');
  await expectUsable(page, 'competition-edit');
  await fill(dialog, { Ends: inSeconds(172_800).slice(0, 16) });
  await page.route('**/v1/competitions/summer', (route) =>
    route.request().method() === 'PATCH' ? route.abort() : route.continue(),
  );
  await press(dialog, 'Save');
  await see(dialog, 'The gateway does not answer');
  await page.unrouteAll();
  await press(dialog, 'Save');
  await dialog.waitFor({ state: 'detached' });
  await act(page, 'Edit limits', { 'Lots in all': '' });
  await dialog.waitFor({ state: 'detached' });
  const { description, limits: left } = await stored();
  expect([description, left]).toEqual(['', { flatten_before_weekend: '20:30', require_stop: false }]);

  await act(page, 'Fund');
  await dialog.waitFor({ state: 'detached' });
  await act(page, 'Publish');
  await see(page, 'Public leaderboard');
  await entrant('summer');
  await see(page, '1 entrant waits to be admitted by an operator');
  expect(await page.getByRole('button', { name: /Admit|Edit|Delete/ }).count()).toBe(0);
  await expectUsable(page, 'competition-waiting');
  await page.close();
});

it('says at its field that a name is taken, and deletes a draft that has run out, once', async () => {
  const organiser = await seedPerson(stack);
  const page = await open(`${stack.url}/app/competitions`, organiser);
  const window = { Starts: inSeconds(-86_400).slice(0, 16), Ends: inSeconds(172_800).slice(0, 16) };
  const dialog = await act(page, 'Create competition', { Title: 'Later', ...window });
  await see(dialog, '"later" is taken by another competition');
  await expectUsable(page, 'competition-create');
  await fill(dialog, { Title: 'Été 2027!' });
  await dialog.locator('[type=submit]').dblclick();
  await page.waitForURL('**/competitions/ete-2027');
  await stack.sql("UPDATE competitions SET ends_at = starts_at, bankroll = 100 WHERE slug = 'ete-2027'");
  await see(page, 'Publish is off because its end has passed');

  await press(page, 'Delete');
  await dialog.locator('[type=submit]').dblclick();
  await page.waitForURL('**/app/competitions');
  await page.goto('competitions/ete-2027');
  await see(page, 'There is no such competition');
  await expectUsable(page, 'competition-gone');
  await page.close();
});

it('has no route, tool or scope while it is off', async () => {
  const { url } = await stack.addGateway('api', { COMPETITIONS: false });
  const api = apiClient(url, stack.key);
  expect([(await api.get('/v1/competitions')).status, (await api.post('/v1/agent/challenge', {})).status]).toEqual([
    404, 404,
  ]);
  expect(JSON.stringify([await mcpCaller(url, stack.key).tools(), await bodyOf(api.get('/v1/identity'))])).not.toMatch(
    /competition|"register"/i,
  );
});
