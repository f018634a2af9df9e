/**
 * Every route and tool, against every kind of credential. Each call has a field too many: access is judged before
 * input, so a 422 means that the caller was let in, and nothing is ever changed.
 */
import { expect, it } from 'vitest';
import { newWallet } from '../competitions/wallet.mjs';
import { mcpCaller } from '../mcp/rpc.js';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { keyOf, pageClient, PASSWORD, seedConnection, seedPerson } from '../support/people.mjs';
import { loadApi } from './openapi.js';
import { furnishedAccount } from './samples.js';

const words = (text: string) => text.split(/\s+/);
/** The only endpoints that may declare no scope. */
const OPEN = words(
  'sign_in read_link use_link get_public_board get_wallet_challenge create_wallet_session create_wallet_key',
);
const ANY_CREDENTIAL = words('get_agent_identity list_workspaces build_alert_message list_limit_presets');
const OWN_SETTINGS = words(
  'sign_out get_me change_password offer_totp turn_totp_on turn_totp_off get_consent give_consent list_names',
);

const FOR_OPERATORS = words(`create_workspace move_account list_hosts add_host check_host change_host remove_host
  list_tasks list_operator_keys create_operator_key revoke_operator_key`);
const FOR_PEOPLE = words(`list_members set_member remove_member list_invitations invite_member withdraw_invitation
  list_keys create_key set_key_budget revoke_key list_connections set_connection_budget revoke_connection
  list_channels create_channel update_channel test_channel delete_channel
  dismiss_attention get_checklist hide_checklist
  remove_news_event upload_news set_news_complete
  settle_request reveal_hook_url keep_hook_url get_approval approve_request decline_request
  approve_instruction decline_instruction confirm_follower`);
const NOT_FOR_BOUNDED = words(`create_hook update_hook resume_hook rotate_hook_url resend_alert
  add_news_event create_copier resume_copier add_follower align_copier
  pause_hook delete_hook get_new_hook_url release_owned release_managed_stops
  add_hook_target update_hook_target remove_hook_target set_symbol_map delete_symbol_map`);
const ALSO_TRADE = [...NOT_FOR_BOUNDED, 'confirm_follower', 'test_hook', 'trade_paper_by_hand'];
const SPAN_ACCOUNTS = words(`get_overview get_news list_standings list_notices list_accounts list_unresolved_requests
  open_trade get_instruction list_trades get_trade add_trade_note delete_trade_note
  get_combined_performance get_execution_quality`);

const stack = await useStack({ env: { COMPETITIONS: true, WALLET_SIGN_IN: true, RATE_LIMIT_PER_MINUTE: 1e6 } });
const { operations } = await loadApi(stack.url);
const { account, names } = await furnishedAccount(stack, stack.workspace);
const [member, owner, operator] = await Promise.all(
  [{ role: 'member' }, {}, { operator: true }].map((who) => seedPerson(stack, who)),
);
const ALL = words('read trade manage register create');
const ADMIN = words('admin:read admin:audit admin:hosts admin:terminals admin:competitions');
const key = async (fields) => (await keyOf(owner, fields)).key;
const operatorKey = async (scopes) =>
  (await bodyOf(operator.post('/v1/operator-keys', { name: 'Admin', scopes, password: PASSWORD }))).key;

/** `reach` is what it reaches of our workspace. */
const CREDENTIALS = {
  nobody: { scopes: [] },
  'a key that reads': { bearer: await key({ scopes: ['read'] }), scopes: ['read'], reach: 'all' },
  'a key that only trades': { bearer: await key({ scopes: ['trade'] }), scopes: ['trade'], reach: 'all' },
  'a key that only manages': { bearer: await key({ scopes: ['manage'] }), scopes: ['manage'], reach: 'all' },
  'a key for paper accounts': {
    bearer: await key({ scopes: ALL, paper_only: true }),
    scopes: ALL,
    reach: 'all',
    paperOnly: true,
  },
  'a key with every scope': { bearer: await key({ scopes: ALL }), scopes: ALL, reach: 'all' },
  "an operator's API key": { bearer: (await keyOf(operator, { scopes: ALL })).key, scopes: ALL, reach: 'all' },
  'a key with a budget': {
    bearer: await key({ scopes: ALL, budget: { max_lots_per_order: 1 } }),
    scopes: ALL,
    reach: 'all',
    bounded: true,
  },
  'a key for this account': {
    bearer: await key({ scopes: ALL, accounts: [account.id] }),
    scopes: ALL,
    reach: 'account',
    bounded: true,
  },
  'a key for another account': {
    bearer: await key({ scopes: ALL, accounts: [(await stack.paperAccount()).id] }),
    scopes: ALL,
    bounded: true,
  },
  'a connection': { bearer: (await seedConnection(stack, owner, { scopes: ALL })).token, scopes: ALL, reach: 'all' },
  "a demoted person's connection": {
    bearer: (await seedConnection(stack, member, { scopes: ALL })).token,
    scopes: ['read'],
    reach: 'all',
  },
  'a member': { person: member, scopes: ['read'], reach: 'all' },
  'an owner': { person: owner, scopes: ALL, reach: 'all' },
  'an operator': { person: operator, scopes: [...ALL, ...ADMIN], reach: 'all', operator: true },
  'an operator key with every scope': { bearer: await operatorKey(ADMIN), scopes: ADMIN },
  'an operator key that reads': { bearer: await operatorKey(['admin:read']), scopes: ['admin:read'] },
  'a wallet': { bearer: await newWallet(stack.url).signIn(), scopes: words('read trade register create') },
};

