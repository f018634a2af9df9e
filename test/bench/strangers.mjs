/** How much longer the kill switch takes while 1,000 connections call without a credential. */
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { STRANGERS, flood } from '../support/strangers.mjs';
import { atMost, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const POSITIONS = 20;
const CONNECTIONS = 1000;
const ROUNDS = 3;
const KINDS = Object.values(STRANGERS);
const FLOODS = { 'made-up hook URLs': STRANGERS.hook, 'every kind': (nth) => KINDS[nth % KINDS.length]() };

export async function strangers({ stack, paperAccounts }) {
  const accounts = await paperAccounts(ROUNDS);
  const { rest } = await orderCalls(stack, accounts);

  /** The slowest of the rounds. */
  async function untilFlatMs(nextCall) {
    for (const index of accounts.keys()) await Promise.all(Array.from({ length: POSITIONS }, () => rest(index)));
    const load = nextCall && flood(stack.url, nextCall, CONNECTIONS);
    await eventually(
      () => {
        if (load && load.answered() < 2 * CONNECTIONS) throw new Error('The flood has not built up.');
      },
      { timeoutMs: 30_000 },
    );
    const timesMs = [];
    for (const account of accounts) {
      const startedMs = performance.now();
      await account.post('/kill-switch', {});
      while ((await account.positions()).length > 0 && performance.now() - startedMs < 60_000);
      timesMs.push(performance.now() - startedMs);
    }
    await load?.stop();
    for (const account of accounts) await bodyOf(account.delete('/kill-switch'));
    return Math.max(...timesMs);
  }

  await untilFlatMs();
  const quietMs = await untilFlatMs();
  const [figures, targets] = [{ [`kill switch on ${POSITIONS} positions`]: { ms: round(quietMs) } }, {}];
  for (const [name, nextCall] of Object.entries(FLOODS)) {
    const ms = await untilFlatMs(nextCall);
    figures[`under a flood of ${name}`] = { ms: round(ms) };
    targets[`kill switch under a flood of ${name} / without`] = atMost(ms / quietMs, 5);
  }
  return { figures, targets };
}
