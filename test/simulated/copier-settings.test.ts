/** Making, changing and ending copiers: who may, what a person must confirm, and what its owner is told. */
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { untilConnected } from '../promises/trading.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { close, holds, lotsOf, open } from './copying.js';

const stack = await useSimulatedStack({ env: { TERMINAL_DOWN_MS: 500 } });
const owner = await seedPerson(stack);
const SAME_LOTS = { mode: 'lots', multiplier: 1 };
const BUDGET = { max_lots_per_order: 1 };

const refusalOf = async (request) => {
  const { status, body } = await request;
  return `${status} ${body.error}`;
};
const withKey = async (fields = {}, person = owner) => {
  const { id, key } = await keyOf(person, fields);
  return { id, ...apiClient(stack.url, key) };
};
const under = (client, base: string) =>
  Object.fromEntries(
    ['get', 'post', 'patch', 'delete'].map((verb) => [verb, (path = '', body?) => client[verb](base + path, body)]),
  );
const attention = async (copier: string) =>
  (await bodyOf(owner.get(`/v1/workspaces/${stack.workspace}/attention`))).items.filter(
    ({ facts }) => facts.copier === copier,
  );
const untilAttention = (copier: string, items: object[]) =>
  eventually(async () => expect(await attention(copier)).toMatchObject(items));
const notices = async (copier: string) =>
  (await bodyOf(stack.api.get('/v1/notices'))).items.filter(({ facts }) => facts.copier === copier);
const audited = async (copier: string) =>
  (await bodyOf(stack.api.get('/v1/audit?topic=copiers'))).items.filter(({ subject }) => subject === copier).reverse();
/** Long enough for a trade that should not be made to have been made. */
const settle = () => stack.time.sleep(1500);

async function account(settings = {}) {
  const made = await stack.paperAccount({ balance: 100_000, ...settings });
  onTestFinished(() => owner.post(`/v1/accounts/${made.id}/stop`).then(() => undefined));
  return made;
}

async function copying({ maker = stack.api, followers = 1 } = {}) {
  const leader = await account();
  const all = [];
  while (all.length < followers) all.push(await account());
  const asked = { leader: leader.id, followers: all.map(({ id }) => ({ account: id, sizing: SAME_LOTS })) };
  const { id } = await bodyOf(maker.post('/v1/copiers', { name: `From ${leader.id}`, ...asked }));
  const as = (client) => under(client, `/v1/copiers/${id}`);
  const [follower, other] = all;
  async function copied(lots = 1) {
    const position = await open(leader, lots);
    for (const each of all) await holds(each, [lots]);
    return position;
  }
  return { id, leader, follower, other, asked, as, copier: as(stack.api), copied, one: `/followers/${follower.id}` };
}

