/** What a credential must not reach by a way round: MT5 accounts with a paper key, trades without `trade`, protection. */
import { describe, expect, it } from 'vitest';
import { run, runApart } from '../cli/operator.js';
import { BUY as ALERT, CLOSE, DONE, hookedAccount } from '../hooks/alerts.js';
import { createHook, hookClient } from '../hooks/hook-client.mjs';
import { mcpCaller } from '../mcp/rpc.js';
import { useMt5Stack } from '../mt5/stack.js';
import { BUY } from '../promises/trading.js';
import { accountClient } from '../support/client.mjs';
import { apiClient, bodyOf } from '../support/index.js';
import { keyOf, PASSWORD, seedPerson } from '../support/people.mjs';
import { loadApi } from './openapi.js';

const stack = await useMt5Stack({ env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const [owner, mt5, { operations }] = await Promise.all([
  seedPerson(stack, { operator: true }),
  stack.mt5Account(),
  loadApi(stack.url),
]);
const withKey = async (fields) => {
  const { key } = await keyOf(owner, fields);
  return { ...apiClient(stack.url, key), key };
};
const [paper, manager, budgeted] = await Promise.all([
  withKey({ paper_only: true }),
  withKey({ scopes: ['read', 'manage'] }),
  withKey({ budget: { max_lots_per_order: 1 } }),
]);
const asPaper = { url: stack.url, key: paper.key, api: paper };
const refusalOf = async (request) => {
  const { status, body } = await request;
  return `${status} ${body.error}`;
};

describe('a key for paper accounts', () => {
  it('makes a paper account, trades it, and trades it through a hook', async () => {
    const { id } = await bodyOf(paper.post('/v1/accounts', { driver: 'paper' }));
    const account = accountClient(stack.url, paper.key, id);
    expect(await bodyOf(account.placeOrder(BUY))).toMatchObject({ state: 'completed' });
    const hook = await createHook(asPaper, { targets: [account] });
    expect((await hook.run(ALERT)).deliveries).toMatchObject([DONE]);
  });

  it('is told how to get a key for an MT5 account, over REST and MCP', async () => {
    const told = { error: 'paper_only', message: expect.stringContaining('fillgate keys create') };
    expect(await mt5.as(paper.key).placeOrder(BUY)).toMatchObject({ status: 403, body: told });
    const fields = { ...BUY, account: mt5.id, idempotency_key: 'k' };
    expect(await mcpCaller(stack.url, paper.key).call('place_order', fields)).toMatchObject({
      status: 403,
      body: told,
    });
    expect(await mt5.sends()).toBe(0);
  });

  it('makes no copier trade an MT5 account, and neither changes nor stops one that a person has confirmed', async () => {
    const [leader, follower] = [await stack.paperAccount(), await stack.paperAccount()];
    const asked = (account: string) => ({ name: 'Copier', leader: leader.id, followers: [{ account }] });
    expect(await refusalOf(paper.post('/v1/copiers', asked(mt5.id)))).toBe('403 paper_only');
    const copier = `/v1/copiers/${(await bodyOf(paper.post('/v1/copiers', asked(follower.id)))).id}`;
    expect(await refusalOf(paper.post(`${copier}/followers`, { account: mt5.id }))).toBe('403 paper_only');

    const { followers } = await bodyOf(stack.api.post(`${copier}/followers`, { account: mt5.id }));
    expect(followers[1]).toMatchObject({ status: 'unconfirmed', to_confirm: [{ reason: 'paper_leader' }] });
    await bodyOf(owner.post(`${copier}/followers/${mt5.id}/confirm`));
    for (const call of [
      () => paper.patch(copier, { max_age_s: 60 }),
      () => paper.delete(copier),
      () => paper.post(`/v1/accounts/${leader.id}/stop`),
      () => paper.delete(`/v1/accounts/${leader.id}`),
    ])
      expect(await refusalOf(call())).toBe('403 paper_only');
    await bodyOf(owner.delete(copier));
  });

  it('only reads an MT5 account and a hook that trades one, on every route', async () => {
    const names = { account: mt5.id, hook: (await createHook(stack, { targets: [mt5] })).id };
    const theirs = operations.filter(({ path }) => /^\/v1\/(accounts\/\{account|hooks\/\{hook)/.test(path));
    const statuses = {};
    for (const { id, method, path } of theirs) {
      const filled = path.replace(/\{(\w+)\}/g, (_, name) => names[name] ?? 1);
      statuses[id] = (await paper[method.toLowerCase()](`${filled}?stray=1`)).status;
    }
    // The stray field makes a 422 of every call that is let in.
    const reads = ({ id, 'x-scope': scope }) => scope === 'read' && id !== 'get_approval';
    expect(statuses).toEqual(Object.fromEntries(theirs.map((each) => [each.id, reads(each) ? 422 : 403])));
  });

  it('connects no MT5 account, and aims no hook at one', async () => {
    const own = await createHook(asPaper);
    const refusals = await Promise.all(
      [
        paper.post('/v1/accounts', { driver: 'mt5', login: 1, server: 'Demo', password: 'x' }),
        paper.post('/v1/hooks', { name: 'Live', targets: [{ account: mt5.id, enabled: false }] }),
        own.post('/targets', { account: mt5.id }),
        paper.post(`/v1/hooks/${(await createHook(stack)).id}/targets`, { account: mt5.id }),
      ].map(refusalOf),
    );
    expect(refusals).toEqual(Array(4).fill('403 paper_only'));
  });

  it('has been shown no URL that anyone can point at an MT5 account', async () => {
    const rotated = await bodyOf(paper.post(`/v1/hooks/${(await createHook(stack)).id}/rotate`));
    for (const hook of [await createHook(asPaper), hookClient(stack, rotated)]) {
      const add = () => owner.post(`/v1/hooks/${hook.id}/targets`, { account: mt5.id });
      expect(await add()).toMatchObject({ status: 403, body: { message: expect.stringContaining('new URL') } });
      await bodyOf(owner.post(`/v1/hooks/${hook.id}/rotate`));
      await add().expect(201);
      await hook.fire(ALERT).expect(404);
    }
  });

  it("engages only the paper accounts' switches with the workspace's", async () => {
    const outcomes = await bodyOf(paper.post(`/v1/workspaces/${stack.workspace}/kill-switch`));
    expect(outcomes.filter(({ engaged }) => !engaged)).toMatchObject([{ account: mt5.id, flat: false }]);
    expect(outcomes.length).toBeGreaterThan(1);
    expect(await bodyOf(mt5.get('/kill-switch'))).toMatchObject({ engaged: false });
  });

  it('cannot be made for a list with an MT5 account', async () => {
    const asked = { name: 'Both', scopes: ['trade'], paper_only: true, accounts: [mt5.id] };
    expect(await refusalOf(owner.post('/v1/keys', asked))).toBe('422 invalid_request');
  });
});

describe('taking protection away', () => {
  const interruptions = (client, { id }) =>
    Promise.all(
      [
        client.post(`/v1/accounts/${id}/stop`),
        client.post(`/v1/accounts/${id}/restart`),
        client.put(`/v1/accounts/${id}/password`, { password: 'wrong' }),
        client.delete(`/v1/accounts/${id}`),
      ].map(refusalOf),
    );
  const adminStop = async ({ id }) => {
    const asked = { name: 'Admin', scopes: ['admin:terminals'], password: PASSWORD };
    const { key } = await bodyOf(owner.post('/v1/operator-keys', asked));
    return refusalOf(apiClient(stack.url, key).post(`/v1/admin/accounts/${id}/stop`));
  };

  it("leaves a hook's exits out of reach of a key that could not open the same", async () => {
    const { account, hook, run, held } = await hookedAccount(stack);
    await run(ALERT);
    const listed = await withKey({ accounts: [account.id] });
    for (const [client, refusal] of [
      [manager, '403 missing_scope'],
      [budgeted, '403 unbounded_required'],
      [listed, '403 unbounded_required'],
    ]) {
      const release = client.post(`/v1/accounts/${account.id}/owned/release`, { hook: hook.id, symbol: 'EURUSD' });
      expect([await refusalOf(release), ...(await interruptions(client, account))]).toEqual(Array(5).fill(refusal));
      if (client === listed) continue;
      const path = `/v1/hooks/${hook.id}`;
      const calls = [client.post(`${path}/pause`), client.delete(path), client.delete(`${path}/targets/${account.id}`)];
      expect(await Promise.all(calls.map(refusalOf))).toEqual(Array(3).fill(refusal));
    }
    expect(await adminStop(account)).toBe('403 missing_scope');
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect(await held()).toEqual([]);
    await manager.post(`/v1/accounts/${account.id}/stop`).expect(200);
  });

  it('needs `trade` under a kill switch, and a person under a locked one, which the command engages', async () => {
    expect(await run(stack, `kill-switch engage ${mt5.id} --no-lock`)).toMatchObject({ code: 0 });
    expect(await interruptions(manager, mt5)).toEqual(Array(4).fill('403 missing_scope'));
    await mt5.delete('/kill-switch').expect(200);

    expect(await run(stack, `kill-switch engage ${mt5.id}`)).toMatchObject({ code: 0 });
    expect(await refusalOf(mt5.delete('/kill-switch'))).toBe('403 person_required');
    for (const client of [stack.api, budgeted])
      expect(await interruptions(client, mt5)).toEqual(Array(4).fill('403 person_required'));
    expect(await adminStop(mt5)).toBe('403 person_required');
    await owner.post(`/v1/accounts/${mt5.id}/stop`).expect(200);
    expect(await refusalOf(mt5.post('/restart'))).toBe('403 person_required');
    await mt5.post('/start').expect(200);
  });

  it('is refused to an operator key where it would end a loss limit', async () => {
    const account = await stack.paperAccount();
    await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, { daily_loss: { percent: 5 } }));
    expect(await adminStop(account)).toBe('403 person_required');
  });
});

it('connects an MT5 account with the limits that the command is given', async () => {
  const { login, server, password } = stack.standIn.addAccount().credentials;
  const line = `accounts add --login ${login} --server ${server} --password-stdin --no-wait --json`;
  const { json } = await runApart(stack, `${line} --daily-loss 4% --max-risk 0,5 --max-total-lots 2`, password);
  expect(await bodyOf(stack.api.get(`/v1/accounts/${json.id}/limits`))).toEqual({
    daily_loss: { percent: 4 },
    max_risk_per_trade: { percent: 0.5 },
    max_total_lots: 2,
  });
});
