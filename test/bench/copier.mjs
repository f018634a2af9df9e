/** How soon a trade by hand on a copier's leader reaches the broker of one follower, and of the last of many. */
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { atMost, childrenOf, cpuS, latencies, percentile, round } from './measure.mjs';

const OPEN = { action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.1 };
const FAN_OUT = 100;
/** Long enough for the work on a trade to end, so that looking for its outcome does not compete with it. */
const QUIET_MS = { single: 150, wide: 1000 };
/** So that a trade falls anywhere between two of the host's polls. */
const RANDOM_PAUSE_MS = 500;
const IDLE_S = 15;

export async function copier({ stack, floor, paperAccounts }) {
  const [leader, follower] = [await mt5Account(stack), await mt5Account(stack)];
  const idle = { 'two idle MT5 accounts': await idleLoad(stack) };
  const single = await startCopier(stack, 'One', leader, [follower]);
  idle['the same, as leader and follower'] = await idleLoad(stack);
  const wide = await startCopier(stack, 'Many', await mt5Account(stack), await paperAccounts(FAN_OUT));

  for (let n = 0; n < 6; n++) await roundTrip(wide);
  await latencies({ floor }, { blocks: 1, blockSize: 3000 });
  for (let n = 0; n < 20; n++) await roundTrip(single);

  const [floors, singles, wides] = [[], [], []];
  for (let block = 0; block < 9; block++) {
    floors.push((await latencies({ floor }, { blocks: 1, blockSize: 200 })).floor.medianMs);
    for (let n = 0; n < 5; n++) singles.push(await roundTrip(single, QUIET_MS.single, RANDOM_PAUSE_MS));
    wides.push(await roundTrip(wide, QUIET_MS.wide, RANDOM_PAUSE_MS));
  }
  for (const copying of [single, wide]) await assertCopiedOnce(copying);

  const [figures, targets] = [{ floor: summaryOf(floors) }, {}];
  for (const trade of ['open', 'close']) {
    const [one, last] = [singles, wides].map((samples) => summaryOf(samples.map((each) => each[trade])));
    figures[`${trade} by hand to one follower's order_send`] = one;
    figures[`${trade} by hand to the last send of ${FAN_OUT} followers`] = last;
    targets[`copied ${trade} to order_send, median ms`] = atMost(one['median ms'], 150);
    targets[`copied ${trade} to ${FAN_OUT} followers / floor`] = atMost(
      last['median ms'] / percentile(floors, 0.5),
      300,
    );
  }
  return { figures: { ...figures, ...idle }, targets };
}

function summaryOf(timesMs) {
  return { 'median ms': round(percentile(timesMs, 0.5)), 'slowest ms': round(Math.max(...timesMs)) };
}

/** In cores. The stand-in terminals answer from this process, and are not counted. */
async function idleLoad(stack) {
  await sleep(3000);
  const pids = { gateway: [stack.gateway.pid], host: [stack.host.pid], sidecars: childrenOf(stack.host.pid) };
  const usedS = (name) => pids[name].reduce((total, pid) => total + cpuS(pid), 0);
  const before = Object.keys(pids).map((name) => [name, usedS(name)]);
  await sleep(IDLE_S * 1000);
  return Object.fromEntries(before.map(([name, s]) => [`${name}, cores`, round((usedS(name) - s) / IDLE_S, 3)]));
}

/** Behind the real driver and sidecar. */
async function mt5Account(stack) {
  const account = await stack.mt5Account({ balance: 1e9 });
  // A trade is copied only once its age can be told, which takes the broker's clock, and that a moving price.
  await eventually(async () => {
    account.setPrice('EURUSD', 1.1, 1.1001);
    const { time_utc } = await bodyOf(account.get('/symbols/EURUSD/tick'));
    if (!time_utc) throw new Error("The broker's clock has not been measured.");
  });
  return account;
}

/** It has the default terms, and so sizes by equity. */
async function startCopier(stack, name, leader, followers) {
  const body = { name, leader: leader.id, followers: followers.map(({ id }) => ({ account: id })) };
  const { id } = await bodyOf(stack.api.post('/v1/copiers', body));
  return { stack, id, leader, followers, trades: 0 };
}

/** Opens a position on the flat leader and closes it. Resolves with the time that each took to reach the last broker. */
async function roundTrip(copying, quietMs = 0, pauseMs = 0) {
  const time = async (trade, entry) => {
    await sleep(Math.random() * pauseMs);
    const tradedAtMs = Date.now();
    const { position } = copying.leader.broker.paper.tradeByHand(trade);
    await sleep(quietMs);
    await untilCopied(copying, ++copying.trades);
    const sentAtMs = await Promise.all(copying.followers.map((each) => dealtAtMs(each, entry, tradedAtMs)));
    return { position, ms: Math.max(...sentAtMs) - tradedAtMs };
  };
  const opened = await time(OPEN, 'in');
  const closed = await time({ action: 'close', position: opened.position }, 'out');
  return { open: opened.ms, close: closed.ms };
}

function untilCopied({ stack, id, followers }, trades) {
  return eventually(async () => {
    const states = await stack.sql(
      'SELECT state, reason, COUNT(*) AS count FROM deliveries WHERE owner_id = ? GROUP BY state, reason',
      [id],
    );
    const done = states.find(({ state }) => state === 'done')?.count;
    if (done !== trades * followers.length) throw new Error(`After ${trades} trades: ${JSON.stringify(states)}`);
  });
}

/** A second copy could come after its trade was timed, so the brokers' own counts are compared at the end. */
async function assertCopiedOnce({ followers, trades }) {
  for (const follower of followers) {
    const [sends, { length: open }] = [await follower.sends(), await follower.positions()];
    if (sends !== trades || open > 0) throw new Error(`${trades} trades made ${sends} sends, and left ${open} open.`);
  }
}

/** The time of a send is the broker's own stamp on the deal, which it makes at once. */
async function dealtAtMs(follower, entry, sinceMs) {
  const [from, to] = [sinceMs - 1000, Date.now() + 1000].map((ms) => new Date(ms).toISOString());
  const history = await bodyOf(follower.get(`/history/deals?from=${from}&to=${to}`));
  const deals = history.filter((deal) => deal.entry === entry && Date.parse(deal.time_utc) >= sinceMs);
  if (deals.length !== 1 || deals[0].volume !== OPEN.volume)
    throw new Error(`Not one copy: ${JSON.stringify(history)}`);
  return Date.parse(deals[0].time_utc);
}