describe("a copier's life", () => {
  it('over REST: made with a name, a leader and sizes, changed, paused, resumed and deleted', async () => {
    const [leader, follower] = [await account({ name: 'Own' }), await account({ name: 'Funded', balance: 50_000 })];
    const followers = [{ account: follower.id, sizing: { mode: 'balance', multiplier: 2 } }];
    const { status, body } = await stack.api.post('/v1/copiers', { name: 'Mine', leader: leader.id, followers });
    expect([status, body]).toMatchObject([
      201,
      { name: 'Mine', status: 'active', leader: leader.id, leader_name: 'Own', max_age_s: 30, warnings: [] },
    ]);
    expect(body.followers).toMatchObject([{ ...followers[0], name: 'Funded', status: 'active', to_confirm: [] }]);
    expect(await bodyOf(stack.api.get('/v1/copiers'))).toContainEqual(body);

    const copier = under(stack.api, `/v1/copiers/${body.id}`);
    const position = await open(leader, 0.4);
    await holds(follower, [0.4]);
    const changed = await bodyOf(copier.patch('', { name: 'Ours', filters: { side: 'buy' } }));
    expect(changed).toMatchObject({ name: 'Ours', filters: { side: 'buy' }, max_move: body.max_move });
    expect((await bodyOf(copier.post('/pause'))).status).toBe('paused');
    const missed = await open(leader, 0.2);
    await close(leader, position);
    await holds(follower, []);
    await bodyOf(copier.post('/resume'));
    await settle();
    expect(await follower.sends()).toBe(2);
    await close(leader, missed);

    expect(await bodyOf(copier.delete())).toEqual({ id: body.id, status: 'deleted' });
    expect(await refusalOf(copier.get())).toBe('404 no_such_copier');
    expect((await audited(body.id)).map(({ action, subject_name }) => `${action} ${subject_name}`)).toEqual(
      ['create', 'update', 'pause', 'resume', 'delete'].map((action) => `copier.${action} Ours`),
    );
  });

  it('over MCP, by names as a person says them', async () => {
    for (const name of ['Lead', 'First', 'Second']) await account({ name });
    const mcp = mcpCaller(stack.url, stack.key);
    const call = async (tool: string, args = {}) => (await mcp.call(tool, { copier: ' by NAME', ...args })).body;
    const made = await mcp.call('create_copier', {
      name: 'By name',
      leader: 'lead',
      followers: [{ account: 'first' }],
    });
    expect(made.body.followers).toMatchObject([{ name: 'First', sizing: { mode: 'equity', multiplier: 1 } }]);
    await call('add_follower', { account: 'second', sizing: { mode: 'fixed', multiplier: 0.1 } });
    expect(
      (await call('update_follower', { account: 'Second', sizing: { mode: 'lots' } })).followers[1].sizing,
    ).toEqual(SAME_LOTS);
    expect((await call('update_copier', { max_age_s: 5 })).max_age_s).toBe(5);
    expect([(await call('pause_copier')).status, (await call('resume_copier')).status]).toEqual(['paused', 'active']);
    expect((await call('remove_follower', { account: 'First' })).followers).toMatchObject([{ name: 'Second' }]);
    expect((await call('remove_follower', { account: 'Second' })).warnings).toEqual(['It has no follower.']);
    expect((await call('delete_copier')).status).toBe('deleted');
  });

  it('refuses cycles, pairs that exist, and sizes that say too little, and stores nothing', async () => {
    const { id, leader, follower, copier, asked } = await copying();
    const third = await account();
    const make = (from, to, more = {}) =>
      stack.api.post('/v1/copiers', { name: 'New', leader: from.id, followers: [{ account: to.id, ...more }] });
    await bodyOf(make(follower, third));
    const before = await bodyOf(stack.api.get('/v1/copiers'));
    const renamed = (from, to) =>
      stack.api.post('/v1/copiers', { name: 'Other', leader: from.id, followers: [{ account: to.id }] });
    expect((await renamed(third, leader)).body.error).toBe('copy_cycle');
    expect((await copier.post('/followers', { account: leader.id })).body.error).toBe('copy_cycle');
    expect((await renamed(leader, follower)).body).toMatchObject({ error: 'already_exists', copier: id });
    expect((await stack.api.post('/v1/copiers', { ...asked, name: ' new' })).body.message).toMatch(/^name is taken/);
    for (const [terms, field] of [
      [{ sizing: { mode: 'fixed' } }, 'sizing.multiplier'],
      [{ sizing: { mode: 'risk', multiplier: 101 } }, 'sizing.multiplier'],
      [{ sizing: { mode: 'risk', multiplier: 1 }, copy_levels: false }, 'copy_levels'],
    ])
      expect((await make(leader, third, terms)).body.message).toContain(`followers.0.${field} `);
    expect((await owner.delete(`/v1/copiers/${id}/followers/${third.id}`)).body).toMatchObject({
      error: 'no_such_follower',
      cure: { path: `/copiers/${id}` },
    });
    expect(await bodyOf(stack.api.get('/v1/copiers'))).toEqual(before);
  });

  it('lets only one of two calls at once close a cycle', async () => {
    const [a, b] = [await account(), await account()];
    const make = (from, to) =>
      stack.api.post('/v1/copiers', { name: `From ${from.id}`, leader: from.id, followers: [{ account: to.id }] });
    const answers = await Promise.all([make(a, b), make(b, a)]);
    expect(answers.map(({ body }) => body.error ?? body.status).sort()).toEqual(['active', 'copy_cycle']);
  });
});

