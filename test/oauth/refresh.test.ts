/** Several windows of one app share a refresh token, and a thief may have an old one. */
import { expect, it } from 'vitest';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { appByHand } from './by-hand.js';
import { VS_CODE_REGISTRATION } from './real-metadata.js';

const stack = await useStack();
const other = await stack.addGateway('api', { PUBLIC_URL: stack.url });
const owner = await seedPerson(stack);
const { client_id } = await bodyOf(apiClient(stack.url).post('/oauth/register', VS_CODE_REGISTRATION));
const app = appByHand(stack, { client_id, redirect_uri: 'http://127.0.0.1/' });

const DAY = 24 * 60;
const renew = (tokens, url?) => bodyOf(app.refresh(tokens, {}, url));
const statuses = (windows) => Promise.all(windows.map(app.statusWith));
const pass = (minutes: number) =>
  stack.sql(
    `UPDATE oauth_records SET consumed_at = consumed_at - INTERVAL ? MINUTE, expires_at = expires_at - INTERVAL ? MINUTE
     WHERE model IN ('AccessToken', 'RefreshToken')`,
    [minutes, minutes],
  );

async function expectToEnd(old, ...windows) {
  expect(await statuses(windows)).toEqual(windows.map(() => 200));
  expect((await app.refresh(old)).body.error).toBe('invalid_grant');
  for (const tokens of windows)
    expect([await app.statusWith(tokens), (await app.refresh(tokens)).body.error]).toEqual([401, 'invalid_grant']);
}

it.each([0, 8, 58])('two windows that renew %i minutes apart go on, each at its own pace', async (minutes) => {
  const shared = await app.connect(owner);
  let first = await renew(shared);
  await pass(minutes);
  let second = await renew(shared, other.url);
  expect(await statuses([first, second])).toEqual([200, 200]);

  for (const pause of [60, 60, 5 * 60, 3 * DAY]) {
    await pass(pause);
    first = await renew(first);
  }
  second = await renew(second);
  expect(await statuses([first, second])).toEqual([200, 200]);
});

it('windows that all take the token that was saved last go on', async () => {
  let saved = await app.connect(owner);
  for (let round = 0; round < 4; round++) {
    const first = await renew(saved);
    await pass(10);
    saved = await renew(saved);
    expect(await statuses([first, saved])).toEqual([200, 200]);
    await pass(3 * DAY);
  }
});

it('a window goes on after the other has renewed twice within the hour', async () => {
  const shared = await app.connect(owner);
  const first = await renew(await renew(shared));
  expect(await statuses([first, await renew(shared)])).toEqual([200, 200]);
});

it('six windows renew at the same moment on two gateways, round after round', async () => {
  let windows = Array(6).fill(await app.connect(owner));
  for (let round = 0; round < 3; round++) {
    windows = await Promise.all(windows.map((tokens, index) => renew(tokens, index % 2 ? other.url : stack.url)));
    expect(await statuses(windows)).toEqual(Array(6).fill(200));
    await pass(90);
  }
});

it('a token ends the connection in all windows an hour after its first use, however often it was used since', async () => {
  const stolen = await app.connect(owner);
  const first = await renew(stolen);
  await pass(40);
  const second = await renew(stolen);
  await pass(21);
  const unrelated = await app.connect(owner);
  await expectToEnd(stolen, await renew(first), second);
  expect(await app.statusWith(await renew(unrelated))).toBe(200);
});

it('a token that a closed window left unused ends the connection once others have renewed on eight days', async () => {
  const shared = await app.connect(owner);
  let active = await renew(shared);
  const [stolen, idle] = [await renew(shared), await renew(shared)];
  // Times of day are dropped, so that no other token of their own day counts as later than these two.
  const aDayLater = async () => {
    await stack.sql("UPDATE oauth_records SET expires_at = DATE(expires_at) WHERE model = 'RefreshToken'");
    await pass(DAY);
  };
  for (let day = 1; day <= 7; day++) {
    await aDayLater();
    active = await renew(active);
  }
  await renew(idle);
  await aDayLater();
  await expectToEnd(stolen, await renew(active));
});

it('two windows both go on after a month in which neither was used', async () => {
  const shared = await app.connect(owner);
  const [first, second] = [await renew(shared), await renew(shared)];
  await pass(30 * DAY);
  expect(await statuses([await renew(first), await renew(second)])).toEqual([200, 200]);
});

it('the audit log says once why a connection ended', async () => {
  const workspace = await stack.newWorkspace();
  const person = await seedPerson(stack, { workspace: workspace.id });
  const stolen = await app.connect(person, [{ workspace: workspace.id, scopes: ['read'] }]);
  await renew(stolen);
  await pass(61);
  const answers = await Promise.all([app.refresh(stolen), app.refresh(stolen, {}, other.url)]);
  expect(answers.map(({ body }) => body.error)).toEqual(['invalid_grant', 'invalid_grant']);

  const { items } = await bodyOf(person.get('/v1/audit'));
  expect(items.filter(({ action }) => action === 'connection.revoke')).toMatchObject([
    { actor: { kind: 'system' }, details: { reason: expect.stringContaining('old refresh token') } },
  ]);
  expect(await bodyOf(person.get(`/v1/workspaces/${workspace.id}/connections`))).toEqual([]);
});

it('a revocation holds for a token that could still be shared', async () => {
  const shared = await app.connect(owner);
  const [first, second] = [await renew(shared), await renew(shared)];
  await bodyOf(app.revoke(first));
  expect([await app.statusWith(second), (await app.refresh(shared)).body.error]).toEqual([401, 'invalid_grant']);
});
