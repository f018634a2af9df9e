/** An item that needs attention is neither hidden by another nor cleared by the success of something else. */
import { describe, expect, it } from 'vitest';
import { BUY, CLOSE, EURUSD, hookedAccount, untilPositions } from '../hooks/alerts.js';
import { PATIENT } from '../promises/trading.js';
import { bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const MINUTE_MS = 60_000;
const CABLE = { symbol: 'FX:GBPUSD' };
const stack = await useSimulatedStack({ env: PATIENT });

/** It begins with a minute, so that its alerts fall within one. */
async function scene(options?) {
  const workspace = await stack.newWorkspace();
  await stack.time.skipTo(Math.ceil(Clock.nowMs() / MINUTE_MS) * MINUTE_MS);
  const hooked = await hookedAccount(workspace, options);
  const items = async () => (await bodyOf(workspace.api.get(`/v1/workspaces/${workspace.id}/attention`))).items;
  return {
    ...hooked,
    /** A fact of each item, sorted. */
    shown: async (fact: string) => (await items()).map(({ facts }) => facts[fact]).sort(),
    untilShown: (shape: object[]) =>
      eventually(async () => expect(await items()).toMatchObject(shape), { timeoutMs: 60_000 }),
  };
}

describe('alerts that fail within one minute', () => {
  it('have an item for each symbol, and one for the repeats of each', async () => {
    const { account, run, shown } = await scene();
    for (const symbol of ['GOLD', 'CABLE', 'GOLD']) await run({ ...BUY, symbol });
    expect(await shown('symbol')).toEqual(['CABLE', 'GOLD']);
    expect(await stack.sql('SELECT 1 FROM notices WHERE account_id = ?', [account.id])).toHaveLength(2);
    await bodyOf(account.put('/symbol-maps/GOLD', { to: 'XAUUSD' }));
    expect(await shown('symbol')).toEqual(['CABLE']);
  });

  it('have one for an exit that fails after an entry', async () => {
    const { run, shown } = await scene();
    await run(BUY);
    await run({ ...BUY, symbol: 'FIBER' });
    await run({ ...CLOSE, symbol: 'FIBER' });
    expect(await shown('action')).toEqual(['close', 'open']);
  });

  it('stay if the last of them fails again', async () => {
    const { account, run, shown } = await scene();
    for (const isRejected of [true, false, true]) {
      if (isRejected) await account.inject('reject');
      await run(BUY);
    }
    expect(await shown('reason')).toEqual(['rejected']);
  });
});

describe('a close that failed', () => {
  const FIBER = { ...CLOSE, symbol: 'FIBER' };

  it.each([
    ['under another tag', { tag: 'b' }],
    ['of a part', { tag: 'a', portion: { percent: 50 } }],
  ])('is not made up for by one %s', async (_, other) => {
    const { account, run, shown } = await scene();
    for (const tag of ['a', 'b']) await run({ ...BUY, tag });
    await run({ ...FIBER, tag: 'a' });
    await bodyOf(account.put('/symbol-maps/FIBER', { to: 'EURUSD' }));
    expect(await run({ ...FIBER, ...other })).toMatchObject({ state: 'done' });
    expect(await shown('tag')).toEqual(['a']);
    await run({ ...CLOSE, tag: 'a' });
    expect(await shown('tag')).toEqual([]);
  });

  it('after it was held up is told even with notify off, since it was said to need no resend', async () => {
    const { account, run, send, outcome, untilShown } = await scene({ hook: { notify: false } });
    await run(BUY);
    await account.inject('link_down');
    const alert = await send(FIBER);
    const heldUp = () =>
      stack.sql("SELECT 1 FROM notices WHERE account_id = ? AND kind = 'exit_held_up'", [account.id]);
    await eventually(async () => expect(await heldUp()).toHaveLength(1));
    await account.clearFaults();
    expect(await outcome(alert)).toMatchObject({ state: 'refused', reason: 'unknown_symbol' });
    await untilShown([{ kind: 'delivery_failed', severity: 'urgent' }]);
  });
});

it('keeps a stop that was not moved when only the take profit is', async () => {
  const { run, shown } = await scene();
  const modify = (levels: object) => run({ action: 'modify', ...EURUSD, ...levels });
  await run(BUY);
  expect(await modify({ sl: { pips: 1_000_000 } })).toMatchObject({ state: 'refused' });
  await modify({ tp: { pips: 100 } });
  expect(await shown('action')).toEqual(['modify']);
  await modify({ sl: { pips: 50 } });
  expect(await shown('action')).toEqual([]);
});

it('shows each symbol whose exit a pause passed over', async () => {
  const { account, hook, run, shown } = await scene();
  await account.setPrice('GBPUSD', 1.25, 1.2501);
  for (const symbol of [EURUSD, CABLE]) await run({ ...BUY, ...symbol });
  await bodyOf(hook.post('/pause'));
  for (const symbol of [EURUSD, CABLE]) await hook.fire({ ...CLOSE, ...symbol });
  await eventually(async () => expect(await shown('symbol')).toEqual(['EURUSD', 'GBPUSD']));
});

it('keeps an unreadable alert, which may have been an exit, while what was open then is open', async () => {
  const { hook, run, shown, untilShown } = await scene();
  await run({ ...BUY, tag: 'old' });
  await hook.fire('{"action":"close","symbol":');
  await untilShown([{ kind: 'alert_refused' }]);
  await stack.time.sleep(1000);
  await run({ ...BUY, tag: 'new' });
  expect(await shown('reason')).toEqual(['invalid']);
  await run({ ...CLOSE, tag: 'old' });
  expect(await shown('reason')).toEqual([]);
});

it('clears a take profit that was refused once it is set by hand', async () => {
  const { account, run, shown, untilShown } = await scene();
  await account.inject('no_stops_on_entry');
  await account.inject('slow', { count: 2, ms: 1 });
  await account.inject('reject', { count: 3 });
  await run({ ...BUY, tp: { pips: 100 } });
  expect(await shown('reason')).toEqual(['take_profit_refused']);
  const [{ ticket }] = await account.positions();
  await account.manual({ action: 'levels', position: ticket, sl: 0, tp: 1.2 });
  await untilShown([]);
});

describe('a managed stop that is refused', () => {
  const FAILING = { facts: { reason: 'managed_stop_failing' } };

  async function failing() {
    const made = await scene();
    await made.run({ ...BUY, trailing: { distance: 50 } });
    await untilPositions(made.account, [{ sl: 1.095 }]);
    await made.account.inject('reject', { count: 1000 });
    await made.account.setPrice('EURUSD', 1.102, 1.1021);
    await made.untilShown([FAILING]);
    return made;
  }

  it('clears when it gets through', async () => {
    const { account, untilShown } = await failing();
    await account.clearFaults();
    await untilShown([]);
    expect(await account.positions()).toMatchObject([{ sl: 1.097 }]);
  });

  it('clears when it is released', async () => {
    const { account, owned, shown } = await failing();
    const [{ position }] = (await owned()).managed_stops;
    await bodyOf(account.post('/owned/release-stops', { position }));
    expect(await shown('reason')).toEqual([]);
  });

  it("stays when another position's stop moves, and clears when its own position is closed", async () => {
    const { account, run, shown, untilShown } = await failing();
    // At the old price its move is no longer due, so it has not got through.
    await account.setPrice('EURUSD', 1.1, 1.1001);
    await stack.time.sleep(1000);
    await account.clearFaults();
    await run({ ...BUY, tag: 'other', trailing: { distance: 60 } });
    await untilPositions(account, [{ sl: 1.095 }, { sl: 1.094 }]);
    expect(await shown('reason')).toEqual(['managed_stop_failing']);
    await run(CLOSE);
    await untilShown([]);
  });
});
