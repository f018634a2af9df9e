/** An `open` of one side and a `close` of the other that are fired together end alike on both kinds of account. */
import { describe, expect, it } from 'vitest';
import { PATIENT } from '../promises/trading.js';
import { bodyOf, useStack } from '../support/index.js';
import { BUY, CLOSE, KINDS, SELL, hookedAccount, secondsAgo } from './alerts.js';

const stack = await useStack({ env: PATIENT });
const CLOSE_BUY = { ...CLOSE, side: 'buy' };

/** A lane that is long 0.1, and the time at which the alerts that turn it fire. */
async function long(margin_mode, options = {}) {
  const hooked = await hookedAccount(stack, { margin_mode, ...options });
  await hooked.run({ ...BUY, sent_at: secondsAgo(60) });
  return { ...hooked, sent_at: secondsAgo(30) };
}

describe.concurrent.each(KINDS)('on a %s account', (kind) => {
  it('is short, with its levels, when the open arrives first', async () => {
    const { account, run, sent_at } = await long(kind);
    await run({ ...SELL, sl: { pips: 20 }, sent_at });
    expect(await run({ ...CLOSE_BUY, sent_at })).toMatchObject({ state: 'done' });
    expect(await run({ ...CLOSE_BUY, sent_at })).toMatchObject({ reason: 'nothing_open' });
    expect(await account.positions()).toMatchObject([{ type: 'sell', volume: 0.1, sl: 1.102 }]);
    await run({ ...CLOSE, side: 'sell' });
    expect(await account.positions()).toEqual([]);
  });

  it('is short when both come at once without a time, and the broker is slow', async () => {
    const { account, send, outcome, held } = await long(kind, { settings: { multiplier: 2 } });
    await account.inject('slow', { ms: 1500 });
    for (const alert of [await send(SELL), await send(CLOSE_BUY)]) await outcome(alert);
    expect(await held()).toEqual(['sell 0.2']);
  });

  it.each([0.04, 0.3])("holds all of an open's %d lots", async (lots) => {
    const { run, held, sent_at } = await long(kind);
    await run({ ...SELL, lots, sent_at });
    await run({ ...CLOSE_BUY, sent_at });
    expect(await held()).toEqual([`sell ${lots}`]);
  });

  it('holds both of two opens', async () => {
    const { account, run, sent_at } = await long(kind);
    await run({ ...BUY, sent_at: secondsAgo(50) });
    for (const message of [SELL, SELL, CLOSE_BUY]) await run({ ...message, sent_at });
    const lots = (await account.positions()).map(({ type, volume }) => (type === 'sell' ? volume : -volume));
    expect(lots.reduce((total, each) => total + each)).toBe(0.2);
  });

  it('opens nothing more for a close that comes after a reverse', async () => {
    const { run, held, sent_at } = await long(kind);
    await run({ ...SELL, sent_at });
    await run({ ...SELL, action: 'reverse', sent_at: secondsAgo(20) });
    await run({ ...CLOSE_BUY, sent_at });
    expect(await held()).toEqual(['sell 0.1']);
  });

  it('is short after a close of both sides that fired first, and flat after one that fired later', async () => {
    for (const [closedAgoS, positions] of [
      [31, ['sell 0.1']],
      [29, []],
    ]) {
      const { run, held, sent_at } = await long(kind);
      await run({ ...SELL, sent_at });
      await run({ ...CLOSE, sent_at: new Date(Date.parse(sent_at) + (30 - closedAgoS) * 1000).toISOString() });
      expect(await held()).toEqual(positions);
    }
  });
});

describe.concurrent('on a netting account', () => {
  it('opens nothing for a close that fired well after the open', async () => {
    const { run, held, sent_at } = await long('netting');
    await run({ ...SELL, lots: 0.04, sent_at });
    await run({ ...CLOSE_BUY, sent_at: secondsAgo(10) });
    expect(await held()).toEqual([]);
  });

  it.each([
    ['limit_exceeded', ({ account }) => account.put('/limits', { max_lots_per_order: 0.05 })],
    ['kill_switch_engaged', ({ account }) => account.post('/kill-switch')],
    ['target_disabled', ({ account, hook }) => hook.patch(`/targets/${account.id}`, { enabled: false })],
  ])('holds what it opens to the rules of any entry: %s', async (reason, forbid) => {
    const hooked = await long('netting');
    const { run, held, sent_at } = hooked;
    await run({ ...SELL, sent_at });
    await bodyOf(forbid(hooked));
    expect([await run({ ...CLOSE_BUY, sent_at }), await held()]).toMatchObject([{ state: 'refused', reason }, []]);
  });
});
