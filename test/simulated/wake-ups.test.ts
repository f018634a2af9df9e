/**
 * A recurring task with nothing to do pauses for 10 s or more, and an event must end that pause. Each test acts twice,
 * because the first time may fall at the end of a pause by chance.
 */
import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { listening, recorder } from '../notifications/listening.js';
import { keyOf } from '../support/people.mjs';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({
  env: { ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32', TERMINAL_DOWN_MS: 500, APPROVAL_DEADLINE_MS: 1000 },
});

const promptly = (attempt: () => unknown) => eventually(attempt, { timeoutMs: 3000 });
const lookUp = (account, { request }) => bodyOf(account.get(`/requests/${request}`));

async function twice(act: () => Promise<unknown>): Promise<void> {
  for (let round = 0; round < 2; round++) {
    // Long enough for every task to have gone idle, and for a channel to take its next message.
    await stack.time.sleep(5500);
    await act();
  }
}

it("starts a host's terminals again when the host returns", async () => {
  const account = await stack.paperAccount();
  await twice(async () => {
    await stack.host.restart();
    await promptly(() => bodyOf(account.get('/positions')));
  });
});

it('reports an outage and its end to a channel', async () => {
  const { add, account } = await listening(stack);
  const webhook = await recorder();
  await add({ kind: 'webhook', url: webhook.url, topics: ['terminal'] });
  const isLast = (type: string) => promptly(() => expect(webhook.events().at(-1)?.type).toBe(type));
  await twice(async () => {
    await account.inject('link_down');
    await isLast('terminal_down');
    await stack.time.sleep(5500);
    await account.clearFaults();
    await isLast('terminal_back');
  });
});

it('ends an approval that nobody answers', async () => {
  const { owner, account } = await listening(stack);
  const agent = account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key);
  await twice(async () => {
    const waiting = await bodyOf(agent.placeOrder(BUY));
    await promptly(async () => expect((await lookUp(account, waiting)).state).toBe('not_sent'));
  });
});

it('settles an order whose answer was unclear', async () => {
  const account = await stack.paperAccount();
  await twice(async () => {
    await account.inject('timeout_executed');
    const unclear = await bodyOf(account.placeOrder(BUY));
    await promptly(async () => expect((await lookUp(account, unclear)).state).toBe('executed'));
  });
});

it('takes up work that a process stored, and ended before it could announce', async () => {
  await twice(async () => {
    const account = await stack.paperAccount();
    await bodyOf(account.placeOrder(BUY));
    const other = await stack.addGateway('api');
    await stack.time.sleep(2000);
    await stack.sql('UPDATE accounts SET kill_epoch = 1, kill_since = created_at WHERE id = ?', [account.id]);
    await other.stop();
    await promptly(async () => expect(await account.positions()).toEqual([]));
  });
});
