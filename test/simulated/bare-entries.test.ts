/** Whatever happens between an entry that goes without levels and its protect step, it gets its stop or is closed. */
import { describe, expect, it } from 'vitest';
import { PATIENT, noticesOf, untilSends } from '../promises/trading.js';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { BUY, DONE, KINDS, hookedAccount, untilPositions } from '../hooks/alerts.js';

const stack = await useSimulatedStack({ env: { ...PATIENT, SETTLING_TIME_MS: 1500, SEND_TIMEOUT_MS: 300_000 } });
const PROTECTED_BUY = { ...BUY, sl: { price: 1.098 } };
const AT_THE_BROKER_MS = 3000;

/** Resolves while the bare entry is at the broker. The first send, with levels, has been rejected. */
async function sendBare(hooked, fault = 'slow', ms = AT_THE_BROKER_MS) {
  const { account, send } = hooked;
  const sends = await account.sends();
  await account.inject('no_stops_on_entry');
  await account.inject('slow', { ms: 1 });
  await account.inject(fault, { ms });
  const alert = await send(PROTECTED_BUY);
  await untilSends(account, sends + 2);
  return alert;
}

const release = ({ account, hook }) => bodyOf(account.post('/owned/release', { hook: hook.id, symbol: 'EURUSD' }));

describe.concurrent('a bare entry', () => {
  it.each(KINDS)('gets its stop though its lane is released, and stays released, on a %s account', async (kind) => {
    const hooked = await hookedAccount(stack, { margin_mode: kind });
    const alert = await sendBare(hooked);
    await release(hooked);
    expect(await hooked.outcome(alert)).toMatchObject(DONE);
    expect(await hooked.account.positions()).toMatchObject([{ volume: 0.1, sl: 1.098 }]);
    expect((await hooked.owned()).lanes).toEqual([]);
  });

  it.each(KINDS)('of a released lane is closed if its stop is refused, on a %s account', async (kind) => {
    const hooked = await hookedAccount(stack, { margin_mode: kind });
    const alert = await sendBare(hooked);
    await hooked.account.inject('reject', { count: 3 });
    await release(hooked);
    expect(await hooked.outcome(alert)).toMatchObject({ state: 'failed', reason: 'stops_not_set' });
    expect(await hooked.held()).toEqual([]);
  });

  it.each([
    ['its hook is deleted', ({ hook }) => hook.delete()],
    ['its hook is paused', ({ hook }) => hook.post('/pause')],
    ['its target is removed', ({ hook, account }) => hook.delete(`/targets/${account.id}`)],
  ])('gets its stop though %s', async (_, interfere) => {
    const hooked = await hookedAccount(stack);
    const alert = await sendBare(hooked);
    await bodyOf(interfere(hooked));
    await hooked.outcome(alert);
    expect(await hooked.account.positions()).toMatchObject([{ sl: 1.098 }]);
  });

  it('is closed or gets its stop when the kill switch is engaged and lifted', async () => {
    const hooked = await hookedAccount(stack);
    const alert = await sendBare(hooked);
    const engaging = hooked.account.post('/kill-switch').then();
    await eventually(async () => expect((await bodyOf(hooked.account.get('/kill-switch'))).engaged).toBe(true));
    await bodyOf(hooked.account.delete('/kill-switch'));
    await Promise.all([engaging, hooked.outcome(alert)]);
    expect((await hooked.account.positions()).filter(({ sl }) => sl !== 1.098)).toEqual([]);
  });

  it('that was presumed lost gets its stop when it fills after all, even in a released lane', async () => {
    // On a busy machine the fill can come before the entry is given up. It then has to come later.
    for (const ms of [8000, 25_000]) {
      const hooked = await hookedAccount(stack);
      const alert = await sendBare(hooked, 'late_fill', ms);
      if ((await hooked.outcome(alert)).reason !== 'not_executed') continue;
      await release(hooked);
      await eventually(() => untilPositions(hooked.account, [{ sl: 1.098 }]), { timeoutMs: ms + 30_000 });
      return hooked.until(alert, DONE);
    }
    expect.fail('The entry was never presumed lost.');
  });

  it('is told of while its levels cannot be set', async () => {
    const hooked = await hookedAccount(stack);
    const alert = await sendBare(hooked, 'lag_all', 6000);
    await eventually(async () => expect(await noticesOf(stack, hooked.account)).toContain('stops_not_set'));
    await hooked.outcome(alert);
    expect(await hooked.account.positions()).toMatchObject([{ sl: 1.098 }]);
  });
});

it('does not send an alert again whose entry was presumed lost and has filled after all', async () => {
  for (const ms of [8000, 25_000]) {
    const { account, hook, send, outcome } = await hookedAccount(stack);
    await account.inject('late_fill', { ms });
    const alert = await send(BUY);
    const { reason, requests } = await outcome(alert);
    if (reason !== 'not_executed') continue;
    const isExecuted = async () =>
      expect((await bodyOf(account.get(`/requests/${requests[0]}`))).state).toBe('executed');
    await eventually(isExecuted, { timeoutMs: ms + 30_000 });
    const { body } = await hook.post(`/alerts/${alert}/resend`, { accounts: [account.id] });
    return expect(body).toMatchObject({ error: 'not_resendable', reason: 'already_done' });
  }
  expect.fail('The entry was never presumed lost.');
});
