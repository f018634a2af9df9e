import { setTimeout as sleep } from 'node:timers/promises';
import { SUCCEEDED } from './checker/record.mjs';
import { LOTS } from './clients.mjs';
import { makeDice } from './dice.mjs';
import { Intender, keepIntending } from './intentions.mjs';

/** One client for each on every account, so that on a netting account each has a position to itself. */
const SYMBOLS = ['EURUSD', 'GBPUSD'];
/** Far below any price of theirs, so that the order never fills. */
const LIMIT_PRICE = 0.5;
/** A client whose entries are barred must not take the cores from those who can trade. */
const SETBACK_PAUSE_MS = 100;
const BARRED_PAUSE_MS = 600;
/** Its price is held, so that its client can fill a pending order by moving it. */
const HELD = { symbol: 'GBPUSD', bid: 1.25, dip: 1.2497, limit: 1.2499 };
const MAX_CLOSES = 3;
/** A client whose entry took longer than this pauses. Otherwise a slow machine lets most entries expire, which proves little. */
const QUICK_MS = 300;
const LONGEST_PAUSE_MS = 1500;

/** Runs `work` under the clients' traffic, and resolves once every call of theirs has ended. */
export async function underTraffic(clients, accounts, seed, work, intendEvery = 0) {
  let going = true;
  const trading = accounts.flatMap((account) =>
    SYMBOLS.map(async (symbol) => {
      const dice = makeDice(seed, account.name, symbol);
      if (symbol === HELD.symbol) await holdAt(account, HELD.bid);
      while (going) await takeTurn(clients, account, symbol, dice);
    }),
  );
  const intending = accounts.map((account) =>
    keepIntending(
      new Intender(clients, account, makeDice(seed, account.name, 'intentions')),
      accounts,
      intendEvery,
      () => !going,
    ),
  );
  try {
    return await work();
  } finally {
    going = false;
    await Promise.all([...trading, ...intending]);
    await clients.quiet();
  }
}

async function takeTurn(clients, account, symbol, dice) {
  const trade = (kind, input, how) => clients.trade(account, clients.newTrade(account, kind, input), dice, how);

  if (dice.chance(0.02)) await clients.probe(account, dice);
  if (dice.chance(0.15)) {
    await clients.alert(account, account.alerts.at(-1)?.kind === 'open' && dice.chance(0.8) ? 'close' : 'open', dice);
  }
  // An old key again, perhaps from before a crash or a wiped journal.
  const earlier = dice.chance(0.06) && dice.pick(account.trades);
  if (earlier?.calls?.some(({ view }) => view)) await clients.callOnce(account, earlier, dice);

  const [pending, side] = [dice.chance(0.1), dice.pick(['buy', 'sell'])];
  const calledAtMs = Date.now();
  const entry = pending
    ? await trade('limit', { symbol, type: 'buy_limit', volume: LOTS, price: LIMIT_PRICE })
    : await trade('market', { symbol, type: side, volume: LOTS });
  const pauseMs = Math.min(LONGEST_PAUSE_MS, 3 * (Date.now() - calledAtMs - QUICK_MS));
  // What faults have left open would otherwise keep an account at its limit for the rest of the run.
  if (entry?.error === 'limit_exceeded') await clients.closeSymbol(account, symbol, dice);
  if (!SUCCEEDED.includes(entry?.state)) await sleep(entry ? SETBACK_PAUSE_MS : BARRED_PAUSE_MS);
  else if (pending) await trade('cancel', { order: entry.order });
  else if (entry.position && entry.price && dice.chance(0.25)) {
    await manage(account, { ...entry, symbol, side }, trade, dice);
    await clients.closeSymbol(account, symbol, dice);
  } else if (entry.position) await close(entry.position, trade);
  if (pauseMs > 0) await sleep(pauseMs);
}

/** After an unknown close it sends another, as a person would who still sees the position. */
async function close(position, trade) {
  for (let closes = 1; closes <= MAX_CLOSES; closes++) {
    const closed = await trade('close', { position }, { orUnknown: closes < MAX_CLOSES });
    if (closed?.state !== 'unknown') return;
  }
}

/** Moves a position's stop, some of the time while it adds to it, and then may have a pending add fill. */
async function manage(account, { position, price, symbol, side }, trade, dice) {
  const stop = () => Number((price + (side === 'buy' ? -1 : 1) * dice.pick([0.005, 0.01, 0.02, 0.06])).toFixed(5));
  const add = dice.chance(0.5) && trade('market', { symbol, type: side, volume: LOTS, sl: stop() });
  await Promise.all([add, trade('levels', { position, sl: dice.chance(0.1) ? 0 : stop() })]);
  if (symbol !== HELD.symbol || side !== 'buy') return;
  await trade('limit', {
    symbol,
    type: 'buy_limit',
    volume: LOTS,
    price: HELD.limit,
    sl: dice.pick([undefined, stop()]),
  });
  await holdAt(account, HELD.dip);
  await holdAt(account, HELD.bid);
}

const holdAt = (account, bid) =>
  account.insist('PUT', `/paper/prices/${HELD.symbol}`, { bid, ask: Number((bid + 0.0001).toFixed(4)) });
