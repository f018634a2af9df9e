/** With the default settings, a person has five minutes to approve an entry. */
import { expect, it } from 'vitest';
import { BUY } from '../promises/trading.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const DEADLINE_MS = 300_000;

it('sends an entry that is approved in the last second, and never one that is approved later', async () => {
  const [account, owner] = [await stack.paperAccount(), await seedPerson(stack)];
  const agent = account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key);
  const [inTime, late] = [await bodyOf(agent.placeOrder(BUY)), await bodyOf(agent.placeOrder(BUY))];
  const approve = ({ request }) => bodyOf(owner.post(`/v1/accounts/${account.id}/requests/${request}/approve`));
  const read = ({ request }) => bodyOf(account.get(`/requests/${request}`));

  await stack.time.sleep(DEADLINE_MS - 1000);
  expect([await read(late), await account.sends()]).toMatchObject([{ state: 'pending' }, 0]);
  expect(await approve(inTime)).toMatchObject({ state: 'completed' });

  await stack.time.sleep(3000);
  const lapsed = { state: 'not_sent', result: { error: 'not_approved' } };
  expect([await read(late), await approve(late), await account.sends()]).toMatchObject([lapsed, lapsed, 1]);
});
