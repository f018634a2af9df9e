import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { TOOL_REFERENCE, toolReference } from '../../scripts/tool-reference.mjs';
import { loadApi } from '../api/openapi.js';
import { BUY, BUY_LIMIT, fieldsOfTool, furnishedAccount, sampleFields } from '../api/samples.js';
import { bodyOf, useStack } from '../support/index.js';
import { mcpCaller } from './rpc.js';

const stack = await useStack();
const mcp = mcpCaller(stack.url, stack.key);
const tools = await mcp.tools();
const namesOf = (listed) => listed.map(({ name }) => name);

const DEALING = 'deviation? type_filling? magic? comment?';
const ORDER = `symbol type volume price? stoplimit? sl? tp? type_time? expiration? ${DEALING}`;
const HOOK = 'maxAgeS? maxMove? tvIpsOnly? quota? notify? format? units? repeatWindowS?';
const TARGET = 'hook account shortName? enabled? settings?';
const LIMITS = [
  'max_lots_per_order? max_lots_per_symbol? max_total_lots? max_open_positions? allowed_symbols? require_stop?',
  'max_risk_per_trade? max_spread_points? max_entries_per_day? trading_hours? blackouts? flatten_before_weekend?',
  'default_stop? daily_loss? max_drawdown? reset_time? zone? outside_hours? news? symbol_currencies? max_open_risk?',
  'no_opposite_positions? pause_after_losses? min_hold_seconds? max_requests_per_day? on_manual_breach?',
  'initial_balance? started_at? profit_target? min_trading_days? best_day? from_preset? copy_in? copy_out?',
].join(' ');
const COPIER = 'filters? max_age_s? max_move?';
const FOLLOWER = 'copier account sizing? reverse? copy_levels? max_lots? paused?';
const RECORD = 'workspace? account? accounts? from? to? time_zone? symbol? source? strategy?';
const KEYED = 'account idempotency_key';

