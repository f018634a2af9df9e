/** What the tests of the limits share. */
import { bodyOf } from '../support/index.js';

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