function mayCall(
  { bearer, person, scopes, reach, bounded, paperOnly, operator },
  { id, path, 'x-scope': scope },
): boolean {
  if (OPEN.includes(id)) return true;
  if (ANY_CREDENTIAL.includes(id)) return Boolean(bearer ?? person);
  if (OWN_SETTINGS.includes(id)) return Boolean(person);
  if (!scopes.includes(scope) || (ALSO_TRADE.includes(id) && !scopes.includes('trade'))) return false;
  if (/^\/v1\/(admin|competitions|symbols)/.test(path) || SPAN_ACCOUNTS.includes(id)) return true;
  if (FOR_OPERATORS.includes(id)) return Boolean(operator);
  // An event bears on the workspace's MT5 accounts too.
  if (id === 'add_news_event' && paperOnly) return false;
  if ((FOR_PEOPLE.includes(id) && !person) || (NOT_FOR_BOUNDED.includes(id) && bounded)) return false;
  return reach === 'all' || (reach === 'account' && path.startsWith('/v1/accounts/{account}'));
}

it('has no endpoint without a scope, but for those named here', () => {
  const unscoped = operations.filter((operation) => !operation['x-scope']).map(({ id }) => id);
  expect(unscoped.sort()).toEqual([...OPEN, ...ANY_CREDENTIAL, ...OWN_SETTINGS].sort());
});

const verdictOf = (status: number) =>
  status === 422 ? 'let in' : [401, 403, 404].includes(status) ? 'refused' : status;
const expected = (credential, list) =>
  Object.fromEntries(list.map((each) => [each.id, mayCall(credential, each) ? 'let in' : 'refused']));
const everyone = Object.entries(CREDENTIALS);

it.each(everyone)('lets %s in on exactly its routes', async (_, credential) => {
  const { bearer, person } = credential;
  const client = person ?? (bearer ? apiClient(stack.url, bearer) : pageClient(stack.url));
  const found = {};
  for (const { id, method, path } of operations) {
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => names[name] ?? 1);
    found[id] = verdictOf(
      (await client[method.toLowerCase()](`${filled}?stray=1`).set('X-Requested-With', 'test')).status,
    );
  }
  expect(found).toEqual(expected(credential, operations));
});

it.each(everyone.filter(([, { bearer }]) => bearer))(
  'lets %s in on exactly its tools, and shows it just the admin tools that it holds',
  async (_, credential) => {
    const mcp = mcpCaller(stack.url, credential.bearer);
    const tools = operations.filter((operation) => operation['x-mcp-tool']);
    const found = {};
    for (const { id, 'x-mcp-tool': name } of tools)
      found[id] = verdictOf(
        (await mcp.call(name, { account: account.id, hook: names.hook, copier: names.copier, stray: 1 })).status,
      );
    expect(found).toEqual(expected(credential, tools));

    const listed = (await mcp.tools()).map(({ name }) => name);
    const isAdmin = (name: string) => name.startsWith('admin_');
    expect(listed.filter(isAdmin).sort()).toEqual(
      Object.keys(found)
        .filter((id) => isAdmin(id) && found[id] === 'let in')
        .sort(),
    );
    expect(listed).toContain('create_competition');
  },
);

it('takes no session cookie on /mcp', async () => {
  expect((await owner.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' })).status).toBe(401);
});

it('keeps every tool within the schemas that all chat apps take', async () => {
  const tools = (
    await Promise.all(
      ['a key with every scope', 'an operator key with every scope'].map((name) =>
        mcpCaller(stack.url, CREDENTIALS[name].bearer).tools(),
      ),
    )
  ).flat();
  expect(new Set(tools.map(({ name }) => name)).size).toBe(
    operations.filter((operation) => operation['x-mcp-tool']).length,
  );
  const expectSafe = (schema, where: string) => {
    expect(
      Object.keys(schema).filter((word) => /^(\$|anyOf|oneOf|allOf|const)/.test(word)),
      where,
    ).toEqual([]);
    expect(typeof schema.type, where).toBe('string');
    if (schema.enum) expect(schema.type, where).toBe('string');
    if (schema.type === 'array') expectSafe(schema.items, `${where}[]`);
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      expect(name).toMatch(/^[\w.-]{1,64}$/);
      expectSafe(field, `${where}.${name}`);
    }
  };
  for (const { name, inputSchema } of tools) {
    expect(`fillgate${name}`).toMatch(/^[\w-]{1,60}$/);
    expectSafe(inputSchema, name);
  }
});

it('lists to a key for one account only that account, and its requests', async () => {
  const stranger = await stack.paperAccount();
  await stranger.inject('timeout_not_executed');
  await bodyOf(stranger.placeOrder({ symbol: 'EURUSD', type: 'buy', volume: 0.1 }));
  const limited = apiClient(stack.url, CREDENTIALS['a key for this account'].bearer);
  expect(await bodyOf(limited.get('/v1/accounts'))).toMatchObject([{ id: account.id }]);
  expect(await bodyOf(stack.api.get('/v1/requests/unresolved'))).toHaveLength(1);
  expect(await bodyOf(limited.get('/v1/requests/unresolved'))).toEqual([]);
});
