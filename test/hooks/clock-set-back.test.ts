/** Deliveries and managed stops after a restart with the clock ten minutes back, when stored times lie in the future. */
import { describe, expect, it } from 'vitest';
import { PATIENT, noticesOf, untilFlat } from '../promises/trading.js';
import { eventually, shiftedClock, useStack } from '../support/index.js';
import { BUY, CLOSE, DONE, hookedAccount, untilPositions } from './alerts.js';

const stack = await useStack({ env: PATIENT });
const [trailed, exiting, entering, repeating] = await Promise.all(
  [0, 0, 0, 20].map((repeatWindowS) => hookedAccount(stack, { hook: { repeatWindowS } })),
);

await trailed.run({ ...BUY, sl: { pips: 50 }, trailing: { distance: 10 } });
await untilPositions(trailed.account, [{ sl: 1.099 }]);
await repeating.run(BUY);
await exiting.run(BUY);
await exiting.account.inject('market_closed');
await exiting.until(await exiting.send(CLOSE), { reason: 'market_closed' });
await entering.account.inject('zero_tick', { count: 1000 });
const entry = await entering.send(BUY);
await entering.until(entry, { reason: 'no_price' });

await stack.gateway.restart(shiftedClock(-600_000));
await stack.sql('DELETE FROM watcher_leases');
await stack.ready();

describe.concurrent('with the clock set back', () => {
  it('a stop goes on trailing, and the owner is told while it cannot', async () => {
    const { account } = trailed;
    await account.setPrice('EURUSD', 1.102, 1.1021);
    await untilPositions(account, [{ sl: 1.101 }]);

    await account.inject('zero_tick', { count: 1000 });
    await eventually(async () => expect(await noticesOf(stack, account)).toContain('stops_not_set'), {
      timeoutMs: 40_000,
    });
    await account.clearFaults();
    await account.setPrice('EURUSD', 1.104, 1.1041);
    await untilPositions(account, [{ sl: 1.103 }]);
  });

  it('an exit that was backing off is tried again', async () => {
    await exiting.account.clearFaults();
    await untilFlat(exiting.account);
  });

  it('an entry that was waiting gains no time', async () => {
    expect(await entering.outcome(entry)).toMatchObject({ state: 'refused', reason: 'stale' });
    expect(await entering.account.sends()).toBe(0);
  });

  it('a new alert is no repeat of one from before, and a new exit closes both', async () => {
    expect([await repeating.run(BUY), await repeating.run(CLOSE)]).toMatchObject([DONE, DONE]);
    expect([await repeating.held(), await repeating.account.sends()]).toEqual([[], 4]);
  });
});
