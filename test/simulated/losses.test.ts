/** Loss limits and the weekend, on the days in question. */
import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { lossLimitedOn } from '../guard/limited.js';
import { accountClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { seedPerson } from '../support/people.mjs';

/** A year whose clocks go back on 29 October. */
const stack = await useSimulatedStack({ at: '2051-10-25T10:00:00Z' });
const owner = await seedPerson(stack);
await stack.sql("UPDATE sessions SET expires_at = '2052-01-01'");
/** By hand and without a stop, as the limits would let no order of Fillgate's be. */
const LOT = { action: 'open', ...BUY, volume: 1 };

const limited = (limits: object) => lossLimitedOn(stack, limits);

async function travelTo(time: string) {
  await Promise.all([stack.gateway.stop(), stack.host.stop()]);
  await stack.time.skipTo(time);
  await Promise.all([stack.host.start(), stack.gateway.start()]);
  await stack.ready();
}

it('breaches on a stop that a gap has jumped over', async () => {
  const account = await limited({ daily_loss: { amount: 300 } });
  await bodyOf(account.placeOrder({ ...BUY, volume: 1, sl: 1.099 }));
  await account.gap(1.09);
  await account.flattened();
});

it('watches open positions while history cannot be read', async () => {
  const account = await limited({ daily_loss: { amount: 300 } });
  await account.manual(LOT);
  await account.inject('history_empty', { count: 10_000 });
  await bodyOf(account.close((await account.manual({ ...LOT, volume: 0.1 })).position));
  await account.gap(1.09);
  await account.flattened();
});

it('trails the highest equity, however briefly it was shown, less the buffer', async () => {
  const account = await limited({ max_drawdown: { amount: 1000, trailing: true, buffer_percent: 10 } });
  await account.manual(LOT);
  await stack.time.sleep(2000);
  // The first rise is stored at once, and the second comes and goes in the pause after that.
  for (const bid of [1.1101, 1.1201]) {
    await account.gap(bid);
    await stack.time.sleep(150);
  }
  expect((await account.gauges()).max_drawdown.used).toBe(0);
  await account.gap(1.1111);
  await account.flattened();
  expect((await bodyOf(account.get())).balance).toBe(11_100);
});

it("keeps a person's lock from a credential, and passes over a credential's own", async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.post('/kill-switch', { lock: true }));
  await bodyOf(account.delete('/kill-switch'));
  await bodyOf(owner.post(`/v1/accounts/${account.id}/kill-switch`, { lock: true }));
  expect((await account.delete('/kill-switch')).status).toBe(403);
});

it('closes everything for the weekend', async () => {
  const account = await limited({ flatten_before_weekend: '21:00', zone: 'Europe/Prague' });
  await bodyOf(account.placeOrder(BUY));
  await travelTo('2051-10-27T19:00:00Z');
  await eventually(async () => expect(await account.positions()).toEqual([]));
  expect((await account.placeOrder(BUY)).body.rule).toBe('flatten_before_weekend');
});

it("does not take yesterday's deposit for today's when history lags", async () => {
  await travelTo('2051-10-28T10:00:00Z');
  const { id } = await stack.paperAccount();
  await travelTo('2051-10-28T12:00:00Z');
  const account = accountClient(stack.url, stack.key, id);
  await eventually(() => bodyOf(account.get('/positions')));
  await bodyOf(account.put('/limits', { daily_loss: { percent: 4 }, reset_time: '11:00' }));
  const { position } = await account.manual(LOT);
  await account.inject('lag_deals', { ms: 1500 });
  await bodyOf(account.close(position));
  await eventually(async () => {
    const [{ loss_book }] = await stack.sql('SELECT loss_book FROM accounts WHERE id = ?', [id]);
    expect(JSON.parse(loss_book)).toMatchObject({ balance: 9990, day: { transfers: 0 } });
  });
});

it('resets at local midnight on the day of 25 hours, and lifts only the switch that is set to', async () => {
  await travelTo('2051-10-28T22:30:00Z');
  const [lifting, staying] = await Promise.all(
    [true, false].map((lift_at_reset) => limited({ daily_loss: { percent: 4, lift_at_reset }, zone: 'Europe/Prague' })),
  );
  for (const account of [lifting, staying]) {
    await account.manual(LOT);
    await account.gap(1.09);
    await account.flattened();
  }
  expect((await bodyOf(lifting.get('/risk'))).day_ends_at).toBe('2051-10-29T23:00:00.000Z');

  await travelTo('2051-10-29T22:30:00Z');
  await eventually(async () => expect((await lifting.gauges()).daily_loss).toMatchObject({ used: 1010, left: 0 }));
  expect(await lifting.killSwitch()).toMatchObject({ engaged: true });

  await travelTo('2051-10-29T23:00:01Z');
  await eventually(async () => expect(await lifting.killSwitch()).toMatchObject({ engaged: false }));
  expect((await lifting.gauges()).daily_loss).toEqual({
    limit: 359.6,
    used: 0,
    left: 359.6,
    floor: 8630.4,
    breach_floor: 8630.4,
  });
  expect(await staying.killSwitch()).toMatchObject({ engaged: true, lock: 'guard' });
});
