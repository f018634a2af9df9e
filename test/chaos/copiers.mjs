/** The copiers of a run: their accounts, and what their leaders and followers do meanwhile. */
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.mjs';
import { PATIENCE } from './cluster.mjs';
import { makeDice } from './dice.mjs';
import { holdPrice, LEADER_SYMBOLS, LeadingTrader } from './leader.mjs';
import { BALANCE, openAccount } from './tenants.mjs';

/** A netting follower's own trades keep off its leader's symbols, where they would merge with the copies. */
const OWN_SYMBOL = 'EURJPY';
const OWN_LOTS = 0.07;
const OWN_COMMENT = '';

/** `funds` is its balance over the leader's. They are odd, so that no share lies on the edge between two steps. */
const FOLLOWERS = [
  { margin_mode: 'hedging', sizing: { mode: 'equity', multiplier: 1 }, funds: 1.53, tradesToo: true },
  { margin_mode: 'netting', sizing: { mode: 'lots', multiplier: 2 } },
  { margin_mode: 'hedging', sizing: { mode: 'fixed', multiplier: 0.03 }, reverse: true },
  { margin_mode: 'netting', sizing: { mode: 'balance', multiplier: 2 }, funds: 0.27, tradesToo: true },
  { margin_mode: 'hedging', sizing: { mode: 'lots', multiplier: 0.5 } },
];
export const FOLLOWERS_EACH = FOLLOWERS.length;

const OTHER_MODE = { hedging: 'netting', netting: 'hedging' };

/** A hedging and a netting leader. The second has each follower in the other margin mode. */
export async function openCopiers(cluster, workspaces, { followers: count, ageS }) {
  const copiers = [];
  for (const [nth, margin_mode] of ['hedging', 'netting'].entries()) {
    const workspace = workspaces[nth];
    const open = (name, kind) => openAccount(cluster, { name, workspace, ...kind });
    const leader = await open(`leader${nth}`, { margin_mode });
    const followers = [];
    for (const { sizing, reverse = false, funds = 1, tradesToo, margin_mode: mode } of FOLLOWERS.slice(0, count)) {
      const kind = { margin_mode: nth === 0 ? mode : OTHER_MODE[mode], balance: Math.round(BALANCE * funds) };
      const follows = { leader: leader.name, sizing, funds, reverse, ageMs: ageS * 1000, pauses: [] };
      followers.push({
        ...(await open(`follower${nth}${followers.length}`, kind)),
        follows,
        tradesToo,
        leaderHost: leader.host,
      });
    }
    await Promise.all(
      [leader, ...followers].flatMap((account) => LEADER_SYMBOLS.map((symbol) => holdPrice(account, symbol))),
    );
    const { id } = await workspace.insist('POST', '/v1/copiers', {
      name: leader.name,
      leader: leader.id,
      max_age_s: ageS,
      followers: followers.map(({ id: account, follows: { sizing, reverse } }) => ({ account, sizing, reverse })),
    });
    copiers.push({ id, leader, followers });
  }
  return copiers;
}

export const accountsOf = (copiers) => copiers.flatMap(({ leader, followers }) => [leader, ...followers]);

/**
 * Runs `work` while the leaders trade, each trader about once in `every` trades of the run. They end with positions
 * open, for the followers to hold their shares of.
 */
export async function underCopying(clients, copiers, { seed, every }, work) {
  let going = true;
  const rest = async (ms) => {
    for (const untilMs = Date.now() + ms; going && Date.now() < untilMs;) await sleep(50);
  };
  const repeat = async (names, [leastMs, mostMs], takeTurn) => {
    const dice = makeDice(seed, ...names);
    for (await rest(dice.between(leastMs, mostMs)); going; await rest(dice.between(leastMs, mostMs)))
      await takeTurn(dice);
  };
  const loops = copiers.flatMap((copier) => {
    const { leader, followers } = copier;
    return [
      ...[true, false].map((byHand) =>
        repeat([leader.name, byHand], [50, 1500], async (dice) => {
          const goal = clients.acknowledged + dice.between(0, 2 * every);
          await new LeadingTrader(clients, leader, dice, { byHand }).takeTurn();
          while (going && clients.acknowledged < goal) await sleep(100);
        }),
      ),
      repeat([leader.name, 'pauses'], [5000, 20_000], (dice) => pauseAndResume(copier, dice, rest)),
      ...followers
        .filter(({ tradesToo }) => tradesToo)
        .map((follower) => repeat([follower.name], [1000, 6000], (dice) => tradeOnItsOwn(follower, dice))),
    ];
  });
  // Awaited from the start, so that a loop that fails early is no unhandled rejection.
  const ended = Promise.allSettled(loops);
  const result = await work().finally(() => {
    going = false;
    return ended;
  });
  await Promise.all(loops);
  return result;
}

/** The whole copier, or one follower. */
async function pauseAndResume({ id, leader: { workspace }, followers }, dice, rest) {
  const one = dice.chance(0.5) && dice.pick(followers);
  const setPaused = (paused) =>
    one
      ? workspace.insist('PATCH', `/v1/copiers/${id}/followers/${one.id}`, { paused })
      : workspace.insist('POST', `/v1/copiers/${id}/${paused ? 'pause' : 'resume'}`, {});
  await setPaused(true);
  const fromMs = Date.now();
  await rest(dice.between(500, 2500));
  for (const { follows } of one ? [one] : followers) follows.pauses.push({ fromMs, toMs: Date.now() });
  await setPaused(false);
}

/** Closes a copy or half of one, or opens or closes a trade of its own. It never moves a stop of its own. */
async function tradeOnItsOwn(follower, dice) {
  const byHand = (trade) => follower.tryOnce('POST', '/paper/manual', trade);
  const positions = await follower.insist('GET', '/positions');
  const own = positions.filter(({ comment }) => comment === OWN_COMMENT);
  const copy = dice.chance(0.4) && dice.pick(positions.filter((position) => !own.includes(position)));
  if (copy) {
    const volume = dice.chance(0.3) ? Math.ceil(copy.volume * 50) / 100 : undefined;
    await byHand({ action: 'close', position: copy.ticket, volume });
  } else if (own.length > 0) {
    if (dice.chance(0.3)) await byHand({ action: 'close', position: own[0].ticket });
  } else {
    const symbol = follower.margin_mode === 'netting' ? OWN_SYMBOL : dice.pick(LEADER_SYMBOLS);
    await byHand({ action: 'open', symbol, type: dice.pick(['buy', 'sell']), volume: OWN_LOTS });
  }
}

export function closeAllByHand(leader) {
  return eventually(async () => {
    const positions = await leader.insist('GET', '/positions');
    for (const { ticket } of positions)
      await leader.tryOnce('POST', '/paper/manual', { action: 'close', position: ticket });
    if (positions.length > 0) throw new Error(`${leader.name} is not flat`);
  }, PATIENCE);
}

/** For the table of counts, and for whoever looks into a violation. The checker does not read them. */
export function readCopyDeliveries(cluster, copiers) {
  return cluster.sql(
    'SELECT account_id, state, reason, message, job, trace FROM deliveries WHERE owner_id IN (?) ORDER BY id',
    [copiers.map(({ id }) => id)],
  );
}