/** Name, scope, mark and arguments. Prompts and saved approvals in people's apps depend on these. */
const PROMISED = [
  'get_agent_identity none read-only',
  'list_workspaces none read-only',
  'build_alert_message none read-only mode? action? side? symbol? tag? size? sl? tp? ladder? entry? trailing? breakEven? closeAt? portion? accounts? maxAge? slippage? src?',
  'get_overview read read-only workspace? account? after? limit?',
  'list_notices read read-only workspace? since? account? before? limit?',
  'list_accounts read read-only workspace? limit?',
  'get_account_status read read-only account',
  'get_account read read-only account',
  'list_positions read read-only account symbol? limit?',
  'list_pending_orders read read-only account symbol? limit?',
  'list_history_deals read read-only account from to symbol? limit?',
  'list_history_orders read read-only account from to symbol? limit?',
  'list_symbols read read-only account search? limit?',
  'list_broker_symbols read read-only account names? search? limit?',
  'get_symbol read read-only account symbol',
  'get_tick read read-only account symbol',
  'get_candles read read-only account symbol timeframe? from? to? limit?',
  'get_request read read-only account request',
  'list_requests read read-only account state? symbol? before? limit?',
  'get_kill_switch read read-only account',
  `get_performance read read-only ${RECORD} limit?`,
  `list_trades read read-only ${RECORD} state? before? limit?`,
  'get_execution_quality read read-only workspace? account? accounts? from? to? time_zone? symbol? strategy? limit?',
  'get_trade read read-only trade',
  'add_trade_note trade changes trade text',
  'size_order read read-only account symbol side risk_percent? risk_amount? sl? sl_pips? sl_points? price? commission_per_lot?',
  'connect_account_link read read-only workspace? server? login?',
  `check_order trade read-only account ${ORDER}`,
  `place_order trade destructive ${KEYED} ${ORDER}`,
  'open_trade trade destructive workspace? idempotency_key accounts? symbol side lots? risk? entry? sl? tp? trailing? break_even? close_at? tag? note? test?',
  `manage_positions trade destructive ${KEYED} positions? symbol? side? winners? sl? tp? trailing? break_even? close_at?`,
  'get_instruction read read-only workspace? instruction',
  `modify_order trade destructive ${KEYED} order price? stoplimit? sl? tp? type_time? expiration?`,
  `cancel_order trade destructive ${KEYED} order`,
  `set_position_levels trade destructive ${KEYED} position sl? tp?`,
  `close_position trade destructive ${KEYED} position volume? percent? price? ${DEALING}`,
  `close_by trade destructive ${KEYED} position position_by`,
  `close_positions trade destructive ${KEYED} symbol? side? pending_orders? deviation?`,
  `create_trigger trade destructive ${KEYED} when then group? expires? note?`,
  'list_triggers read read-only account state? before? limit?',
  'cancel_trigger trade destructive account trigger',
  'engage_kill_switch trade destructive account deviation? lock?',
  'get_risk_status read read-only account symbol? side? sl? sl_pips? sl_points?',
  `set_account_limits manage destructive account preset? phase? also_accounts? test? ${LIMITS}`,
  'list_limit_presets none read-only preset? brief?',
  'get_news read read-only workspace? account? symbol? currency? impact? days? limit?',
  'lift_kill_switch trade destructive account',
  'rename_account manage changes account name',
  'start_account manage changes account',
  'stop_account manage destructive account',
  'restart_account manage changes account',
  'list_hooks read read-only workspace? include?',
  'get_hook read read-only hook include?',
  'list_hook_alerts read read-only hook state? outcome? reason? account? symbol? before? limit?',
  'get_hook_alert read read-only hook alert',
  'list_symbol_maps read read-only account',
  'list_owned read read-only account',
  'release_owned manage destructive account hook tag? symbol',
  'release_managed_stops manage destructive account position',
  'resend_alert trade destructive hook alert accounts idempotency_key',
  `create_hook manage changes workspace? name ${HOOK} targets? retry_key?`,
  `update_hook manage changes hook name? ${HOOK}`,
  'pause_hook manage changes hook',
  'resume_hook manage changes hook',
  'delete_hook manage destructive hook',
  'rotate_hook_url manage destructive hook retry_key?',
  'get_new_hook_url manage read-only hook',
  `add_hook_target manage changes ${TARGET}`,
  `update_hook_target manage changes ${TARGET}`,
  'remove_hook_target manage destructive hook account',
  'test_hook manage read-only hook message',
  'set_symbol_map manage changes account from to pipSize? replace?',
  'delete_symbol_map manage changes account from',
  'list_copiers read read-only workspace?',
  `create_copier manage destructive workspace? name leader followers ${COPIER} copy_open?`,
  `update_copier manage changes copier name? ${COPIER}`,
  'pause_copier trade changes copier',
  'resume_copier manage changes copier',
  'delete_copier manage destructive copier copies?',
  `add_follower manage destructive ${FOLLOWER} copy_open?`,
  `update_follower manage changes ${FOLLOWER}`,
  'remove_follower manage destructive copier account copies?',
  'list_copies read read-only copier follower? before? limit? copies?',
  'compare_copier read read-only copier follower? limit?',
  'align_copier manage destructive copier follower? review?',
].map((line) => {
  const [name, scope, mark, ...takes] = line.split(' ');
  return { name, scope, mark, takes };
});

