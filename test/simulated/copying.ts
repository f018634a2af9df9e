/** What the tests of the copier share. Lots are signed: a short position is below 0. */
import { expect, onTestFinished } from 'vitest';
import { seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, eventually } from '../support/simulated/index.js';

const SAME_LOTS = { mode: 'lots', multiplier: 1 };
export const MODES = ['hedging', 'netting'];
export const NETTING = { margin_mode: 'netting' };
export const GOLD = { symbol: 'XAUUSD' };

export const sized = (account, mode: string, multiplier?: number) => ({ account, sizing: { mode, multiplier } });
export const ticketOf = async (account) => (await account.positions())[0].ticket;

const signedLots = ({ type, volume }) => (type === 'buy' ? volume : -volume);
const ascending = (lots: number[]) => lots.toSorted((a, b) => a - b);

export const lotsOf = async (account) => ascending((await account.positions()).map(signedLots));
export const lotsOfEach = (accounts) => Promise.all(accounts.map(lotsOf));
export const hundredths = (lots: number) => Math.round(lots * 100);
export const netOf = async (account) => (await lotsOf(account)).reduce((sum, lots) => sum + hundredths(lots), 0) / 100;
export const sendsOfEach = (accounts) => Promise.all(accounts.map((account) => account.sends()));

/** Waits until the account has exactly these positions, in any order. */
export const holds = (account, lots: number[]) =>
  eventually(async () => expect(await lotsOf(account)).toEqual(ascending(lots)));

/** `lots` has a list of positions for each account. */
export const eachHolds = (accounts, lots: number[][]) =>
  eventually(async () => expect(await lotsOfEach(accounts)).toEqual(lots.map(ascending)));

export const allHold = (accounts, lots: number[]) =>
  eachHolds(
    accounts,
    accounts.map(() => lots),
  );

export const shows = (account, positions: object[]) =>
  eventually(async () => expect(await account.positions()).toMatchObject(positions));

/** Trades by hand, and resolves with the position's ticket. */
export async function open(account, lots: number, more = {}) {
  const trade = { action: 'open', symbol: 'EURUSD', type: lots > 0 ? 'buy' : 'sell', volume: Math.abs(lots) };
  return (await account.manual({ ...trade, ...more })).position;
}

export const close = (account, position, volume?: number) => account.manual({ action: 'close', position, volume });
export const setLevels = (account, position, levels) => account.manual({ action: 'levels', position, ...levels });

/** With a spread of one pip. */
export async function moveTo(accounts, bid: number) {
  for (const account of accounts) await account.setPrice('EURUSD', bid, Number((bid + 0.0001).toFixed(5)));
}

/** For use inside a test. What it makes is removed afterwards, so that it does not slow the tests that follow. */
export function copyingOn(stack) {
  async function account(settings = {}) {
    const made = await stack.paperAccount({ balance: 100_000, ...settings });
    // Only a person may stop an account that has loss limits.
    onTestFinished(
      async () => (await made.post('/stop')).ok || bodyOf((await asPerson()).post(`/v1/accounts/${made.id}/stop`)),
    );
    return made;
  }

  async function accounts(...settings: object[]) {
    const made = [];
    for (const each of settings) made.push(await account(each));
    return made;
  }

  /** A follower is an account, or `{ account, ...terms }`. It copies lot for lot unless its terms say otherwise. */
  async function copier(leader, followers, rules = {}) {
    const named = followers.map((follower) => {
      const { account, ...terms } = follower.account ? follower : { account: follower };
      return { account: account.id, sizing: SAME_LOTS, ...terms };
    });
    const asked = { name: `From ${leader.id} to ${named[0].account}`, leader: leader.id, followers: named, ...rules };
    const { id } = await bodyOf(stack.api.post('/v1/copiers', asked));
    const http = apiClient(stack.url, stack.key, `/v1/copiers/${id}`);
    onTestFinished(() => bodyOf(http.delete('?copies=leave')));

    /** What became of each of the leader's trades on this follower, oldest first. */
    const logOf = async (follower) =>
      (await bodyOf(http.get('/log'))).items
        .toReversed()
        .flatMap(({ copies }) => copies.filter(({ account }) => account === follower.id));
    const logs = (follower, outcome: object) =>
      eventually(async () => expect(await logOf(follower)).toContainEqual(expect.objectContaining(outcome)));
    return { id, ...http, logOf, logs };
  }

  /** Long enough for a copy that should not be made to have been made. */
  const settle = () => stack.time.sleep(2000);

  /** A new session each time, since one that was made earlier may have expired in skipped time. */
  const asPerson = () => seedPerson(stack);

  return { account, accounts, copier, settle, asPerson };
}