describe('a credential', () => {
  it.each([
    ['with a budget', { budget: BUDGET }, '403 unbounded_required'],
    ['that may not trade', { scopes: ['read', 'manage'] }, '403 missing_scope'],
  ])('%s narrows a copier, but neither widens it nor strands its copies', async (_, fields, refusal) => {
    const { leader, follower, asked, as, copier, copied, one } = await copying();
    const key = await withKey(fields);
    const theirs = as(key);
    await copied();
    await bodyOf(theirs.patch('', { max_age_s: 10, filters: { symbols: ['EURUSD'] } }));
    const narrowed = await bodyOf(theirs.patch(one, { sizing: { multiplier: 0.5 }, paused: true }));
    for (const call of [
      () => key.post('/v1/copiers', { ...asked, name: 'Theirs' }),
      () => theirs.post('/followers', { account: leader.id }),
      () => theirs.post('/resume'),
      () => theirs.patch('', { max_age_s: 11 }),
      () => theirs.patch('', { filters: {} }),
      () => theirs.patch(one, { sizing: { multiplier: 0.6 } }),
      () => theirs.patch(one, { paused: false }),
      () => theirs.delete('?copies=leave'),
      () => theirs.delete(`${one}?copies=close`),
      () => key.post(`/v1/accounts/${leader.id}/stop`),
      () => key.post(`/v1/accounts/${leader.id}/restart`),
    ])
      expect(await refusalOf(call()), String(call)).toBe(refusal);
    expect(await bodyOf(copier.get())).toEqual(narrowed);
    expect((await bodyOf(theirs.delete())).status).toBe('ending');
    expect(await lotsOf(follower)).toEqual([1]);
  });

  it("for some accounts, or of another workspace, finds no copier and can use none of another's accounts", async () => {
    const { id, leader, follower, asked, as, copied } = await copying();
    const [limited, stranger] = [await withKey({ accounts: [leader.id, follower.id] }), await stack.newWorkspace()];
    for (const client of [limited, stranger.api]) expect(await refusalOf(as(client).get())).toBe('404 no_such_copier');
    expect(await refusalOf(stranger.api.get(`/v1/copiers/From ${leader.id}`))).toBe('404 no_such_copier');
    expect(await refusalOf(limited.post('/v1/copiers', { ...asked, name: 'Theirs' }))).toBe('403 unbounded_required');
    const own = await stranger.paperAccount();
    for (const [from, to] of [
      [leader, own],
      [own, follower],
    ]) {
      const body = { name: 'Theirs', leader: from.id, followers: [{ account: to.id }] };
      expect(await refusalOf(stranger.api.post('/v1/copiers', body))).toBe('404 no_such_account');
    }
    await copied();
    const { status, body } = await limited.post(`/v1/accounts/${leader.id}/stop`);
    expect([status, body.error, body.message.includes(id)]).toEqual([403, 'unbounded_required', false]);
  });
});

describe.each([
  ['a deleted copier', ({ copier }, copies: string) => copier.delete(`?copies=${copies}`), true],
  [
    'a follower that is taken off',
    ({ copier, one }, copies: string) => copier.delete(`${one}?copies=${copies}`),
    false,
  ],
])('%s', (_, end, isWhole) => {
  const untilGone = ({ copier, other }) =>
    eventually(async () =>
      expect((await copier.get()).body).toMatchObject(
        isWhole ? { error: 'no_such_copier' } : { followers: [{ account: other.id }] },
      ),
    );

  it('opens nothing more, closes with the leader, and then goes by itself', async () => {
    const scene = await copying({ followers: 2 });
    const { leader, follower, other, copier, one } = scene;
    const position = await scene.copied();
    await bodyOf(end(scene, 'follow'));
    expect(await refusalOf(copier.patch(one, { max_lots: 1 }))).toBe('409 wrong_status');
    await open(leader, 0.3);
    await close(leader, position, 0.5);
    await holds(follower, [0.5]);
    await close(leader, position);
    await holds(follower, []);
    await untilGone(scene);
    await holds(other, isWhole ? [] : [0.3]);
  });

  it("closes its copies now if asked to, and none of the follower's own trades", async () => {
    const scene = await copying({ followers: 2 });
    await scene.copied();
    await open(scene.follower, 0.7);
    await bodyOf(end(scene, 'close'));
    await untilGone(scene);
    await holds(scene.follower, [0.7]);
    await holds(scene.other, isWhole ? [] : [1]);
  });

  it('leaves its copies to the trader if asked to, also after it was to follow them', async () => {
    const scene = await copying({ followers: 2 });
    const position = await scene.copied();
    await bodyOf(end(scene, 'follow'));
    await bodyOf(end(scene, 'leave'));
    await untilGone(scene);
    await close(scene.leader, position);
    await settle();
    expect([await lotsOf(scene.follower), await lotsOf(scene.other)]).toEqual([[1], isWhole ? [1] : []]);
    expect(JSON.stringify(await bodyOf(scene.follower.get('/owned')))).not.toContain(scene.id);
  });
});