describe('the list', () => {
  it('is exactly the promised tools', () => {
    expect(namesOf(tools).sort()).toEqual(namesOf(PROMISED).sort());
  });

  it.each(PROMISED)('has $name with its arguments, scope and mark', ({ name, scope, mark, takes }) => {
    const tool = tools.find((listed) => listed.name === name);
    const listed = fieldsOfTool(tool).map((field) => field.name + (field.required ? '' : '?'));
    expect(listed.sort()).toEqual(takes.sort());
    expect(/Needs the (\w+) scope/.exec(tool.description)?.[1]).toBe(/trade|manage/.exec(scope)?.[0]);
    expect(tool.annotations).toEqual({
      title: expect.stringMatching(/^[A-Z]/),
      readOnlyHint: mark === 'read-only',
      destructiveHint: mark === 'destructive',
      idempotentHint: mark === 'read-only' || takes.includes('idempotency_key') || undefined,
      openWorldHint: expect.any(Boolean),
    });
  });

  it.each(tools)('gives $name a schema that every chat app takes', ({ name, inputSchema }) => {
    const SAFE = /^(type|description|enum|default|minimum|maximum|exclusiveMinimum|(min|max)(Length|Items)|pattern)$/;
    expect(name).toMatch(/^[a-z_]{1,40}$/);
    expect(Object.keys(inputSchema).sort()).toEqual(['additionalProperties', 'properties', 'required', 'type']);
    expect(new Ajv2020().validateSchema(inputSchema)).toBe(true);
    const expectSafe = (field: string, { items, properties, required, ...schema }) => {
      expect(field).toMatch(/^[\w.-]{1,64}$/);
      const types = items ? ['array'] : properties ? ['object'] : ['string', 'number', 'integer', 'boolean'];
      expect(schema.type, field).toBeOneOf(schema.enum ? ['string'] : types);
      expect(Object.keys(schema).filter((keyword) => !SAFE.test(keyword))).toEqual([]);
      expect(Object.keys(properties ?? {})).toEqual(expect.arrayContaining(required ?? []));
      if (items) expectSafe(field, items);
      for (const [inner, part] of Object.entries(properties ?? {})) expectSafe(inner, part);
    };
    for (const [field, schema] of Object.entries(inputSchema.properties)) {
      expectSafe(field, schema);
      expect(schema.description, field).toEqual(expect.any(String));
    }
  });

  it('is what docs/developer/tools.md describes: if not, run `npm run docs`', async () => {
    const page = readFileSync(TOOL_REFERENCE, 'utf8');
    expect(page).toBe(await toolReference());
    expect(page.match(/(?<=^## ).*/gm)).toEqual(expect.arrayContaining(namesOf(tools)));
  });

  it('goes by role, while calls and instructions go by scope', async () => {
    await stack.cli('members', 'add', 'member@example.com');
    const keys = await Promise.all(
      [stack.owner, 'member@example.com'].map((user) => stack.newKey({ scopes: 'read', user })),
    );
    const [readingOwner, member] = keys.map(({ key }) => mcpCaller(stack.url, key));
    expect(await readingOwner.tools()).toEqual(tools);
    const readTools = PROMISED.filter(({ scope }) => scope === 'read' || scope === 'none');
    expect(namesOf(await member.tools()).sort()).toEqual(namesOf(readTools).sort());

    const account = await stack.paperAccount();
    const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    for (const caller of [readingOwner, member]) {
      const refusal = await caller.call('place_order', { account: account.id, ...BUY, idempotency_key: 'a' });
      expect(refusal).toMatchObject({ status: 403, body: { error: 'missing_scope' } });
      expect((await caller.rpc('initialize', hello)).result.instructions).toContain('cannot place');
    }
    expect(await account.sends()).toBe(0);
  });
});

describe('a plain call, which skips the SDK', () => {
  const post = (params, headers = {}) =>
    fetch(`${stack.url}/mcp`, {
      method: 'POST',
      headers: { authorization: `Bearer ${stack.key}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 'a', method: 'tools/call', params }),
    });

  it.each(['list_workspaces', 'get_positions', 'no_such_tool'])('is answered as the SDK answers: %s', async (name) => {
    const [plain, bySdk] = [await post({ name }), await post({ name, _meta: { 'example.com/unknown': 1 } })];
    expect([plain.status, await plain.json()]).toEqual([200, await bySdk.json()]);
  });

  it.each([
    [{ 'mcp-protocol-version': '1999-01-01' }, 400],
    [{ 'content-type': 'text/plain' }, 415],
  ])('is still refused for %o', async (headers, status) => {
    expect((await post({ name: 'list_workspaces' }, headers)).status).toBe(status);
  });
});

describe('answers', async () => {
  const api = await loadApi(stack.url);
  const { account, names } = await furnishedAccount(stack, stack.workspace);
  const callOn = ({ id }, name: string, args: object = {}) => mcp.call(name, { account: id, ...args });
  /** What moves with the clock between two calls. */
  const timeless = (body) =>
    JSON.parse(JSON.stringify(body), (name, value) =>
      /^(now$|since$|server_time|figures_at|compared_at|time_|to_utc|from_utc)/.test(name) ? undefined : value,
    );

  it.each(tools.filter((tool) => tool.annotations.readOnlyHint))('of $name are those of REST', async (tool) => {
    const args = sampleFields(tool.name, fieldsOfTool(tool), names);
    if (tool.name === 'list_notices') args.since = '24h';
    if (tool.name === 'list_limit_presets') args.brief = true;
    if (tool.name === 'get_candles') args.to = '2024-01-10';
    const { id } = api.operations.find((operation) => operation['x-mcp-tool'] === tool.name);
    for (const given of [args, { ...args, account: 'acc_unknown' }]) {
      const { status, body } = await api.send(stack.key, id, given, { Prefer: 'error-details' });
      const answer = timeless(await mcp.call(tool.name, given));
      // Each dry run is logged as an alert of its own.
      if (id === 'test_hook' && status === 200)
        Object.assign(answer.body, { id: body.id, received_at: body.received_at });
      // Only a tool's refusal lists `account` among the fields, as REST carries it in the path.
      if (status === 422) expect(answer).toMatchObject({ status, body: { error: body.error } });
      else expect(answer).toEqual({ status, retry_after: null, body: timeless(body) });
      expect(status === 200).toBe(given === args);
    }
  });

  it('to a trade share their key with REST', async () => {
    const fresh = await stack.paperAccount();
    const first = await callOn(fresh, 'place_order', { ...BUY, idempotency_key: 'one' });
    const replay = await bodyOf(fresh.placeOrder(BUY, { key: 'one' }));
    expect(replay).toEqual({ ...first.body, source: 'mcp', replayed: true, message: expect.any(String) });
    expect(await fresh.sends()).toBe(1);
  });

  it.each(PROMISED.filter(({ takes }) => takes.includes('idempotency_key')))(
    'of $name need a key',
    async ({ name }) => {
      const args = sampleFields(name, fieldsOfTool(tools.find((tool) => tool.name === name)), names);
      for (const idempotency_key of [undefined, null, '']) {
        expect(await mcp.call(name, { ...args, idempotency_key })).toMatchObject({
          status: 422,
          body: { error: 'invalid_request', message: expect.stringMatching(/^idempotency_key/) },
        });
      }
      expect(await account.sends()).toBe(3);
    },
  );

  it('say beside the body when a list was cut', async () => {
    const all = await bodyOf(account.get('/symbols'));
    expect(await callOn(account, 'list_symbols', { limit: 2 })).toEqual({
      status: 200,
      retry_after: null,
      body: all.slice(0, 2),
      truncated: { shown: 2, total: all.length, message: expect.stringContaining('search') },
    });
    expect(await callOn(account, 'list_symbols', { limit: all.length })).not.toHaveProperty('truncated');
    const candles = await callOn(account, 'get_candles', { symbol: 'EURUSD', from: '2024-01-01' });
    expect([candles.body.length, candles.truncated.shown]).toEqual([100, 100]);
  });

  it('cut a long history by default, which REST does not', async () => {
    const busy = await stack.paperAccount({ balance: 1e6 });
    for (let count = 0; count < 100; count++) await bodyOf(busy.placeOrder(BUY));
    const whole = await bodyOf(busy.get('/history/deals?from=0&to=4000000000'));
    expect(await callOn(busy, 'list_history_deals', { from: 0, to: '2099-01-01', limit: null })).toMatchObject({
      body: whole.slice(1),
      truncated: { shown: 100, total: 101 },
    });
  });

  it('to close_positions leave what did not match, and latch nothing', async () => {
    const fresh = await stack.paperAccount();
    for (const order of [BUY, { ...BUY, type: 'sell' }, BUY_LIMIT]) await bodyOf(fresh.placeOrder(order));
    const answer = await callOn(fresh, 'close_positions', { side: 'buy', pending_orders: true, idempotency_key: 'a' });
    expect(answer).toMatchObject({ status: 200, body: { done: true, closed: [{}], cancelled: [{}] } });
    expect([await fresh.positions(), await fresh.orders()]).toMatchObject([[{ type: 'sell' }], []]);
    await fresh.placeOrder(BUY).expect(200);
  });
});
