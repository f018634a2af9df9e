/** Accounts' names: unique in a workspace, in what the release stored too. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const released = (name: string) => readFileSync(join(import.meta.dirname, 'released', name), 'utf8');
const facts = JSON.parse(released('facts.json'));

const stack = await useSimulatedStack({
  at: Date.parse(facts.killedAt) + 60_000,
  env: { SECRET_KEY: facts.secretKey },
  async prepare(empty) {
    for (const statement of released('database.sql').trim().split('\n')) await empty.sql(statement);
    const rows = await empty.sql('SELECT id FROM accounts ORDER BY id');
    for (const [index, name] of ['Main', 'ma  IN', 'Main (85629264)'].entries())
      await empty.sql('UPDATE accounts SET name = ? WHERE id = ?', [name, rows[index].id]);
  },
});
const workspace = await stack.newWorkspace();
const owner = await seedPerson(stack, { workspace: workspace.id });
const DETAILS = { Prefer: 'error-details' };
const rename = ({ id }, name: string) => workspace.api.patch(`/v1/accounts/${id}`, { name }).set(DETAILS);
const create = (client, name?: string) => client.post('/v1/accounts', { driver: 'paper', name });
const TAKEN = { status: 409, body: { error: 'already_exists', problems: [{ field: 'name' }] } };

it('makes stored names distinct, changing as few as it can, and again after a run that was cut short', async () => {
  const names = async () =>
    (await bodyOf(apiClient(stack.url, facts.apiKey).get('/v1/accounts'))).slice(0, 3).map(({ name }) => name);
  expect(await names()).toEqual(['Main', 'ma  IN (2)', 'Main (85629264)']);
  await stack.sql('ALTER TABLE accounts DROP INDEX accounts_by_name');
  await stack.sql("DELETE FROM migrations WHERE name = 'AccountNames1798156800018'");
  await stack.gateway.restart();
  await stack.ready();
  const [first, second] = await bodyOf(apiClient(stack.url, facts.apiKey).get('/v1/accounts'));
  expect(
    await apiClient(stack.url, facts.apiKey).patch(`/v1/accounts/${second.id}`, { name: first.name }).set(DETAILS),
  ).toMatchObject(TAKEN);
  expect(await names()).toEqual(['Main', 'ma  IN (2)', 'Main (85629264)']);
});

it('renames an account, to a name of another workspace too, and audits it', async () => {
  const account = await workspace.paperAccount({ name: 'Old' });
  expect(await bodyOf(rename(account, ' Main '))).toMatchObject({ id: account.id, name: 'Main' });
  expect(await bodyOf(rename(account, 'MAIN'))).toMatchObject({ name: 'MAIN' });
  const { items } = await bodyOf(workspace.api.get('/v1/audit'));
  expect(items.filter(({ action }) => action === 'account.rename')).toMatchObject([
    { subject: account.id, details: { from: 'Main', name: 'MAIN' } },
    { subject: account.id, details: { from: 'Old', name: 'Main' } },
  ]);
  expect(await bodyOf(create(owner, 'Old'))).toMatchObject({ name: 'Old' });
});

it('refuses a taken name in any case or spacing, and one that cannot be seen', async () => {
  await workspace.paperAccount({ name: 'Swing trades' });
  const other = await workspace.paperAccount();
  for (const name of ['swing  TRADES', 'Swingtrades', 'Swing\u00a0trades\u200b']) {
    expect(await rename(other, name)).toMatchObject(TAKEN);
    expect(await create(owner, name)).toMatchObject(TAKEN);
  }
  expect((await rename(other, '\u200b')).status).toBe(422);
});

it('gives a name to only one of several who want it at once', async () => {
  const accounts = await Promise.all([1, 2, 3].map(() => workspace.paperAccount()));
  const answers = await Promise.all([...accounts.map((each) => rename(each, 'Wanted')), create(owner, 'wanted')]);
  expect(answers.map(({ body }) => body.error ?? 'named').sort()).toEqual([
    ...Array(3).fill('already_exists'),
    'named',
  ]);
});

it("gives a program's accounts distinct names rather than refuse them", async () => {
  const long = 'x'.repeat(80);
  const made = await Promise.all([long, long, long].map((name) => bodyOf(create(workspace.api, name))));
  const marked = made.filter(({ name }) => name !== long);
  expect(marked).toHaveLength(2);
  for (const { name, login } of marked) expect(name).toBe(`${'x'.repeat(69)} (${login})`);
});

it('renames with the command', async () => {
  const account = await workspace.paperAccount({ name: 'By command' });
  expect((await stack.cli('accounts', 'rename', 'by  command', 'Renamed')).stdout).toContain('is now called Renamed');
  expect(await bodyOf(account.get())).toMatchObject({ name: 'Renamed' });
});

describe('an account by its name', () => {
  const mcp = mcpCaller(stack.url, workspace.key);
  const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };

  it('is found in any case and spacing, by tools and in paths, and a retry by id is the same trade', async () => {
    const account = await workspace.paperAccount({ name: 'Gold / Prop 1' });
    const first = await mcp.call('place_order', { account: ' gold/PROP  1 ', idempotency_key: 'named', ...BUY });
    const again = await mcp.call('place_order', { account: account.id, idempotency_key: 'named', ...BUY });
    expect(again.body.request).toBe(first.body.request);
    const path = `/v1/accounts/${encodeURIComponent('gold / prop 1')}/positions`;
    expect(await bodyOf(workspace.api.get(path))).toHaveLength(1);
  });

  it("gives a refusal the account's cure", async () => {
    const account = await workspace.paperAccount({ name: 'Cured' });
    const cured = { facts: { account: account.id }, cure: { tool: 'list_requests' } };
    const request = 'req_01arz3ndektsv4rrffq69g5fav';
    expect((await mcp.call('get_request', { account: 'cured', request })).body).toMatchObject(cured);
    expect((await workspace.api.get(`/v1/accounts/cured/requests/${request}`).set(DETAILS)).body).toMatchObject(cured);
  });

  it("looks like none if it is another workspace's, or outside the key's accounts", async () => {
    const [mine] = await Promise.all(['Allowed', 'Barred'].map((name) => workspace.paperAccount({ name })));
    await (await stack.newWorkspace()).paperAccount({ name: 'Theirs' });
    const { key } = await bodyOf(owner.post('/v1/keys', { name: 'one', scopes: ['read'], accounts: [mine.id] }));
    const ask = (account: string) => mcpCaller(stack.url, key).call('get_account', { account });
    const none = await ask('Nobody');
    expect(none.body.error).toBe('no_such_account');
    expect([await ask('Barred'), await ask('Theirs'), await ask(' ')]).toEqual([none, none, none]);
    expect((await ask('allowed')).status).toBe(200);
  });

  it('is refused with the candidates if two workspaces have it', async () => {
    const other = await stack.newWorkspace();
    const twins = await Promise.all([workspace, other].map((each) => each.paperAccount({ name: 'Twin' })));
    await stack.sql("INSERT INTO memberships (workspace_id, user_id, role, created_at) SELECT ?, ?, 'admin', NOW()", [
      other.id,
      owner.id,
    ]);
    const { status, body } = await owner.post('/v1/accounts/twin/orders', BUY);
    expect(status).toBe(422);
    for (const twin of twins) {
      expect(body.message).toContain(twin.id);
      expect(await twin.sends()).toBe(0);
    }
  });

  it("names a hook's targets, after their short names", async () => {
    const [one, two] = await Promise.all(['One', 'Two'].map((name) => workspace.paperAccount({ name })));
    const hook = (await mcp.call('create_hook', { name: 'By name', targets: [{ account: 'one' }] })).body.id;
    await mcp.call('add_hook_target', { hook, account: 'TWO' });
    await mcp.call('update_hook_target', { hook, account: 'two', shortName: 'one' });
    expect((await mcp.call('list_hook_alerts', { hook, account: 'Two' })).status).toBe(200);
    expect((await mcp.call('get_hook', { hook })).body.targets).toMatchObject([
      { account: one.id },
      { account: two.id },
    ]);
    const { body } = await mcp.call('remove_hook_target', { hook, account: 'One' });
    expect(body.targets).toMatchObject([{ account: one.id }]);
  });
});
