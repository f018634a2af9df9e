/** How each account stands, as the overview and the equity curve tell it. */
import { describe, expect, it } from 'vitest';
import { limitedOn, moveTo, riskOf } from '../guard/limited.js';
import { BUY, untilFlat } from '../promises/trading.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2051-01-02T10:00:00Z' });
const owner = await seedPerson(stack);
const overview = async (query = '') => (await bodyOf(stack.api.get(`/v1/overview${query}`))).items;
const standingOf = async ({ id }) => (await overview()).find((standing) => standing.id === id);
const untilGuard = (account, state: string) =>
  eventually(async () => expect((await standingOf(account)).guard.state).toBe(state));
const reasons = (bars) => bars.map(({ reason }) => reason);
const LOT = { ...BUY, volume: 1 };

it('is empty for a workspace without accounts', async () => {
  expect(await bodyOf(stack.api.get('/v1/overview'))).toEqual({ items: [], next: null });
});

it('gives the day, the room to each limit and the open risk, which has no bound without a stop', async () => {
  const account = await limitedOn(stack, { daily_loss: { amount: 500 }, max_drawdown: { percent: 10 } });
  await bodyOf(account.placeOrder({ ...LOT, sl: 1.098 }));
  await bodyOf(account.post('/paper/transfers', { amount: 2000 }));
  await moveTo(account, 1.099);
  await untilGuard(account, 'guarded');
  expect(await standingOf(account)).toMatchObject({
    funds: { balance: 12_000, equity: 11_890, currency: 'USD' },
    entries_barred_by: [],
    live: {
      day: { closed: 0, result: -110, began_at: '2051-01-02T00:00:00.000Z' },
      gauges: { daily_loss: { left: 390, floor: 11_500 }, max_drawdown: { left: 890, floor: 11_000 } },
      open_risk: 100,
      positions: 1,
    },
  });

  await account.manual({ action: 'open', ...BUY });
  const { live, entries_barred_by } = await standingOf(account);
  expect([live.open_risk, reasons(entries_barred_by)]).toEqual([null, ['unbounded_risk']]);
});

it('calls an account guarded only while a loss limit is watched and can close', async () => {
  const account = await limitedOn(stack, { zone: 'Europe/Prague', require_stop: false });
  await untilGuard(account, 'no_limits');
  await bodyOf(account.patch('/limits', { max_total_lots: 1 }));
  await untilGuard(account, 'entries_only');
  await bodyOf(account.patch('/limits', { daily_loss: { percent: 4 } }));
  await untilGuard(account, 'guarded');

  await stack.sql('DELETE FROM watcher_leases WHERE account_id = ?', [account.id]);
  expect((await standingOf(account)).guard.state).toBe('not_watched');
  await untilGuard(account, 'guarded');

  for (const [fault, state] of [
    ['algo_trading_off', 'cannot_close'],
    ['link_down', 'not_connected'],
  ]) {
    await account.inject(fault, { ms: 60_000 });
    await untilGuard(account, state);
    await account.clearFaults();
    await untilGuard(account, 'guarded');
  }
});

it('waits once and briefly for a stuck terminal, and then not at all', async () => {
  const [stuck, well] = await Promise.all([1, 2].map(() => limitedOn(stack, { daily_loss: { amount: 500 } })));
  await untilGuard(stuck, 'guarded');
  await stuck.inject('frozen', { ms: 25_000 });
  const timed = async () => {
    const fromMs = Clock.nowMs();
    await overview();
    return Clock.nowMs() - fromMs;
  };
  expect(await timed()).toBeLessThan(2000);
  await stack.time.sleep(11_000);
  expect(await timed()).toBeLessThan(200);
  expect(await standingOf(stuck)).toMatchObject({
    guard: { state: expect.stringMatching(/^not_(answering|connected)$/) },
    live: null,
    funds: { equity: 10_000 },
  });
  expect(await standingOf(well)).toMatchObject({ guard: { state: 'guarded' }, live: { open_risk: 0 } });
  await untilGuard(stuck, 'guarded');
});

it("says how old a stopped account's figures are, and gives it no open risk", async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.placeOrder(LOT));
  await stack.time.sleep(2000);
  await bodyOf(account.post('/stop'));
  const stoppedMs = Clock.nowMs();
  await stack.time.sleep(120_000);
  const { funds, live } = await standingOf(account);
  expect([funds.equity, live]).toEqual([9990, null]);
  expect(stoppedMs - Date.parse(funds.as_of)).toSatisfy((ms: number) => ms >= 0 && ms < 3000);
});

