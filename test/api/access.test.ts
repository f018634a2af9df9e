/** Keys, roles, and the records that calls leave. */
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { parsePairing } from '../../dist/protocol/pairing.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { BUY } from './samples.js';

const stack = await useStack({ env: { LOG_LEVEL: 'debug' } });
const account = await stack.paperAccount();
const ownKeyId = (await bodyOf(stack.api.get('/v1/identity'))).credential;

const identityOf = (key: string) => apiClient(stack.url, key).get('/v1/identity');
const auditLog = async () => (await bodyOf(stack.api.get('/v1/audit?limit=200'))).items;
const INVALID_KEY = { status: 401, body: { error: 'invalid_api_key' } };

describe('a key', () => {
  it('is stored as a hash, and ends at its expiry or its revocation', async () => {
    const { id, key } = await stack.newKey({ scopes: 'READ, trade', expires: '2099-06-30 12:00' });
    const [row] = await stack.sql('SELECT * FROM api_keys WHERE id = ?', [id]);
    expect(key).toMatch(/^fg_[0-9a-f]{64}$/);
    expect(row).toMatchObject({
      hash: createHash('sha256').update(key).digest('hex'),
      expires_at: new Date('2099-06-30T12:00:00Z'),
    });
    expect(await bodyOf(identityOf(key))).toEqual({
      toolsets: null,
      authKind: 'api_key',
      credential: id,
      scopes: { read: true, trade: true, manage: false },
      agentWallet: null,
      agentWalletNetwork: null,
      workspaces: [
        {
          id: stack.workspace,
          name: 'Workspace 1',
          role: 'owner',
          scopes: ['read', 'trade'],
          accounts: null,
          paper_only: false,
          budget: null,
        },
      ],
    });
    expect(await identityOf(row.hash)).toMatchObject(INVALID_KEY);

    await stack.sql('UPDATE api_keys SET expires_at = ? WHERE id = ?', [new Date(Date.now() - 1), id]);
    expect(await identityOf(key)).toMatchObject(INVALID_KEY);
    await stack.sql('UPDATE api_keys SET expires_at = NULL WHERE id = ?', [id]);
    await identityOf(key).expect(200);
    await stack.cli('keys', 'revoke', id);
    expect(await identityOf(key)).toMatchObject(INVALID_KEY);
    expect(await auditLog()).toMatchObject({
      0: { action: 'key.revoke', subject: id, actor: { kind: 'cli' } },
      1: { action: 'key.create', subject: id, actor: { kind: 'cli' }, details: { scopes: ['read', 'trade'] } },
    });
  });

  it("follows its holder's role, and ends when they leave", async () => {
    await stack.cli('members', 'add', 'Ann@Example.com', '--role', 'admin');
    const { key } = await stack.newKey({ user: 'ann@example.com' });
    await bodyOf(account.as(key).placeOrder(BUY));

    await stack.cli('members', 'add', 'ann@example.com', '--role', 'member');
    expect(await account.as(key).placeOrder(BUY)).toMatchObject({ status: 403, body: { error: 'missing_scope' } });
    expect(await account.as(key).positions()).toHaveLength(1);

    await stack.cli('members', 'remove', 'ann@example.com');
    expect(await identityOf(key)).toMatchObject(INVALID_KEY);
    await stack.cli('members', 'add', 'ann@example.com', '--role', 'admin');
    expect(await identityOf(key)).toMatchObject(INVALID_KEY);
    const changes = (await auditLog()).map(({ action }) => action).filter((action) => action.startsWith('member.'));
    expect(changes).toEqual(['member.set', 'member.remove', 'member.set', 'member.set']);
  });

  it('cannot mint keys, manage members or settle a request, whatever its scopes', async () => {
    const members = `/v1/workspaces/${stack.workspace}/members`;
    for (const request of [
      stack.api.post('/v1/keys', { name: 'more', scopes: ['read'] }),
      stack.api.get('/v1/keys'),
      stack.api.delete(`/v1/keys/${ownKeyId}`),
      stack.api.get(members),
      stack.api.put(`${members}/bob@example.com`, { role: 'owner' }),
      stack.api.delete(`${members}/${stack.owner}`),
      account.post('/requests/req_1/settle', { outcome: 'executed', reason: 'seen' }),
    ]) {
      expect(await request).toMatchObject({ status: 403, body: { error: 'person_required' } });
    }
  });
});

it('a workspace keeps its last owner', async () => {
  await expect(stack.cli('members', 'add', stack.owner, '--role', 'admin')).rejects.toThrow(/needs an owner/);
  expect((await bodyOf(identityOf(stack.key))).workspaces).toMatchObject([{ role: 'owner' }]);
});

