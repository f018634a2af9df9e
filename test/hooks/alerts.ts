/** What the tests of trading alerts share. */
import { expect } from 'vitest';
import { Clock, bodyOf, eventually } from '../support/index.js';
import { createHook } from './hook-client.mjs';

export const EURUSD = { symbol: 'FX:EURUSD' };
export const BUY = { action: 'open', ...EURUSD, side: 'buy', lots: 0.1 };
export const SELL = { ...BUY, side: 'sell' };
export const CLOSE = { action: 'close', ...EURUSD };
export const KINDS = ['hedging', 'netting'];
const PAST_ANY_BACK_OFF = { timeoutMs: 60_000 };

export const strategy = (from: string, from_size: number, to: string, size: number, rest = {}) => ({
  action: 'strategy',
  ...EURUSD,
  position: { from, from_size, to, size },
  ...rest,
});

export const secondsAgo = (seconds: number) => new Date(Clock.nowMs() - seconds * 1000).toISOString();

/** A paper account with a hook of its own. `settings` are the target's, and `paper` the account's. */
export async function hookedAccount(stack, { settings = {}, hook: hookSettings = {}, ...paper } = {}) {
  const account = await stack.paperAccount(paper);
  const targets = [{ account, settings }];
  const hook = await createHook(stack, { repeatWindowS: 0, maxAgeS: 300, targets, ...hookSettings });
  const send = async (message) => (await bodyOf(hook.fire(message))).alert;
  const outcome = async (alert) => (await hook.outcome(alert, PAST_ANY_BACK_OFF)).deliveries[0];
  return {
    account,
    hook,
    send,
    outcome,
    /** Resolves with the delivery, once it has finished. */
    run: async (message) => outcome(await send(message)),
    /** Resolves with the delivery, once it looks like this. */
    until: (alert, shape) =>
      eventually(async () => {
        const [delivery] = (await hook.alert(alert)).deliveries;
        expect(delivery).toMatchObject(shape);
        return delivery;
      }),
    /** Such as `['buy 0.1']`. */
    held: async () => (await account.positions()).map(({ type, volume }) => `${type} ${volume}`),
    /** On a busy machine it can answer with the last known state. */
    owned: () =>
      eventually(async () => {
        const owned = await bodyOf(account.get('/owned'));
        expect(owned.live).toBe(true);
        return owned;
      }),
  };
}

export const traceOf = (delivery) => delivery.trace.map(({ text }) => text).join('\n');

export const DONE = { state: 'done' };
export const refused = (reason, told = /./) => ({ state: 'refused', reason, message: expect.stringMatching(told) });
export const untilPositions = (account, shape) =>
  eventually(async () => expect(await account.positions()).toMatchObject(shape));
