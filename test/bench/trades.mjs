/** A whole trade, sized by its risk, on one account and on twenty. */
import { randomUUID } from 'node:crypto';
import { bodyOf } from '../support/client.mjs';
import { atMost, latencies, percentile, post, round } from './measure.mjs';

const TRADE = { symbol: 'EURUSD', side: 'buy', risk: { amount: 100 }, sl: { pips: 20 }, tp: { r: 2 } };
const ACCOUNTS = 20;
const WARM_UP_ROUNDS = 3;
const ROUNDS = 7;

export async function trades({ stack, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS);
  const tradeOn = (some) => async () => {
    const headers = { authorization: `Bearer ${stack.key}`, 'idempotency-key': randomUUID() };
    const body = await post(`${stack.url}/v1/trades`, headers, { accounts: some.map(({ id }) => id), ...TRADE });
    const isWhole = body.state === 'done' && body.accounts.every(({ trade }) => trade.loss_at_stop === 100);
    if (!isWhole) throw new Error(`A trade did not go through: ${JSON.stringify(body)}`);
  };

  const rounds = [];
  for (let count = 0; count < WARM_UP_ROUNDS + ROUNDS; count++) {
    const calls = { one: tradeOn(accounts.slice(0, 1)), all: tradeOn(accounts) };
    rounds.push(await latencies(calls, { blocks: 1, blockSize: 5 }));
    // Otherwise each round would read more positions than the one before.
    await Promise.all(accounts.map((account) => bodyOf(account.post('/positions/close', {}))));
  }

  const medianMs = (name) =>
    percentile(
      rounds.slice(WARM_UP_ROUNDS).map((each) => each[name].medianMs),
      0.5,
    );
  return {
    figures: {
      'a trade on one account': { 'median ms': round(medianMs('one')) },
      [`a trade on ${ACCOUNTS} accounts`]: { 'median ms': round(medianMs('all')) },
    },
    targets: { [`a trade on ${ACCOUNTS} accounts / on one`]: atMost(medianMs('all') / medianMs('one'), 5) },
  };
}
