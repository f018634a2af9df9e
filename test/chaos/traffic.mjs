import { setTimeout as sleep } from 'node:timers/promises';
import { SUCCEEDED } from './checker/record.mjs';
import { LOTS } from './clients.mjs';
import { makeDice } from './dice.mjs';

/** One client for each on every account, so that on a netting account each has a position to itself. */
const SYMBOLS = ['EURUSD', 'GBPUSD'];
/** Far below any price of theirs, so that the order never fills. */
const LIMIT_PRICE = 0.5;
const SETBACK_PAUSE_MS = 100;

/** Runs `work` under the clients' traffic, and resolves once every call of theirs has ended. */
export async function underTraffic(clients, accounts, seed, work) {
  let going = true;
  const trading = accounts.flatMap((account) =>
    SYMBOLS.map(async (symbol) => {
      const dice = makeDice(seed, account.name, symbol);
      while (going) await takeTurn(clients, account, symbol, dice);
    }),
  );
  try {
    return await work();
  } finally {
    going = false;
    await Promise.all(trading);
    await clients.quiet();
  }
}

async function takeTurn(clients, account, symbol, dice) {
  const trade = (kind, input) => clients.trade(account, clients.newTrade(account, kind, input), dice);

  if (dice.chance(0.02)) await clients.probe(account, dice);
  if (dice.chance(0.15)) {
    await clients.alert(account, account.alerts.at(-1)?.kind === 'open' && dice.chance(0.8) ? 'close' : 'open', dice);
  }
  // An old key again, perhaps from before a crash or a wiped journal.
  const earlier = dice.chance(0.06) && dice.pick(account.trades);
  if (earlier?.calls?.some(({ view }) => view)) await clients.callOnce(account, earlier, dice);

  const pending = dice.chance(0.1);
  const entry = pending
    ? await trade('limit', { symbol, type: 'buy_limit', volume: LOTS, price: LIMIT_PRICE })
    : await trade('market', { symbol, type: dice.pick(['buy', 'sell']), volume: LOTS });
  if (entry?.error === 'limit_exceeded') await clearLeftovers(account, symbol, trade);
  if (!SUCCEEDED.includes(entry?.state)) await sleep(SETBACK_PAUSE_MS);
  else if (pending) await trade('cancel', { order: entry.order });
  else if (entry.position) await trade('close', { position: entry.position });
}

/** What faults have left open would otherwise keep an account at its limit for the rest of the run. */
async function clearLeftovers(account, symbol, trade) {
  for (const { ticket } of await account.insist('GET', `/positions?symbol=${symbol}`))
    await trade('close', { position: ticket });
  for (const { ticket } of await account.insist('GET', `/orders?symbol=${symbol}`))
    await trade('cancel', { order: ticket });
}