describe('the audit log', () => {
  it('has every change, trade and scope refusal with its actor, and no read', async () => {
    const reader = await stack.newKey({ scopes: 'read' });
    const subject = await stack.paperAccount();
    const { request } = await bodyOf(subject.placeOrder(BUY));
    await subject.as(reader.key).positions();
    await subject.as(reader.key).placeOrder(BUY).expect(403);
    await bodyOf(subject.post('/kill-switch'));
    await bodyOf(subject.delete('/kill-switch'));
    await subject.clearFaults();
    for (const change of ['/stop', '/start', '/restart']) await bodyOf(subject.post(change));

    const actor = { kind: 'api_key', id: ownKeyId };
    expect((await auditLog()).filter((entry) => entry.subject === subject.id).reverse()).toMatchObject([
      { action: 'account.create', actor, details: { balance: 10_000 } },
      { action: 'paper.price', actor },
      { action: 'trade.place', actor, details: { request, state: 'completed', source: 'rest', sent: BUY } },
      { action: 'scope.refuse', actor: { id: reader.id }, details: { endpoint: 'place_order', lacks: 'trade' } },
      { action: 'kill_switch.engage', actor },
      { action: 'trade.close', details: { source: 'kill_switch' } },
      { action: 'kill_switch.lift', actor },
      ...['paper.fault', 'account.stop', 'account.start', 'account.restart'].map((action) => ({ action, actor })),
    ]);
  });

  it('says by name what became of each trade, over REST and in the command', async () => {
    const robot = (await stack.cli('keys', 'create', '--name', 'Robot', '--scopes', 'read,trade', '--json')).json;
    const swing = await stack.paperAccount({ name: 'Swing' });
    const trader = swing.as(robot.key);
    await bodyOf(trader.placeOrder(BUY));
    await swing.inject('reject');
    await trader.placeOrder(BUY).expect(422);
    await bodyOf(swing.put('/limits', { max_lots_per_order: 0.05 }));
    await trader.placeOrder(BUY).expect(422);
    await stack.cli('keys', 'revoke', robot.id);

    const { items } = await bodyOf(stack.api.get('/v1/audit').query({ actor: robot.id }));
    const tried = 'The key "Robot" tried to buy 0.1 lots of EURUSD on the account "Swing", but';
    expect(items).toMatchObject([
      { outcome: 'refused', summary: `${tried} it was not sent.`, note: expect.stringContaining('0.05 lots') },
      { outcome: 'refused', summary: `${tried} the broker rejected it.`, note: "The broker's answer: reject." },
      {
        outcome: 'done',
        summary: 'The key "Robot" bought 0.1 lots of EURUSD at 1.1001 on the account "Swing".',
        actor_name: 'Robot',
        subject_name: 'Swing',
      },
    ]);
    expect((await stack.cli('audit', '--topic', 'trades', '--limit', '1')).stdout).toContain(
      `refused  ${tried} it was`,
    );
    const access = await bodyOf(stack.api.get('/v1/audit?topic=access&limit=2'));
    expect(access.items.map(({ action }) => action)).toEqual(['key.revoke', 'key.create']);
  });

  it('is the same read in pages', async () => {
    const paged = [];
    for (let before; before !== null;) {
      const { items, next } = await bodyOf(stack.api.get('/v1/audit').query({ limit: 3, before }));
      paged.push(...items);
      before = next;
    }
    expect(paged.length).toBeGreaterThan(3);
    expect(paged).toEqual(await auditLog());
  });
});

describe("the gateway's log", () => {
  const lines = () =>
    stack.gateway.log
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  it('is JSON, with the id that each answer carries', async () => {
    const own = await account.get('/positions');
    await account.get('/nothing').set('X-Request-Id', 'my-id-1').expect('X-Request-Id', 'my-id-1');
    await eventually(() => {
      const line = { request_id: own.headers['x-request-id'], level: 'info', method: 'GET', status: 200 };
      expect(lines()).toContainEqual(expect.objectContaining(line));
      expect(lines()).toContainEqual(expect.objectContaining({ request_id: 'my-id-1', status: 404 }));
    });
  });

  it('holds no secret, even one sent in the wrong place, and nor does the database', async () => {
    await stack.api.get(`/v1/accounts/${stack.key}?api_key=${stack.key}`);
    await stack.api.get(`/v1/accounts/${stack.key.replace('_', '%5F')}`);
    await account.post('/orders').type('json').send(`{"api_key": ${stack.key}}`);
    await account.get().set('Authorization', stack.key).set('X-Request-Id', 'last');
    await eventually(() => expect(stack.gateway.log).toContain('"last"'));

    const tables = (await stack.sql('SHOW TABLES')).flatMap(Object.values);
    const stored = JSON.stringify(await Promise.all(tables.map((table) => stack.sql(`SELECT * FROM ${table}`))));
    expect(stored).toContain(ownKeyId);
    for (const secret of [stack.key.slice(3), parsePairing(stack.host.pairing).secret, stack.env.SECRET_KEY]) {
      expect([stack.gateway.log.includes(secret), stored.includes(secret)]).toEqual([false, false]);
    }
  });
});
