/** Loss limits and the weekend, on clocks that are set to the days in question. */
import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { accountClient, bodyOf, eventually, shiftedClock, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';

const clockAt = (time: string) => shiftedClock(Date.parse(time) - Date.now());
/** A year whose clocks go back on 29 October, and that has yet to come, so that time only moves on. */
const start = clockAt('2051-10-25T10:00:00Z');
const stack = await useStack({ env: start, hostEnv: start });
const owner = await seedPerson(stack);
await stack.sql("UPDATE sessions SET expires_at = '2052-01-01'");
/** By hand and without a stop, as the limits would let no order of Fillgate's be. */
const LOT = { action: 'open', ...BUY, volume: 1 };

async function travelTo(time: string) {
  const clock = clockAt(time);
  await Promise.all([stack.gateway.stop(), stack.host.stop()]);
  await Promise.all([stack.host.start(clock), stack.gateway.start(clock)]);
  await stack.ready();
}

async function limited(limits: object) {
  const account = await stack.paperAccount();
  await bodyOf(account.put('/limits', limits));
  const gap = (bid: number) => account.setPrice('EURUSD', bid, Number((bid + 0.0001).toFixed(4)));
  const killSwitch = () => bodyOf(account.get('/kill-switch'));
  const flattened = () =>
    eventually(async () =>
      expect([await killSwitch(), await account.positions()]).toMatchObject([{ engaged: true }, []]),
    );
  const gauges = async () => (await bodyOf(account.get('/risk'))).gauges;
  const notices = async () =>
    (await bodyOf(stack.api.get('/v1/notices'))).items
      .filter((notice) => notice.account === account.id)
      .map(({ kind }) => kind);
  return { ...account, gap, killSwitch, flattened, gauges, notices };
}

it('flattens the account after a gap, and only a person lifts the switch, even after a restart', async () => {
  const account = await limited({ daily_loss: { percent: 4 } });
  await account.manual(LOT);
  await account.gap(1.0967);
  await eventually(async () => expect(await account.notices()).toEqual(['limit_near']));
  expect(await account.gauges()).toEqual({ daily_loss: { limit: 400, used: 340, left: 60, floor: 9600 } });

  await account.gap(1.09);
  await account.flattened();
  await stack.gateway.kill();
  await stack.gateway.start();
  await stack.ready();
  expect((await account.delete('/kill-switch')).body.error).toBe('person_required');
  // Engaging it again must not turn it into a switch of the agent's own.
  await bodyOf(account.post('/kill-switch'));
  expect((await account.delete('/kill-switch')).status).toBe(403);
  await eventually(async () => expect(await account.notices()).toEqual(expect.arrayContaining(['limit_breached'])));

  await eventually(async () =>
    expect((await stack.sql('SELECT loss_book FROM accounts WHERE id = ?', [account.id]))[0].loss_book).toContain(
      '["daily_loss"]',
    ),
  );
  await bodyOf(owner.delete(`/v1/accounts/${account.id}/kill-switch`));
  await bodyOf(account.put('/limits', { daily_loss: { percent: 4 } }));
  expect((await account.placeOrder({ ...BUY, sl: 1.089 })).body).toMatchObject({ rule: 'daily_loss', value: 1021 });
});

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

it('trails the highest equity, less the buffer', async () => {
  const account = await limited({ max_drawdown: { amount: 1000, trailing: true, buffer_percent: 10 } });
  await account.manual(LOT);
  await account.gap(1.1201);
  await eventually(async () => expect((await account.gauges()).max_drawdown.used).toBe(0));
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
  expect((await lifting.gauges()).daily_loss).toEqual({ limit: 359.6, used: 0, left: 359.6, floor: 8630.4 });
  expect(await staying.killSwitch()).toMatchObject({ engaged: true, lock: 'guard' });
});
