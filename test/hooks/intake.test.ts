import { expect, it } from 'vitest';
import { useStack } from '../support/index.js';
import { createHook } from './hook-client.mjs';

const stack = await useStack();
const account = await stack.paperAccount();

it('stores an alert', async () => {
  const hook = await createHook(stack, { targets: [account] });
  const buy = { action: 'open', symbol: 'FX:EURUSD', side: 'buy', lots: 0.1 };
  const { body } = await hook.fire(buy);
  expect(await hook.alert(body.alert)).toMatchObject({ state: 'accepted', deliveries: [{ account: account.id }] });
  expect((await hook.fire(buy)).body).toMatchObject({ reason: 'duplicate' });
  expect((await hook.fire({ ...buy, event_id: 'a' })).body).toMatchObject({ state: 'accepted' });
});
