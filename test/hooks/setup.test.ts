/** Hooks, their targets and URLs, and symbol maps. */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { createHook, hookClient } from './hook-client.mjs';

const stack = await useStack({ env: { PUBLIC_URL: 'https://trade.example.com:8443/' } });
const [first, second, stranger, otherKey] = await Promise.all([
  stack.paperAccount(),
  stack.paperAccount(),
  stack.newWorkspace(),
  stack.newKey(),
]);
const mcp = mcpCaller(stack.url, stack.key);

const BUY = { action: 'open', symbol: 'EURUSD', side: 'buy' };
const refusal = (status: number, error: string, more = {}) => ({ status, body: { error, ...more } });
const auditOf = async ({ id }) =>
  (await bodyOf(stack.api.get('/v1/audit?limit=200'))).items.filter(({ subject }) => subject === id).reverse();

describe('a hook', () => {
  it('is made through an MCP client, and shows its secret only then', async () => {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${stack.key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
    onTestFinished(() => client.close());
    const call = async (name: string, args: object) =>
      (await client.callTool({ name, arguments: args })).structuredContent;

    const settings = { size: { kind: 'risk_percent', value: 1 }, magic: 7 };
    const targets = [{ account: first.id, shortName: 'main', settings }];
    const { status, body: made } = await call('create_hook', { workspace: stack.workspace, name: ' EMA ', targets });
    expect(status).toBe(201);
    expect(made).toEqual({
      suspension: null,
      id: expect.stringMatching(/^hk_/),
      workspace: stack.workspace,
      name: 'EMA',
      status: 'active',
      url: expect.stringMatching(`^https://trade.example.com:8443/t/${made.id}/whk_[0-9a-f]{64}$`),
      revision: 1,
      applied: true,
      maxAgeS: 30,
      maxMove: null,
      tvIpsOnly: false,
      quota: 120,
      notify: true,
      format: 'fillgate',
      units: {},
      repeatWindowS: 20,
      targets: [{ ...targets[0], enabled: true }],
      warnings: [expect.stringContaining('ports 80 and 443')],
      created_at: expect.any(String),
      updated_at: made.created_at,
    });

    const masked = { ...made, url: made.url.replace(/whk_.*/, 'whk_...') };
    expect((await call('get_hook', { hook: made.id })).body).toEqual(masked);
    expect((await call('list_hooks', {})).body).toEqual([masked]);
    expect(JSON.stringify(await auditOf(made))).not.toContain('whk_');
  });

  it('counts and audits each change, and keeps what a change leaves out', async () => {
    const hook = await createHook(stack, { quota: 5, notify: false });
    const changed = await bodyOf(hook.patch('', { maxAgeS: 10, format: 'TradersPost' }));
    expect(changed).toMatchObject({ revision: 2, quota: 5, notify: false, maxAgeS: 10, format: 'traderspost' });
    expect(await bodyOf(hook.get())).toEqual(changed);
    expect(await bodyOf(hook.post('/pause'))).toMatchObject({ revision: 3, status: 'paused', stays_open: [] });
    expect(await bodyOf(hook.post('/resume'))).toMatchObject({ revision: 4, status: 'active' });
    await bodyOf(hook.post('/targets', { account: first.id }));
    await bodyOf(hook.patch(`/targets/${first.id}`, { enabled: false }));
    expect(await bodyOf(hook.delete(`/targets/${first.id}`))).toMatchObject({ targets: [], stays_open: [] });
    expect(await bodyOf(hook.post('/rotate'))).toMatchObject({ revision: 8 });
    await bodyOf(hook.delete());

    const entries = await auditOf(hook);
    expect(entries.map(({ action }) => action.replace('hook.', '')).join(' ')).toBe(
      'create update pause resume target_add target_update target_remove rotate delete',
    );
    expect(entries[1].details).toEqual({ maxAgeS: 10, format: 'traderspost' });
  });

  it('leaves only its log when it is deleted', async () => {
    const hook = await createHook(stack);
    const { alert } = await bodyOf(hook.fire(BUY));
    expect(await bodyOf(hook.delete())).toEqual({ id: hook.id, done: true, stays_open: [] });
    const calls = [hook.fire(BUY), hook.get(), hook.delete(), hook.post('/resume'), hook.post('/rotate')];
    for (const answer of await Promise.all([...calls, hook.get('/new-url'), hook.post('/test', { message: BUY })])) {
      expect(answer).toMatchObject(refusal(404, 'no_such_hook'));
    }
    expect(JSON.stringify(await bodyOf(stack.api.get('/v1/hooks')))).not.toContain(hook.id);
    expect(await bodyOf(hook.get('/alerts'))).toMatchObject({ items: [{ id: alert }] });

    const deleted = { id: hook.id, name: 'Test', status: 'deleted' };
    expect(await bodyOf(hook.get('?include=deleted'))).toMatchObject(deleted);
    expect(await bodyOf(stack.api.get('/v1/hooks?include=deleted'))).toContainEqual(expect.objectContaining(deleted));
  });

  it('is made once for each retry_key of a caller', async () => {
    const asked = { name: 'Once', targets: [{ account: first.id }], retry_key: 'one' };
    const answers = await Promise.all([1, 2, 3].map(() => bodyOf(stack.api.post('/v1/hooks', asked))));
    expect(answers.map(({ url }) => url)).toEqual(Array(3).fill(answers[0].url));
    expect(await stack.api.post('/v1/hooks', { ...asked, targets: [] })).toMatchObject(
      refusal(409, 'key_reused', { hook: answers[0].id }),
    );
    expect((await bodyOf(stack.api.get('/v1/hooks'))).filter(({ name }) => name === 'Once')).toHaveLength(1);

    const others = await bodyOf(apiClient(stack.url, otherKey.key).post('/v1/hooks', asked));
    expect(others.id).not.toBe(answers[0].id);
  });

  it('gets one new URL for each retry_key', async () => {
    const hook = await createHook(stack);
    const rotate = async (retry_key: string) => (await bodyOf(hook.post('/rotate', { retry_key }))).url;
    const [url, ...repeats] = [...(await Promise.all([rotate('a'), rotate('a')])), await rotate('a')];
    expect(repeats).toEqual([url, url]);
    await hookClient(stack, { id: hook.id, url }).fire(BUY).expect(200);
    expect([hook.url, url]).not.toContain(await rotate('b'));
  });

  const withSettings = (settings) => ({ targets: [{ account: first.id, settings }] });
  it.each([
    [{ maxAge: 5 }, /"maxAge".*maxAgeS/],
    [{ units: { sl: 'pips' } }, /"sl" in units/],
    [{ targets: [{ account: first.id, lots: 1 }] }, /"lots" in targets.0/],
    [withSettings({ lots: 1 }), /"lots" in targets.0.settings/],
    [withSettings({ size: { kind: 'lots', value: 1, unit: 'x' } }), /"unit" in targets.0.settings.size/],
    [withSettings({ size: { kind: 'lots' } }), /size.value is required/],
    [withSettings({ size: { kind: 'risk_percent', value: 101 } }), /size.value must be at most 100/],
    [withSettings({ multiplier: 0 }), /multiplier must be above 0/],
    [{ targets: [{ account: first.id, shortName: 'acc_1' }] }, /shortName must not start/],
    [{ targets: Array(201).fill({ account: first.id }) }, /at most 200/],
  ])('is refused for a wrong setting at any depth (%#)', async (fields, message) => {
    const answer = await stack.api.post('/v1/hooks', { name: 'Wrong', ...fields });
    expect(answer).toMatchObject(refusal(422, 'invalid_request', { message: expect.stringMatching(message) }));
  });
});

describe('a URL', () => {
  const newUrl = (hook, caller = mcp) => caller.call('get_new_hook_url', { hook: hook.id });

  it('is shown again only to its maker, for 15 minutes, and stops when it is rotated', async () => {
    const hook = await createHook(stack);
    const other = mcpCaller(stack.url, otherKey.key);
    expect((await newUrl(hook)).body.url).toBe(hook.url);
    expect(await newUrl(hook, other)).toMatchObject(refusal(409, 'url_unavailable', { reason: 'expired' }));

    const rotated = hookClient(stack, (await other.call('rotate_hook_url', { hook: hook.id })).body);
    expect([(await hook.fire(BUY)).status, (await rotated.fire(BUY)).status]).toEqual([404, 200]);
    expect(await newUrl(hook)).toMatchObject(refusal(409, 'url_unavailable', { reason: 'superseded' }));
    expect((await newUrl(hook, other)).body.url).toBe(rotated.url);

    const [{ secret_makers }] = await stack.sql('SELECT secret_makers FROM hooks WHERE id = ?', [hook.id]);
    const earlier = JSON.parse(secret_makers).map((maker) => ({ ...maker, atMs: maker.atMs - 15 * 60_000 - 1 }));
    await stack.sql('UPDATE hooks SET secret_makers = ? WHERE id = ?', [JSON.stringify(earlier), hook.id]);
    expect(await newUrl(hook, other)).toMatchObject(refusal(409, 'url_unavailable', { reason: 'expired' }));
  });

  it('is revealed to a person alone, on the record', async () => {
    const hook = await createHook(stack, { name: 'Turtle' });
    expect(await hook.post('/reveal')).toMatchObject(refusal(403, 'person_required'));
    const [url, list] = await Promise.all([stack.cli('hooks', 'url', hook.id), stack.cli('hooks', 'list')]);
    expect([url.stdout, url.stderr]).toEqual([`${hook.url}\n`, expect.stringContaining('cannot reach')]);
    expect(list.stdout).toMatch(new RegExp(`${hook.id} +Turtle +active`));
    expect((await auditOf(hook)).at(-1)).toMatchObject({ action: 'hook.reveal', actor: { kind: 'cli' } });
  });
});

describe('a target', () => {
  it('has its settings merged, and loses one to null', async () => {
    const settings = { maxLots: 2, multiplier: 3, magic: '9223372036854775807' };
    const hook = await createHook(stack, { targets: [{ account: first, shortName: 'main', settings }] });
    const update = async (change) =>
      (await mcp.call('update_hook_target', { hook: hook.id, account: first.id, ...change })).body.targets;
    const merged = { maxLots: 2, slippage: 0, magic: settings.magic };
    expect(await update({ settings: { multiplier: null, slippage: 0 } })).toEqual([
      { account: first.id, shortName: 'main', enabled: true, settings: merged },
    ]);
    expect(await update({ shortName: '', enabled: false })).toEqual([
      { account: first.id, shortName: null, enabled: false, settings: merged },
    ]);
  });

  it("is an account of the hook's workspace, once, under a name of its own", async () => {
    const hook = await createHook(stack, { targets: [{ account: first, shortName: 'main' }] });
    const foreign = { account: (await stranger.paperAccount()).id };
    const create = (targets) => stack.api.post('/v1/hooks', { name: 'x', targets });
    expect(await hook.post('/targets', foreign)).toMatchObject(refusal(404, 'no_such_account'));
    expect(await create([{ account: first.id }, foreign])).toMatchObject(refusal(404, 'no_such_account'));
    expect(await create([{ account: first.id }, { account: first.id }])).toMatchObject(refusal(409, 'already_exists'));
    const sameName = { account: second.id, shortName: 'MAIN' };
    expect(await hook.post('/targets', sameName)).toMatchObject(refusal(409, 'already_exists'));
    expect(await hook.delete(`/targets/${second.id}`)).toMatchObject(refusal(404, 'no_such_target'));
    expect(await bodyOf(hook.get())).toMatchObject({ revision: 1 });
  });

  it('is not lost to a change at the same moment', async () => {
    const hook = await createHook(stack);
    await Promise.all([first, second].map(({ id }) => bodyOf(hook.post('/targets', { account: id }))));
    expect(await bodyOf(hook.get())).toMatchObject({ revision: 3, targets: [{}, {}] });
  });

  it('whose account was removed breaks nothing, and can be taken off', async () => {
    const gone = await stack.paperAccount();
    const hook = await createHook(stack, { targets: [gone, { account: first, enabled: false }] });
    await stack.sql('DELETE FROM accounts WHERE id = ?', [gone.id]);
    expect((await hook.alert((await bodyOf(hook.fire(BUY))).alert)).deliveries).toHaveLength(2);
    await hook.post('/targets', { account: second.id }).expect(201);
    await hook.post('/pause').expect(200);
    expect((await bodyOf(hook.delete(`/targets/${gone.id}`))).targets).toHaveLength(2);
  });
});

describe('a symbol map', () => {
  it('is set, replaced and removed by its name in any spelling', async () => {
    const account = await stack.paperAccount();
    const call = (name: string, args = {}) => mcp.call(name, { account: account.id, ...args });
    await call('set_symbol_map', { from: 'bitstamp:btcusd', to: 'EURUSD', pipSize: 10 });
    await call('set_symbol_map', { from: 'BITSTAMP_DLY:BTCUSD', to: 'BTCUSD' });
    await bodyOf(account.put(`/symbol-maps/${encodeURIComponent('ES1!')}`, { to: 'US500', pipSize: 0.25 }));
    expect((await call('list_symbol_maps')).body).toMatchObject([
      { from: 'BITSTAMP:BTCUSD', to: 'BTCUSD', pipSize: null },
      { from: 'ES1!', to: 'US500', pipSize: 0.25 },
    ]);
    expect(await bodyOf(first.get('/symbol-maps'))).toEqual([]);
    expect(await call('delete_symbol_map', { from: ' es1! ' })).toMatchObject({ status: 200, body: { to: 'US500' } });
    expect(await call('delete_symbol_map', { from: 'ES1!' })).toMatchObject(refusal(404, 'no_such_symbol_map'));
    const actions = (await auditOf(account)).map(({ action }) => action).filter((action) => /^symbol_map/.test(action));
    expect(actions).toEqual([...Array(3).fill('symbol_map.set'), 'symbol_map.delete']);
  });

  it('is not replaced by a caller who only adds', async () => {
    const account = await stack.paperAccount();
    const add = (from: string, to: string) => account.put(`/symbol-maps/${from}`, { to, replace: false });
    await add('GOLD', 'XAUUSD').expect(200);
    await add('GOLD', 'XAUUSD').expect(200);
    expect(await add('gold', 'EURUSD')).toMatchObject(refusal(409, 'already_exists'));
    expect(await bodyOf(account.get('/symbol-maps'))).toMatchObject([{ from: 'GOLD', to: 'XAUUSD' }]);
  });

  it('must name a symbol of the broker, unless the terminal cannot say', async () => {
    const account = await stack.paperAccount();
    const set = () => account.put('/symbol-maps/GOLD', { to: 'xauusd' });
    expect(await set()).toMatchObject(refusal(404, 'no_such_symbol', { message: expect.stringContaining('XAUUSD') }));
    await bodyOf(account.post('/stop'));
    expect(await bodyOf(set())).toMatchObject({ to: 'xauusd', warnings: [expect.stringContaining('not known')] });
  });
});

it('takes a removed account off the targets of every hook', async () => {
  const gone = await stack.paperAccount();
  const [shared, sole] = [
    await createHook(stack, { targets: [gone, first] }),
    await createHook(stack, { targets: [gone] }),
  ];
  await bodyOf(stack.api.delete(`/v1/accounts/${gone.id}`));
  expect(await bodyOf(shared.get())).toMatchObject({ revision: 2, targets: [{ account: first.id }] });
  expect(await bodyOf(sole.get())).toMatchObject({ targets: [] });
  expect((await auditOf(sole)).at(-1)).toMatchObject({ action: 'hook.target_remove' });
});