it('is paged, and shows a key only its own accounts', async () => {
  const ids = (await overview()).map(({ id }) => id);
  const first = await bodyOf(stack.api.get('/v1/overview?limit=2'));
  const rest = await overview(`?after=${first.next}`);
  expect([first.items.length, [...first.items, ...rest].map(({ id }) => id)]).toEqual([2, ids]);

  const one = apiClient(stack.url, (await keyOf(owner, { accounts: [ids[1]] })).key);
  expect((await bodyOf(one.get('/v1/overview'))).items).toMatchObject([{ id: ids[1] }]);
  expect((await bodyOf(one.get(`/v1/overview?after=${ids[1]}`))).items).toEqual([]);
});

it('says that entries are still barred after a lift, and until when', async () => {
  const account = await limitedOn(stack, { daily_loss: { amount: 300 } });
  await bodyOf(account.placeOrder({ ...LOT, sl: 1.099 }));
  await moveTo(account, 1.09);
  await stack.time.sleep(5000);
  await untilFlat(account);
  expect(reasons((await riskOf(account)).entries_barred_by)).toEqual(['kill_switch', 'daily_loss']);
  await bodyOf(owner.delete(`/v1/accounts/${account.id}/kill-switch`));
  expect((await riskOf(account)).entries_barred_by).toEqual([
    { reason: 'daily_loss', message: 'The daily loss limit is reached.', until: '2051-01-03T00:00:00.000Z' },
  ]);
  expect((await account.placeOrder({ ...BUY, sl: 1.089 })).body.rule).toBe('daily_loss');
});

it('changes no limit that is not as the caller expects', async () => {
  const account = await limitedOn(stack, { max_total_lots: 3 });
  const stale = await account.patch('/limits', { max_total_lots: 2, expected: { max_total_lots: 5 } });
  expect([stale.status, stale.body.error]).toEqual([409, 'limits_changed']);
  const expected = { max_total_lots: 3, daily_loss: null };
  expect(await bodyOf(account.patch('/limits', { max_total_lots: 2, expected }))).toEqual({ max_total_lots: 2 });
});

describe('on a later day', () => {
  it("leaves yesterday's open profit out of today's result, also once the position is closed", async () => {
    const account = await stack.paperAccount();
    const { result } = await bodyOf(account.placeOrder(LOT));
    await moveTo(account, 1.1031);
    await stack.time.sleep(61_000);
    await stack.time.skipTo('2051-01-03T10:00:00Z');
    await stack.time.sleep(20_000);
    await moveTo(account, 1.1021);
    const untilDay = (day: object) =>
      eventually(async () => expect((await standingOf(account)).live.day).toMatchObject(day));
    await untilDay({ closed: 0, result: -100 });
    await bodyOf(account.close(result.position));
    await untilDay({ closed: 200, result: -100 });

    await stack.sql('DELETE FROM equity_samples WHERE account_id = ?', [account.id]);
    await untilDay({ closed: 200, result: null });
  });

  it('draws a level curve for an account that has not changed in the period', async () => {
    const account = await stack.paperAccount();
    await stack.time.sleep(61_000);
    await stack.time.skipTo('2051-01-10T10:00:00Z');
    await stack.time.sleep(61_000);
    const { points } = await bodyOf(account.get('/equity?days=1'));
    expect(points.map(({ at, equity }) => [at.slice(0, 13), equity])).toEqual([
      ['2051-01-09T10', 10_000],
      ['2051-01-10T10', 10_000],
    ]);
  });

  it('deletes in one round all the old equity samples that 12,000 accounts leave in a minute', async () => {
    const beginsAt = new Date(Clock.nowMs() - 3 * 86_400_000);
    const rows = Array.from({ length: 12_000 }, (_, nth) => [`acc_old${nth}`, 60, beginsAt, 1, 1]);
    await stack.sql('INSERT INTO equity_samples (account_id, step_s, begins_at, balance, equity) VALUES ?', [rows]);
    await stack.time.sleep(60_000);
    expect(await stack.sql("SELECT 1 FROM equity_samples WHERE account_id LIKE 'acc_old%' LIMIT 1")).toEqual([]);
  });
});
