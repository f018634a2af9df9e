import { afterAll, expect, it } from 'vitest';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { startRecorder } from '../support/servers.mjs';

const outside = await startRecorder({ answer: () => [200, {}] });
afterAll(() => outside.stop());
const stack = await useStack({
  workers: 2,
  env: { HEARTBEAT_URL: `${outside.url}/beat`, ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32', TERMINAL_DOWN_MS: 2000 },
});

async function noticesOf({ id }) {
  const { items } = await bodyOf(stack.api.get('/v1/notices'));
  return items.filter(({ account }) => account === id).reverse();
}
const told = (account, kinds: string[]) =>
  eventually(async () => expect((await noticesOf(account)).map(({ kind }) => kind)).toEqual(kinds));

it('tells of each outage of a terminal and of its end once, with two workers and no channel', async () => {
  const account = await stack.paperAccount();
  const kinds = [];
  for (let round = 0; round < 2; round++) {
    await account.inject('link_down');
    kinds.push('terminal_down');
    await told(account, kinds);
    await account.clearFaults();
    kinds.push('terminal_back');
    await told(account, kinds);
  }
  expect((await noticesOf(account))[0].message).toContain('lost its link to the broker');
});

it('tells of a terminal that is connected but cannot trade', async () => {
  const account = await stack.paperAccount();
  await account.inject('algo_trading_off');
  await told(account, ['trading_blocked']);
  await account.clearFaults();
  await told(account, ['trading_blocked', 'trading_back']);
  expect((await noticesOf(account))[0].message).toContain('Algo trading is off');
});

it("leaves heartbeats and messages to a gateway's workers, which also end an outage that others told", async () => {
  const account = await stack.paperAccount();
  const troubled = await stack.paperAccount();
  await troubled.inject('link_down');
  await told(troubled, ['terminal_down']);
  await Promise.all(stack.workers.map((worker) => worker.stop()));
  await troubled.clearFaults();
  const owner = await seedPerson(stack, { workspace: stack.workspace });
  const channel = { name: 'Alarm', kind: 'webhook', url: `${outside.url}/notices`, topics: ['kill_switch'] };
  await bodyOf(owner.post(`/v1/workspaces/${stack.workspace}/channels`, channel));
  await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.1 });
  outside.calls.length = 0;

  expect((await stack.cli('kill-switch', 'engage', account.id, '--json')).json).toMatchObject([{ flat: true }]);
  expect(outside.calls).toEqual([]);

  await stack.workers[0].start();
  await eventually(() => expect(outside.calls.map(({ url }) => url).sort()).toEqual(['/beat', '/notices']));
  await told(troubled, ['terminal_down', 'terminal_back']);
});