describe("a firm's ban on copying", () => {
  it('that is set later is told before a trade is missed, and holds entries until a person confirms', async () => {
    const { id, leader, follower, as, copier, copied, one } = await copying();
    const position = await copied();
    await bodyOf(follower.put('/limits', { copy_in: false }));
    const waiting = { kind: 'follower_unconfirmed', facts: { account: follower.id }, cure: { path: `/copiers/${id}` } };
    await eventually(async () => expect(await notices(id)).toMatchObject([waiting]));
    expect(await attention(id)).toMatchObject([{ ...waiting, severity: 'waiting', dismissible: false }]);

    await open(leader, 0.3);
    await close(leader, position);
    await holds(follower, []);
    await untilAttention(id, [waiting, { title: 'Trade not copied', facts: { reason: 'unconfirmed' } }]);
    expect(await refusalOf(copier.post(`${one}/confirm`))).toBe('403 person_required');
    expect(await refusalOf(follower.put('/limits', {}))).toBe('403 person_required');

    const { followers } = await bodyOf(as(owner).post(`${one}/confirm`));
    expect([followers, await attention(id)]).toMatchObject([[{ status: 'active', to_confirm: [] }], []]);
    await open(leader, 0.2);
    await holds(follower, [0.2]);
    await bodyOf(leader.put('/limits', { copy_out: false }));
    expect((await bodyOf(copier.get())).followers).toMatchObject([{ to_confirm: [{ reason: 'copy_out' }] }]);
  });

  it.each([
    ['fundednext-stellar-2-step', 'funded', 'unconfirmed'],
    ['fundednext-stellar-2-step', '1', 'unconfirmed'],
    ['the5ers-high-stakes', 'funded', 'active'],
  ])('makes a follower with the preset %s in phase %s %s', async (preset, phase, status) => {
    const { follower, copier } = await copying();
    await bodyOf(follower.put('/limits', { preset, phase, initial_balance: 100_000 }));
    expect((await bodyOf(copier.get())).followers).toMatchObject([{ status }]);
  });
});

describe('a maker that loses the right', () => {
  it('suspends the copier, which still closes, until a person resumes it', async () => {
    const maker = await withKey({ name: 'Robot' });
    const { id, leader, follower, as, copier, copied } = await copying({ maker });
    const position = await copied();
    await bodyOf(owner.delete(`/v1/keys/${maker.id}`));
    const suspension = 'It was made or widened by the key "Robot", whose access has ended.';
    expect(await bodyOf(copier.get())).toMatchObject({ status: 'suspended', suspension });
    expect(await notices(id)).toMatchObject([{ kind: 'copier_suspended', cure: { path: `/copiers/${id}` } }]);
    expect(await attention(id)).toMatchObject([{ kind: 'copier_suspended', dismissible: false }]);
    await open(leader, 0.3);
    await close(leader, position);
    await holds(follower, []);

    expect(await refusalOf(copier.post('/resume'))).toBe('403 person_required');
    await bodyOf(as(owner).post('/resume'));
    await bodyOf(owner.delete(`/v1/keys/${(await withKey()).id}`));
    await open(leader, 0.2);
    await holds(follower, [0.2]);
    expect(await attention(id)).toEqual([]);
    expect((await audited(id)).map(({ action }) => action)).toEqual([
      'copier.create',
      'copier.suspend',
      'copier.resume',
    ]);
  });

  it('counts if it widened the copier and gets a budget or is demoted, and not if it only narrowed it', async () => {
    const { as, copier } = await copying();
    const status = async () => (await bodyOf(copier.get())).status;
    const [narrower, widener, admin] = [await withKey(), await withKey(), await seedPerson(stack, { role: 'admin' })];
    await bodyOf(as(narrower).patch('', { max_age_s: 5 }));
    await bodyOf(as(widener).patch('', { max_age_s: 6 }));
    await bodyOf(owner.delete(`/v1/keys/${narrower.id}`));
    expect(await status()).toBe('active');
    await bodyOf(owner.put(`/v1/keys/${widener.id}/budget`, BUDGET));
    expect(await status()).toBe('suspended');
    await bodyOf(as(admin).post('/resume'));
    await bodyOf(owner.put(`/v1/workspaces/${stack.workspace}/members/${admin.email}`, { role: 'member' }));
    expect(await status()).toBe('suspended');
  });
});

