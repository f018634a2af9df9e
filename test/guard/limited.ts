/** What the tests of the limits share. */
import { expect } from 'vitest';
import { bodyOf, eventually } from '../support/index.js';

export async function limitedOn(stack, limits: object, settings = {}) {
  const account = await stack.paperAccount(settings);
  await bodyOf(account.put('/limits', limits));
  return account;
}

/** The rule that refused a trade call, or else its state. */
export const ruleOf = async (answer) => (await answer).body.rule ?? (await answer).body.state;

export const riskOf = (account) => bodyOf(account.get('/risk'));

/** With a spread of one pip. */
export const moveTo = (account, bid: number) => account.setPrice('EURUSD', bid, Number((bid + 0.0001).toFixed(4)));

export async function lossLimitedOn(stack, limits: object) {
  const account = await limitedOn(stack, limits);
  const gap = (bid: number) => moveTo(account, bid);
  const killSwitch = () => bodyOf(account.get('/kill-switch'));
  const flattened = () =>
    eventually(async () =>
      expect([await killSwitch(), await account.positions()]).toMatchObject([{ engaged: true }, []]),
    );
  const gauges = async () => (await bodyOf(account.get('/risk'))).gauges;
  const notices = async () =>
    (await bodyOf(stack.api.get('/v1/notices'))).items
      // These tests lose money with trades by hand that have no stop, and each of those has a notice of its own.
      .filter((notice) => notice.account === account.id && notice.kind !== 'manual_breach')
      .map(({ kind }) => kind);
  return { ...account, gap, killSwitch, flattened, gauges, notices };
}
