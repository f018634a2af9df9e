/** Rules that hold on every route and tool. Each sweep takes its list from the running gateway. */
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { bodyOf, useStack } from '../support/index.js';
import { loadApi } from './openapi.js';
import { fieldsOfTool, furnishedAccount, sampleFields, wentThrough } from './samples.js';

const SCOPES = ['read', 'trade', 'manage'];
/** They tell a credential about itself only. */
const NEED_NO_SCOPE = ['get_agent_identity', 'list_workspaces', 'build_alert_message', 'list_limit_presets'];
const NEED_TRADE_AND_MANAGE =
  `add_news_event trade_paper_by_hand create_hook update_hook delete_hook pause_hook resume_hook test_hook
  rotate_hook_url keep_hook_url get_new_hook_url reveal_hook_url add_hook_target update_hook_target remove_hook_target
  set_symbol_map delete_symbol_map release_owned release_managed_stops
  create_copier resume_copier add_follower confirm_follower align_copier`.split(/\s+/);
const NAMED = 'account workspace request key hook copier alert instruction trade note'.split(' ');

const stack = await useStack();
const api = await loadApi(stack.url);
/** Those that an API key is meant for. credentials.test.ts has the others. */
const operations = api.operations.filter(({ path, security }) => !security && !path.startsWith('/v1/admin/'));
const [stranger, keyOfBoth, ...keysOfOneScope] = await Promise.all([
  stack.newWorkspace(),
  stack.newKey({ scopes: 'trade,manage' }),
  ...SCOPES.map((scope) => stack.newKey({ scopes: scope })),
]);
const tools = await mcpCaller(stack.url, stack.key).tools();

const doors = [
  ...operations.map(({ id, fields, method }) => ({
    via: 'route',
    id,
    fields,
    readOnly: method === 'GET' || ['size_order', 'build_alert_message'].includes(id),
    call: async (key: string, given: object) => {
      const { status, body } = await api.send(key, id, given);
      return { status, body };
    },
  })),
  ...tools.map((tool) => ({
    via: 'tool',
    id: tool.name,
    fields: fieldsOfTool(tool),
    readOnly: tool.annotations.readOnlyHint,
    call: (key: string, given: object) => mcpCaller(stack.url, key).call(tool.name, given),
  })),
].map((door) => ({ ...door, sample: (names: object) => sampleFields(door.id, door.fields, names) }));

it('has routes and tools to sweep', () => {
  expect(operations.length).toBeGreaterThan(40);
  expect(tools.length).toBeGreaterThan(30);
});

describe("another workspace's key", async () => {
  const ours = await furnishedAccount(stack, stack.workspace);
  const theirs = await furnishedAccount(stranger, stranger.id);
  const nowhere = (id: string) => id.replace(/_.*/, `_${'0'.repeat(26)}`);

  it.each(doors)('sees nothing through the $via $id', async ({ fields, readOnly, call, sample }) => {
    const named = NAMED.filter((name) =>
      fields.some((each) => each.name === name && (each.required || name === 'workspace')),
    );
    for (const name of named) {
      const answer = await call(stranger.key, sample({ ...theirs.names, [name]: ours.names[name] }));
      expect(answer.status).toBeOneOf([403, 404]);
      expect(answer).toEqual(await call(stranger.key, sample({ ...theirs.names, [name]: nowhere(ours.names[name]) })));
    }
    if (!readOnly && named.length > 0) return;
    const own = await call(stranger.key, sample(theirs.names));
    if (readOnly) {
      for (const name of [...NAMED, 'email']) expect(JSON.stringify(own)).not.toContain(ours.names[name]);
    } else {
      expect(own.body.error, 'It changes something, and does not say whose').toBe('operator_required');
    }
  });

  it('has changed nothing, and left no trace in our log', async () => {
    expect(await ours.account.sends()).toBe(3);
    const { items } = await bodyOf(stack.api.get('/v1/audit?limit=200'));
    expect(items.filter(({ actor }) => actor.id === theirs.names.key)).toEqual([]);
  });
});

describe('each route and tool', async () => {
  const forReading = await furnishedAccount(stack, stack.workspace);

  it.each(doors)('the $via $id needs its scopes and no other', async ({ id, readOnly, call, sample }) => {
    const { names } = readOnly ? forReading : await furnishedAccount(stack, stack.workspace, id);
    const enough = [];
    const refusals = [];
    for (const [index, scope] of SCOPES.entries()) {
      const { status, body } = await call(keysOfOneScope[index].key, sample(names));
      if (body.error === 'missing_scope') refusals.push([status, body.message]);
      else enough.push(wentThrough(id, { status, body }) ? scope : body);
    }
    if (NEED_NO_SCOPE.includes(id)) return expect(enough).toEqual(SCOPES);
    if (NEED_TRADE_AND_MANAGE.includes(id)) {
      expect(refusals).toHaveLength(SCOPES.length);
      const answer = await call(keyOfBoth.key, sample(names));
      return expect(wentThrough(id, answer) || answer.body).toBe(true);
    }
    // Whoever may connect an app to read may also disconnect it.
    const allowed = readOnly || id === 'revoke_connection' ? SCOPES : ['trade', 'manage'];
    expect(enough).toEqual([expect.toBeOneOf(allowed)]);
    expect(refusals).toEqual(Array(2).fill([403, expect.stringContaining(`'${enough[0]}'`)]));
  });

  it.each(operations)('$id needs a current key, and says how much of its rate is left', async ({ id, fields }) => {
    const sample = sampleFields(id, fields, {});
    for (const [key, error] of [
      [undefined, 'missing_api_key'],
      [`fg_${'0'.repeat(64)}`, 'invalid_api_key'],
    ]) {
      const { status, body, headers } = await api.send(key, id, sample);
      expect([status, body.error, headers.get('X-RateLimit-Limit')]).toEqual([401, error, '6000']);
    }
  });
});
