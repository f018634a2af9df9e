/** Alerts while the terminal, the broker or Fillgate itself misbehaves. */
import { describe, expect, it } from 'vitest';
import { PATIENT, dealsOf, noticesOf, open, untilFlat, untilSends } from '../promises/trading.js';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { BUY, CLOSE, EURUSD, KINDS, SELL, hookedAccount, secondsAgo } from '../hooks/alerts.js';
import { createHook } from '../hooks/hook-client.mjs';

const stack = await useSimulatedStack({ env: { ...PATIENT, SETTLING_TIME_MS: 1500, SEND_TIMEOUT_MS: 300_000 } });
const hooked = (options?) => hookedAccount(stack, options);
const DONE = { state: 'done' };
const refused = (reason) => ({ state: 'refused', reason });

describe.concurrent('trouble', () => {
  it('drops an entry that waited past its age limit, and still does an exit', async () => {
    const { account, run, send, outcome, held } = await hooked();
    await run({ ...BUY, tag: 'old' });
    await account.inject('link_down');
    const [entry, exit] = [await send({ ...BUY, max_age: 1 }), await send({ ...CLOSE, tag: 'old' })];
    expect(await outcome(entry)).toMatchObject(refused('stale'));
    await account.clearFaults();
    expect(await outcome(exit)).toMatchObject(DONE);
    expect([await held(), await account.sends()]).toEqual([[], 2]);
  });

  it("voids its lane's waiting entries", async () => {
    const { account, send, outcome } = await hooked();
    await account.inject('link_down');
    const [voided, other] = [await send(BUY), await send({ ...BUY, tag: 'b' })];
    await outcome(await send(CLOSE));
    await account.clearFaults();
    expect([await outcome(voided), await outcome(other)]).toMatchObject([refused('voided'), DONE]);
  });

  it('opens nothing of a waiting entry that a partial close has passed, and says why', async () => {
    const { account, send, outcome } = await hooked();
    await account.inject('link_down');
    const entry = await send(BUY);
    await outcome(await send({ ...CLOSE, portion: { percent: 50 } }));
    await account.clearFaults();
    expect(await outcome(entry)).toMatchObject({
      ...refused('voided'),
      message: expect.stringContaining('partial close'),
    });
    expect(await account.sends()).toBe(0);
  });

  it('ends flat after a closed market, tells the owner, and holds back only its own lane', async () => {
    const { account, run, send, outcome, until, held } = await hooked();
    await run(BUY);
    await account.inject('market_closed');
    const exit = await send(CLOSE);
    const message = expect.stringMatching(/is closed\. Fillgate tries again by itself\.$/);
    await until(exit, { state: 'running', reason: 'market_closed', message });
    const behind = await send({ ...BUY, lots: 0.2 });
    expect(await run({ ...BUY, tag: 'b' })).toMatchObject({ state: 'failed', reason: 'market_closed' });
    await eventually(async () => expect(await noticesOf(stack, account)).toContain('exit_held_up'));
    await account.clearFaults();
    expect([await outcome(exit), await outcome(behind)]).toMatchObject([DONE, DONE]);
    expect(await held()).toEqual(['buy 0.2']);
  });

  it.each(KINDS)('ends flat when the exit comes while its entry is unknown, on a %s account', async (margin_mode) => {
    const { account, send, outcome, until } = await hooked({ margin_mode });
    await account.inject('late_fill', { ms: 1000 });
    const entry = await send(BUY);
    await eventually(async () => expect(await account.sends()).toBe(1));
    const exit = await send(CLOSE);
    await until(exit, DONE);
    await outcome(entry);
    await untilFlat(account);
    expect((await dealsOf(account)).length).toBe(2);
  });

  it('closes an entry that was presumed lost and fills after its exits', async () => {
    // On a busy machine the fill can come before the entry is given up. It then has to come later.
    for (const ms of [6000, 20_000, 60_000]) {
      const { account, run, send, until } = await hooked();
      await account.inject('late_fill', { ms });
      if ((await run(BUY)).reason !== 'not_executed') continue;
      const exit = await send(CLOSE);
      await send({ action: 'close_all' });
      const entries = async () => (await dealsOf(account)).map(({ entry }) => entry);
      await eventually(async () => expect(await entries()).toEqual(['in', 'out']), { timeoutMs: ms + 30_000 });
      await until(exit, { finished_at: expect.any(String) });
      return expect(await account.sends()).toBe(2);
    }
    expect.fail('The entry was never presumed lost.');
  });

  it("leaves a person's lots in a netted position while history trails", async () => {
    const { account, run, held } = await hooked({ margin_mode: 'netting' });
    await run({ ...BUY, lots: 0.4 });
    await open(account);
    await account.inject('lag_deals', { ms: 1500 });
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect([await held(), await account.sends()]).toEqual([['buy 0.1'], 3]);
  });

  it('sends no close on top of an opposite entry that has yet to show in a netted position', async () => {
    const { account, run, held } = await hooked({ margin_mode: 'netting' });
    await run(BUY);
    await account.inject('lag_all', { ms: 1500 });
    await run(SELL);
    expect(await run(CLOSE)).toMatchObject({ reason: 'nothing_open' });
    expect([await held(), await account.sends()]).toEqual([[], 2]);
  });

  it('lets an exit past an entry that hangs, on a hook with several symbols', async () => {
    const { account, run, send, held } = await hooked();
    await run(BUY);
    await account.inject('hang_not_executed');
    await send({ ...BUY, symbol: 'FX:GBPUSD' });
    await untilSends(account, 2);
    expect(await run(CLOSE)).toMatchObject(DONE);
    expect(await held()).toEqual([]);
  });

  it('opens nothing for a hook that was deleted while the entry waited', async () => {
    const { account, hook, send, outcome } = await hooked();
    await account.inject('link_down');
    const entry = await send(BUY);
    await bodyOf(hook.delete());
    expect([await outcome(entry), await account.sends()]).toMatchObject([refused('target_disabled'), 0]);
  });

  it('keeps the line moving past a delivery that throws on every turn, and takes it up once mended', async () => {
    const { account, run, send, outcome, until, held } = await hooked();
    await run(BUY);
    await account.inject('link_down');
    const broken = await send({ action: 'modify', ...EURUSD, sl: { pips: 10 } });
    const setSymbol = (symbol) =>
      stack.sql("UPDATE deliveries SET job = JSON_SET(job, '$.instruction.symbol', ?) WHERE instruction_id = ?", [
        symbol,
        broken,
      ]);
    await setSymbol(7);
    await until(broken, { state: 'running', reason: 'internal_error' });
    await account.clearFaults();
    expect(await run({ ...SELL, tag: 'b' })).toMatchObject(DONE);

    await setSymbol(EURUSD.symbol);
    expect([await outcome(broken), await held()]).toMatchObject([DONE, ['buy 0.1', 'sell 0.1']]);
  });

  it('opens no other side when the close of a netted position is unknown or slow to show', async () => {
    const { account, run, held } = await hooked({ margin_mode: 'netting' });
    for (const [fault, side] of [
      ['timeout_executed', 'sell'],
      ['lag_all', 'buy'],
      ['timeout_not_executed', 'sell'],
    ]) {
      if ((await held()).length === 0) await run(BUY);
      await account.inject(fault, { ms: 1500 });
      expect(await run({ ...BUY, action: 'reverse', side })).toMatchObject(DONE);
      expect(await held()).toEqual([`${side} 0.1`]);
    }
  });

  it("keeps one account's trouble from the others, and puts the kill switch ahead of it", async () => {
    const [stuck, well] = [await stack.paperAccount(), await stack.paperAccount()];
    const hook = await createHook(stack, { targets: [stuck, well], maxAgeS: 300 });
    await stuck.inject('frozen');
    const { alert } = await bodyOf(hook.fire(BUY));
    await eventually(async () => expect(await well.positions()).toHaveLength(1));
    await bodyOf(hook.fire({ action: 'kill_switch', sent_at: secondsAgo(9999) }));
    await untilFlat(well);
    await eventually(async () => expect((await bodyOf(stuck.get('/kill-switch'))).engaged).toBe(true));
    await stuck.clearFaults();
    const { deliveries } = await hook.outcome(alert);
    expect(deliveries).toMatchObject([refused('kill_switch_engaged'), DONE]);
    expect(await stuck.sends()).toBe(0);
  });
});
