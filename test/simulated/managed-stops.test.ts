/** The stops and rungs that Fillgate runs between alerts. */
import { describe, expect, it } from 'vitest';
import { PATIENT, noticesOf } from '../promises/trading.js';
import { eventually, useSimulatedStack } from '../support/simulated/index.js';
import { BUY, EURUSD, KINDS, SELL, hookedAccount, traceOf, untilPositions } from '../hooks/alerts.js';

const stack = await useSimulatedStack({ env: PATIENT });
const hooked = (options?) => hookedAccount(stack, options);

describe.concurrent('managed stops', () => {
  it('goes to break-even, then trails, keeps the take-profit and never loosens', async () => {
    const { account, run } = await hooked();
    const stops = { break_even: { trigger: 10, offset: 1 }, trailing: { distance: 15, start: 30 } };
    await run({ ...SELL, sl: { pips: 50 }, tp: { pips: 200 }, ...stops });
    await account.setPrice('EURUSD', 1.0989, 1.099);
    await untilPositions(account, [{ sl: 1.0999, tp: 1.08 }]);
    await account.setPrice('EURUSD', 1.0949, 1.095);
    await untilPositions(account, [{ sl: 1.0965, tp: 1.08 }]);
    await account.setPrice('EURUSD', 1.0959, 1.096);
    await run({ action: 'modify', ...EURUSD, trailing: 'clear', tp: 'clear' });
    expect([await account.positions(), await account.sends()]).toMatchObject([[{ sl: 1.0965, tp: 0 }], 4]);
  });

  it.each(KINDS)('end when they are released, on a %s account, and the alert can still close', async (margin_mode) => {
    const { account, run, owned, held } = await hooked({ margin_mode });
    const release = (position) => account.post('/owned/release-stops', { position });
    await run({ ...BUY, lots: 1, trailing: { distance: 50 }, tp: [{ pips: 20, part: 50 }] });
    await untilPositions(account, [{ sl: 1.095 }]);
    const [{ position }] = (await owned()).managed_stops;
    await release(position).expect(200);
    expect((await release(position)).body).toMatchObject({ error: 'no_managed_stops' });
    expect((await owned()).managed_stops).toEqual([]);

    // A stop that does trail, on another symbol, shows that the new price has been judged.
    await account.setPrice('EURUSD', 1.11, 1.1101);
    await account.setPrice('GBPUSD', 1.25, 1.2501);
    await run({ ...BUY, symbol: 'GBPUSD', trailing: { distance: 50 } });
    await untilPositions(account, [{ sl: 1.095, volume: 1 }, { sl: 1.245 }]);
    await run({ action: 'close', ...EURUSD });
    expect(await held()).toEqual(['buy 0.1']);
  });

  it('can be released for one position of a deleted hook, and go on for the other', async () => {
    const { account, hook, run, owned } = await hooked();
    await run({ ...BUY, trailing: { distance: 50 } });
    await run({ ...BUY, trailing: { distance: 60 } });
    await untilPositions(account, [{ sl: 1.095 }, { sl: 1.094 }]);
    const [{ position }] = (await owned()).managed_stops;
    await hook.delete().expect(200);
    await account.post('/owned/release-stops', { position }).expect(200);
    await account.setPrice('EURUSD', 1.11, 1.1101);
    await untilPositions(account, [{ sl: 1.095 }, { sl: 1.104 }]);
  });

  it('moves a trailing stop by a tenth of its distance, and tells the owner of moves that are refused', async () => {
    const { account, run } = await hooked();
    await run({ ...BUY, trailing: { distance: 50 } });
    await untilPositions(account, [{ sl: 1.095 }]);
    // Only the second of these is a whole step from the stop.
    await account.setPrice('EURUSD', 1.1004, 1.1005);
    await run({ action: 'modify', ...EURUSD, tp: { price: 1.2 } });
    await account.setPrice('EURUSD', 1.1005, 1.1006);
    await untilPositions(account, [{ sl: 1.0955 }]);
    expect(await account.sends()).toBe(4);

    await account.inject('reject', { count: 2 });
    await account.setPrice('EURUSD', 1.102, 1.1021);
    await eventually(async () => expect(await noticesOf(stack, account)).toContain('stops_not_set'), {
      timeoutMs: 60_000,
    });
    await untilPositions(account, [{ sl: 1.097 }]);
    expect(await account.sends()).toBe(7);
  });

  it.each(KINDS)(
    "lets what a ladder's parts leave run on under its trailing stop, on a %s account",
    async (margin_mode) => {
      const { account, run } = await hooked({ margin_mode });
      const delivery = await run({
        ...BUY,
        lots: 1,
        tp: [{ pips: 100, part: 50 }],
        trailing: { distance: 60, start: 90 },
      });
      expect(traceOf(delivery)).toContain('closes 0.5 at 1.1101 and leaves 0.5 to run on');
      await account.setPrice('EURUSD', 1.1101, 1.1102);
      await untilPositions(account, [{ volume: 0.5, sl: 1.1041, tp: 0 }]);
      await account.setPrice('EURUSD', 1.13, 1.1301);
      await untilPositions(account, [{ volume: 0.5, sl: 1.124 }]);
    },
  );

  it.each(KINDS)(
    "closes a ladder's rungs once each, with the last at the broker, on a %s account",
    async (margin_mode) => {
      const { account, run } = await hooked({ margin_mode });
      const tp = [10, 20, 30, 40].map((pips) => ({ pips, part: 25 }));
      expect(traceOf(await run({ ...BUY, lots: 1, tp }))).toContain('the ladder closes 0.25 at 1.1011,');
      await account.setPrice('EURUSD', 1.1011, 1.1012);
      await untilPositions(account, [{ volume: 0.75, tp: 1.1041 }]);
      await account.setPrice('EURUSD', 1.1035, 1.1036);
      await untilPositions(account, [{ volume: 0.25 }]);
      await account.setPrice('EURUSD', 1.1041, 1.1042);
      expect([await account.positions(), await account.sends()]).toEqual([[], 3]);
    },
  );
});
