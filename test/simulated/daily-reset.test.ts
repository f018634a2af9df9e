/** What begins anew with each day, in a gateway that runs through the night with the default settings. */
import { expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf, ruleOf } from '../guard/limited.js';
import { BUY, untilFlat } from '../promises/trading.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-02T00:10:00Z' });
const killSwitchOf = (account) => bodyOf(account.get('/kill-switch'));

it('lifts the kill switch of a daily loss at the reset, if it is set to, and counts the loss anew', async () => {
  const [lifting, staying] = await Promise.all(
    [true, false].map((lift_at_reset) => limitedOn(stack, { daily_loss: { amount: 300, lift_at_reset } })),
  );
  for (const account of [lifting, staying]) {
    await bodyOf(account.placeOrder({ ...BUY, volume: 1, sl: 1.099 }));
    await moveTo(account, 1.09);
    await stack.time.sleep(5000);
    await untilFlat(account);
  }
  const entry = { ...BUY, sl: 1.089 };

  await stack.time.skipTo('2051-01-02T23:59:00Z');
  await stack.time.sleep(59_000);
  expect((await riskOf(lifting)).gauges.daily_loss).toMatchObject({ used: 1010, left: 0 });
  expect((await lifting.placeOrder(entry)).body.error).toBe('kill_switch_engaged');

  await stack.time.sleep(6000);
  expect(await killSwitchOf(lifting)).toMatchObject({ engaged: false });
  expect((await riskOf(lifting)).gauges.daily_loss).toMatchObject({ used: 0, left: 300 });
  expect(await ruleOf(lifting.placeOrder(entry))).toBe('completed');
  expect(await killSwitchOf(staying)).toMatchObject({ engaged: true, lock: 'guard' });
});

it("counts an account's entries from its reset time, and a key's from midnight UTC", async () => {
  await stack.time.skipTo('2051-01-04T09:00:00Z');
  const account = await limitedOn(stack, { max_entries_per_day: 1, reset_time: '17:00', zone: 'America/New_York' });
  const { key } = await keyOf(await seedPerson(stack), { budget: { max_entries_per_day: 1 } });
  const agent = (await stack.paperAccount()).as(key);
  const enterAt = async (time: string) => {
    await stack.time.skipTo(Date.parse(time) - 5000);
    await stack.time.sleep(5000);
    return [await ruleOf(account.placeOrder(BUY)), await ruleOf(agent.placeOrder(BUY))];
  };

  expect(await enterAt('2051-01-04T10:00:00Z')).toEqual(['completed', 'completed']);
  expect(await enterAt('2051-01-04T21:59:59Z')).toEqual(['max_entries_per_day', 'budget.max_entries_per_day']);
  expect(await enterAt('2051-01-04T22:00:00Z')).toEqual(['completed', 'budget.max_entries_per_day']);
  expect(await enterAt('2051-01-04T23:59:59Z')).toEqual(['max_entries_per_day', 'budget.max_entries_per_day']);
  expect(await enterAt('2051-01-05T00:00:00Z')).toEqual(['max_entries_per_day', 'completed']);
});