describe("a copier's account", () => {
  it('that follows is taken off when it is removed, and the others go on', async () => {
    const { id, leader, follower, other, copier, copied } = await copying({ followers: 2 });
    const position = await copied();
    await bodyOf(owner.delete(`/v1/accounts/${follower.id}`));
    expect((await bodyOf(copier.get())).followers).toMatchObject([{ account: other.id }]);
    expect(JSON.stringify(await stack.sql('SELECT * FROM copier_positions'))).not.toContain(follower.id);
    expect((await audited(id)).at(-1)).toMatchObject({ action: 'copier.follower_remove' });
    await close(leader, position);
    await holds(other, []);
  });

  it('that leads is removed only once no copy waits for it, and takes the copier along', async () => {
    const { id, leader, follower, copier, copied } = await copying();
    const position = await copied();
    expect(await refusalOf(owner.delete(`/v1/accounts/${leader.id}`))).toBe('409 wrong_status');
    await close(leader, position);
    await holds(follower, []);
    await open(follower, 0.1);
    await bodyOf(owner.delete(`/v1/accounts/${leader.id}`));
    expect(await refusalOf(copier.get())).toBe('404 no_such_copier');
    expect([(await audited(id)).at(-1).action, await lotsOf(follower)]).toEqual(['copier.delete', [0.1]]);
  });

  it('that leads is told of when it is stopped while copies are open, and not otherwise', async () => {
    const { id, leader, follower, copied } = await copying();
    const position = await copied();
    const { stays_open } = await bodyOf(leader.post('/stop'));
    expect(stays_open).toMatchObject([{ hook: id, account: follower.id, symbol: 'EURUSD' }]);
    const told = { kind: 'leader_down', message: expect.stringContaining('open on 1 follower.') };
    await eventually(async () => expect(await notices(id)).toMatchObject([told]));
    expect(await attention(id)).toMatchObject([{ ...told, severity: 'urgent' }]);

    await bodyOf(leader.post('/start'));
    await untilConnected(leader);
    expect(await attention(id)).toEqual([]);
    await close(leader, position);
    await holds(follower, []);
    await settle();
    expect((await bodyOf(leader.post('/stop'))).stays_open).toEqual([]);
    await settle();
    expect([await attention(id), (await notices(id)).length]).toEqual([[], 1]);
  });
});

describe('a copy that fails', () => {
  it('leads to its copier, and clears when a later one goes through', async () => {
    const { id, leader, follower } = await copying();
    await follower.inject('reject');
    await open(leader, 0.3);
    const message = expect.stringContaining(`The copier ${id} could not copy a trade in EURUSD.`);
    await untilAttention(id, [{ title: 'Trade not copied', severity: 'warning', message }]);
    await open(leader, 0.2);
    await holds(follower, [0.2]);
    await untilAttention(id, []);
    await open(leader, 11);
    await untilAttention(id, [{ facts: { reason: 'size_too_large' }, cure: { path: `/copiers/${id}` } }]);
  });

  it('to close is urgent until it has closed, also after its copier has gone', async () => {
    const { id, leader, follower, copier, copied } = await copying();
    const position = await copied();
    await bodyOf(follower.post('/stop'));
    await close(leader, position);
    const held = { kind: 'exit_held_up', severity: 'urgent', message: expect.stringContaining('It keeps trying.') };
    await untilAttention(id, [{ ...held, cure: { path: `/accounts/${follower.id}/terminal` } }]);
    await bodyOf(copier.delete());
    expect(await attention(id)).toMatchObject([held]);
    await bodyOf(follower.post('/start'));
    await untilConnected(follower);
    await holds(follower, []);
    await untilAttention(id, []);
  });
});

it('is not set going again by a restore, which says that newer copies are no longer followed', async () => {
  const [paused, deleted, kept] = [await copying(), await copying(), await copying({ followers: 2 })];
  const file = join(stack.folder, 'copiers.backup');
  await stack.cli('backup', file);
  await kept.copied();
  await bodyOf(paused.copier.post('/pause'));
  await bodyOf(deleted.copier.delete());
  await bodyOf(kept.copier.delete(`${kept.one}?copies=leave`));
  await stack.gateway.stop();
  const said = JSON.stringify(await stack.cli('restore', file));
  await stack.gateway.start();
  await stack.ready();

  expect(said).toContain('Copies that were opened after the backup do not close with their leader.');
  expect(said).toContain('copiers placed 1 order(s) after the backup');
  expect(await Promise.all([paused, deleted, kept].map(({ copier }) => bodyOf(copier.get())))).toMatchObject([
    { status: 'paused', followers: [{ status: 'active' }] },
    { status: 'paused' },
    { status: 'active', followers: [{ status: 'paused' }, { status: 'active' }] },
  ]);
});
