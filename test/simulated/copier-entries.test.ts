/** What a copier opens on a follower, and how much. */
import { describe, expect, it } from 'vitest';
import { createHook } from '../hooks/hook-client.mjs';
import { mcpCaller } from '../mcp/rpc.js';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';
import {
  GOLD,
  NETTING,
  allHold,
  close,
  copyingOn,
  eachHolds,
  holds,
  lotsOf,
  lotsOfEach,
  moveTo,
  open,
  sendsOfEach,
  setLevels,
  shows,
  sized,
} from './copying.js';

const stack = await useSimulatedStack({ workers: 1, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { account, accounts, copier, settle, asPerson } = copyingOn(stack);

/** Without a spread, so that an open position costs no equity. A euro is 1.25 dollars and a pound 1.6. */
const ROUND_PRICES = { EURUSD: [1.25, 1.25], GBPUSD: [1.6, 1.6], XAUUSD: [2400, 2400], US500: [5000, 5000] };

const atRoundPrices = (...settings: object[]) =>
  accounts(...settings.map((each) => ({ prices: ROUND_PRICES, ...each })));

describe('sizing', () => {
  it('goes by equity unless told otherwise, and by balance if told', async () => {
    const [leader, byDefault, byEquity, byBalance] = await atRoundPrices({}, ...Array(3).fill({ balance: 50_000 }));
    // A floating profit of 25,000 for the leader, and a floating loss of 10,000 for each follower.
    await open(leader, 1, GOLD);
    await leader.setPrice('XAUUSD', 2650, 2650);
    const followers = [byDefault, byEquity, byBalance];
    for (const follower of followers) {
      await open(follower, -1, GOLD);
      await follower.setPrice('XAUUSD', 2500, 2500);
    }
    await copier(leader, [
      { account: byDefault, sizing: undefined },
      sized(byEquity, 'equity', 1.5),
      sized(byBalance, 'balance'),
    ]);
    await open(leader, 1);
    // 40,000 to 125,000 of equity, and 50,000 to 100,000 of balance.
    await eachHolds(followers, [
      [-1, 0.32],
      [-1, 0.48],
      [-1, 0.5],
    ]);
  });

  it("takes the leader's equity from before the spread and commission of the trade", async () => {
    const [leader, follower] = await accounts({ balance: 10_000, commission_per_lot: 7 }, { balance: 100_000 });
    await copier(leader, [sized(follower, 'equity')]);
    // From the 9,983 that are left afterwards it would be 10.01 lots.
    await open(leader, 1);
    await holds(follower, [10]);
  });

  // The leader has 100,000 dollars, and buys 2 lots of 100 ounces with a stop 20 dollars away.
  it.each([
    ['the same contract and currency', { balance: 50_000 }, [1, 1, 0.5, 0.3, 0.25]],
    ['10 ounces to a lot', { balance: 25_000, contract_scale: 0.1 }, [5, 5, 5, 0.3, 1.25]],
    // 50,000 euros are 62,500 dollars, and 1% of them is lost on 31.25 ounces.
    ['an account in euros', { balance: 50_000, currency: 'EUR' }, [1.25, 1.25, 0.5, 0.3, 0.31]],
    // 500,000 pounds are 800,000 dollars: 1,600 ounces in proportion, and 400 by risk.
    [
      'pounds and 1,000 ounces to a lot',
      { balance: 500_000, currency: 'GBP', contract_scale: 10 },
      [1.6, 1.6, 0.05, 0.3, 0.4],
    ],
  ])('is right in each mode with %s', async (_, settings, lots) => {
    const modes = Object.entries({ equity: 1, balance: 1, lots: 0.25, fixed: 0.3, risk: 1 });
    const [leader, ...followers] = await atRoundPrices({}, ...modes.map(() => settings));
    await copier(
      leader,
      modes.map(([mode, multiplier], index) => sized(followers[index], mode, multiplier)),
    );
    await open(leader, 2, { ...GOLD, sl: 2380 });
    await eachHolds(
      followers,
      lots.map((each) => [each]),
    );
  });

  it("converts a leader's euros too", async () => {
    const [leader, dollars, pounds] = await atRoundPrices({ currency: 'EUR' }, {}, { currency: 'GBP' });
    await copier(leader, [sized(dollars, 'equity'), sized(pounds, 'balance')]);
    await open(leader, 1);
    // 100,000 and 160,000 dollars, to the leader's 125,000.
    await eachHolds([dollars, pounds], [[0.8], [1.28]]);
  });

  it('rounds down, and skips a size under the minimum with the reason', async () => {
    const [leader, rounded, small] = await atRoundPrices({}, { balance: 39_900 }, { balance: 9_900 });
    const { logs } = await copier(leader, [sized(rounded, 'equity'), sized(small, 'equity')]);
    // The index trades in steps of 0.1.
    await open(leader, 1, { symbol: 'US500' });
    await holds(rounded, [0.3]);
    await logs(small, { reason: 'size_too_small', message: expect.stringMatching(/0\.099 lots.*minimum is 0\.1\b/) });
    expect(await small.sends()).toBe(0);
  });

  it('by risk waits for a stop that is set just after the fill, and opens nothing without one', async () => {
    const [leader, follower] = await atRoundPrices({}, {});
    const { logs } = await copier(leader, [sized(follower, 'risk', 0.5)], { max_age_s: 5 });
    const position = await open(leader, 1);
    await settle();
    await setLevels(leader, position, { sl: 1.248 });
    // 500 dollars, at 200 for each lot.
    await shows(follower, [{ volume: 2.5, sl: 1.248 }]);

    await open(leader, 1, GOLD);
    await logs(follower, { message: expect.stringMatching(/no stop/) });
    expect(await lotsOf(follower)).toEqual([2.5]);
  });

  it('gives an account of equal size the same lots, though its price is a little different', async () => {
    const [leader, follower] = await accounts({ balance: 1000 }, { balance: 1000 });
    await copier(leader, [sized(follower, 'equity')]);
    for (const [index, bid] of [1.1, 1.1005, 1.0992].entries()) {
      await moveTo([leader], bid);
      await moveTo([follower], Number((bid - index * 0.00002).toFixed(5)));
      await open(leader, 0.01);
      await holds(follower, Array(index + 1).fill(0.01));
    }
  });

  it('closes by fraction without adding up what it rounds', async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [sized(follower, 'fixed', 0.1)]);
    const position = await open(leader, 1);
    await holds(follower, [0.1]);
    // 85%, 70% and 55% of 0.1 lots. Three closes of a rounded 0.02 would leave 0.04.
    for (const left of [0.08, 0.07, 0.05]) {
      await close(leader, position, 0.15);
      await holds(follower, [left]);
    }
    await close(leader, position, 0.5);
    await holds(follower, []);
  });
});

describe('symbols', () => {
  it("drops the leader's suffix, and adds the follower's", async () => {
    const [leader, ...followers] = await accounts(
      { symbol_suffix: '.pro' },
      {},
      { symbol_suffix: 'm' },
      { symbol_suffix: '.pro' },
    );
    await copier(leader, followers);
    const position = await open(leader, 0.3, { symbol: 'EURUSD.pro' });
    for (const [index, symbol] of ['EURUSD', 'EURUSDm', 'EURUSD.pro'].entries())
      await shows(followers[index], [{ symbol }]);
    await setLevels(leader, position, { sl: 1.09 });
    for (const follower of followers) await shows(follower, [{ sl: 1.09 }]);
    await close(leader, position);
    await allHold(followers, []);
  });

  it("follows the follower's map in either direction, and says what is missing without one", async () => {
    const [plain, odd, mapped, unmapped] = await accounts(
      {},
      { symbol_suffix: '_2024' },
      {},
      { symbol_suffix: '_2025' },
    );
    const [oddLeader, oddFollower] = [odd, await account({ symbol_suffix: '_2025' })];
    await bodyOf(mapped.put('/symbol-maps/EURUSD_2024', { to: 'EURUSD' }));
    await bodyOf(oddFollower.put('/symbol-maps/EURUSD', { to: 'EURUSD_2025' }));
    await copier(oddLeader, [mapped]);
    const { logs } = await copier(plain, [oddFollower, unmapped]);
    const positions = [await open(plain, 0.3), await open(oddLeader, 0.2, { symbol: 'EURUSD_2024' })];
    await shows(oddFollower, [{ symbol: 'EURUSD_2025', volume: 0.3 }]);
    await shows(mapped, [{ symbol: 'EURUSD', volume: 0.2 }]);
    await logs(unmapped, { reason: 'unknown_symbol', message: expect.stringContaining('EURUSD_2025') });

    // What has been copied closes even if its map has gone.
    await bodyOf(oddFollower.delete('/symbol-maps/EURUSD'));
    await close(plain, positions[0]);
    await close(oddLeader, positions[1]);
    await allHold([oddFollower, mapped], []);
  });
});

describe('what is copied', () => {
  it('is filtered by symbol, side and magic number', async () => {
    const prices = { EURUSDm: [1.1, 1.1001], XAUUSDm: [2400, 2400.2] };
    const leader = await account({ symbol_suffix: 'm', prices });
    const cases = [
      [{ symbols: ['XAUUSD'] }, [0.3, -0.4]],
      [{ exclude_symbols: ['XAUUSDm'] }, [0.1, -0.2]],
      [{ side: 'sell' }, [-0.2, -0.4]],
      [{ magics: [7] }, [-0.2, 0.3]],
      [{ symbols: ['EURUSD'], side: 'sell', magics: [7, 8] }, [-0.2]],
    ];
    const followers = await accounts(...cases.map(() => ({ symbol_suffix: 'm', prices })));
    for (const [index, [filters]] of cases.entries()) await copier(leader, [followers[index]], { filters });
    await open(leader, 0.1, { symbol: 'EURUSDm' });
    await open(leader, -0.2, { symbol: 'EURUSDm', magic: 7 });
    await open(leader, 0.3, { symbol: 'XAUUSDm', magic: 7 });
    await open(leader, -0.4, { symbol: 'XAUUSDm', magic: 8 });
    await settle();
    await eachHolds(
      followers,
      cases.map(([, lots]) => lots),
    );
  });

  it('comes from any source, or from those that a filter names', async () => {
    const [leader, everything, people, programs] = await accounts({}, {}, {}, {});
    await copier(leader, [everything]);
    await copier(leader, [people], { filters: { sources: ['hand', 'dashboard', 'mcp', 'trigger'] } });
    await copier(leader, [programs], { filters: { sources: ['expert', 'rest', 'hook'] } });
    const order = { symbol: 'EURUSD', type: 'buy' };
    const words = { symbol: 'EURUSD', side: 'buy' };
    const hook = await createHook(stack, { targets: [leader] });

    await open(leader, 0.01);
    await open(leader, 0.02, { magic: 7 });
    await bodyOf(leader.placeOrder({ ...order, volume: 0.03 }));
    await bodyOf((await asPerson()).post(`/v1/accounts/${leader.id}/orders`, { ...order, volume: 0.04 }));
    await mcpCaller(stack.url, stack.key).call('open_trade', {
      accounts: [leader.id],
      ...words,
      lots: 0.05,
      idempotency_key: 'copied',
    });
    await hook.run({ action: 'open', ...words, lots: 0.06 });
    await bodyOf(
      leader.post('/triggers', {
        when: { symbol: 'EURUSD', above: 1.1002 },
        then: { action: 'open', side: 'buy', lots: 0.07 },
      }),
    );
    await moveTo([leader], 1.1003);

    await allHold([leader, everything], [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07]);
    await settle();
    expect(await lotsOfEach([people, programs])).toEqual([
      [0.01, 0.04, 0.05, 0.07],
      [0.02, 0.03, 0.06],
    ]);
  });

  it("can be reversed, with the leader's stop as its target", async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    await copier(
      leader,
      followers.map((account) => ({ account, reverse: true })),
    );
    const position = await open(leader, 0.4, { sl: 1.09, tp: 1.12 });
    for (const follower of followers) await shows(follower, [{ type: 'sell', volume: 0.4, sl: 1.12, tp: 1.09 }]);
    await setLevels(leader, position, { sl: 1.095 });
    await close(leader, position, 0.1);
    for (const follower of followers) await shows(follower, [{ type: 'sell', volume: 0.3, sl: 1.12, tp: 1.095 }]);
    await close(leader, position);
    await allHold(followers, []);
  });

  it('can come from a leader on an investor password', async () => {
    const [leader, follower] = await accounts({}, {});
    await leader.inject('investor_login');
    await copier(leader, [follower]);
    const position = await open(leader, 0.3);
    await holds(follower, [0.3]);
    await close(leader, position);
    await holds(follower, []);
    expect(await leader.sends()).toBe(0);
  });

  it('leaves out what was open before the start, unless it is asked for', async () => {
    const [leader, leaving, taking] = await accounts({}, {}, {});
    const old = await open(leader, 0.5, { sl: 1.09 });
    await stack.time.skipTo(stack.time.nowMs() + 120_000);
    await copier(leader, [leaving]);
    await copier(leader, [taking], { copy_open: true });
    await shows(taking, [{ volume: 0.5, sl: 1.09 }]);
    await open(leader, 0.2);
    await eachHolds([leaving, taking], [[0.2], [0.5, 0.2]]);
    await close(leader, old);
    await allHold([leaving, taking], [0.2]);
    expect(await leaving.sends()).toBe(1);
  });

  it('leaves out a netted position with a filtered trade in it, even if what is open is asked for', async () => {
    const [leader, follower] = await accounts(NETTING, {});
    await open(leader, 0.5);
    await open(leader, 0.2, { magic: 7 });
    await open(leader, 0.1, GOLD);
    await settle();
    await copier(leader, [follower], { copy_open: true, filters: { sources: ['hand'] } });
    await settle();
    await shows(follower, [{ symbol: 'XAUUSD', volume: 0.1 }]);
  });

  it('leaves out a position that was opened a moment before the start, but not an add to it', async () => {
    const [leader, follower] = await accounts(NETTING, {});
    const position = await open(leader, 0.5);
    await copier(leader, [follower]);
    await open(leader, 0.2);
    await holds(follower, [0.2]);
    await close(leader, position);
    await holds(follower, []);
  });

  it('is never a copy, even one whose comment the broker has wiped', async () => {
    const [first, marked, wiped, afterMarked, afterWiped] = await accounts({}, {}, {}, {}, {});
    await wiped.inject('comment_blank');
    await copier(first, [marked, wiped]);
    await copier(marked, [afterMarked]);
    await copier(wiped, [afterWiped]);
    await open(first, 0.3);
    await allHold([marked, wiped], [0.3]);
    for (const middle of [marked, wiped]) await open(middle, 0.1);
    await settle();
    await allHold([afterMarked, afterWiped], [0.1]);
  });

  it('never goes round in a circle', async () => {
    const [first, second, third] = await accounts({}, {}, {});
    await copier(first, [second]);
    await copier(second, [third]);
    for (const [leader, follower] of [
      [first, first],
      [second, first],
      [third, first],
    ]) {
      const asked = { name: 'Circle', leader: leader.id, followers: [{ account: follower.id }] };
      expect((await stack.api.post('/v1/copiers', asked)).status).toBe(409);
    }
  });
});

describe('the limits of an entry', () => {
  it('keep out a follower whose price has moved too far, and never hold back its exit', async () => {
    const [leader, near, far, unlimited] = await accounts({}, {}, {}, {});
    const { logs } = await copier(leader, [near, far], { max_move: { unit: 'pips', value: 5 } });
    await copier(leader, [unlimited], { max_move: null });
    await moveTo([near], 1.1005);
    await moveTo([far], 1.10051);
    await moveTo([unlimited], 1.2);
    const position = await open(leader, 0.3);
    await logs(far, { reason: 'price_moved' });
    await eachHolds([near, far, unlimited], [[0.3], [], [0.3]]);
    await moveTo([near], 1.05);
    await close(leader, position);
    await allHold([near, unlimited], []);
  });

  it('are 30 seconds and 0.2% by default', async () => {
    const [leader, ...followers] = await accounts({}, {}, {}, {}, {});
    const [soon, late, near, far] = followers;
    const { logs } = await copier(leader, followers);
    await soon.inject('link_down', { ms: 15_000 });
    await late.inject('link_down', { ms: 32_000 });
    await moveTo([near], 1.1022);
    await moveTo([far], 1.1023);
    await open(leader, 0.3);
    await logs(far, { reason: 'price_moved' });
    await stack.time.sleep(40_000);
    expect(await lotsOfEach(followers)).toEqual([[0.3], [], [0.3], []]);
  });
});

describe('each follower', () => {
  it('stands behind its own guard', async () => {
    const [leader, ...followers] = await accounts({}, {}, {}, {}, {});
    const [capped, goldOnly, killed] = followers;
    await bodyOf(capped.put('/limits', { max_lots_per_order: 0.4 }));
    await bodyOf(goldOnly.put('/limits', { allowed_symbols: ['XAUUSD'] }));
    await bodyOf(killed.post('/kill-switch'));
    const { logs } = await copier(leader, followers);
    await open(leader, 0.5);
    await open(leader, 0.3);
    await logs(capped, { reason: 'limit_exceeded' });
    await logs(goldOnly, { reason: 'limit_exceeded' });
    await logs(killed, { reason: 'kill_switch_engaged' });
    await eachHolds(followers, [[0.3], [], [], [0.5, 0.3]]);
    expect(await sendsOfEach(followers)).toEqual([1, 0, 0, 2]);
  });

  it('waits for the stop that its preset demands, and copies what is left of the position by then', async () => {
    const [leader, funded, own] = await accounts({}, {}, {});
    await bodyOf(funded.put('/limits', { preset: 'ftmo-2-step', initial_balance: 100_000 }));
    const { id, logs } = await copier(leader, [funded, own], { max_age_s: 10 });
    await bodyOf((await asPerson()).post(`/v1/copiers/${id}/followers/${funded.id}/confirm`));
    const position = await open(leader, 1);
    await settle();
    await close(leader, position, 0.4);
    await eachHolds([funded, own], [[], [0.6]]);
    await setLevels(leader, position, { sl: 1.095 });
    await shows(funded, [{ volume: 0.6, sl: 1.095 }]);

    await open(leader, 0.2);
    await logs(funded, { message: expect.stringMatching(/no stop within/) });
    await close(leader, position, 0.3);
    await eachHolds([funded, own], [[0.3], [0.3, 0.2]]);
  });

  it('is served at once while the others hang, are away or are slow', async () => {
    const faults = ['frozen', 'hang_not_executed', 'link_down', 'slow'];
    const [leader, ...followers] = await accounts({}, ...faults.map(() => ({})), {});
    const sound = followers.at(-1);
    await copier(leader, followers);
    await settle();
    for (const [index, fault] of faults.entries()) await followers[index].inject(fault, { ms: 20_000 });

    const position = await open(leader, 0.3);
    await stack.time.sleep(500);
    expect(await lotsOf(sound)).toEqual([0.3]);
    await close(leader, position);
    await stack.time.sleep(500);
    expect(await lotsOf(sound)).toEqual([]);

    // The slow order fills after the leader has closed, and must not stay.
    await stack.time.sleep(21_000);
    await holds(followers[3], []);
    expect(await followers[3].sends()).toBe(2);
  });

  it('copies nothing until a person confirms, where its firm forbids copying in', async () => {
    const [leader, funded, own] = await accounts({}, {}, {});
    await bodyOf(funded.put('/limits', { copy_in: false }));
    const { id, logs } = await copier(leader, [funded, own]);
    await open(leader, 0.3);
    await logs(funded, { reason: 'unconfirmed' });
    const confirm = `/v1/copiers/${id}/followers/${funded.id}/confirm`;
    expect((await stack.api.post(confirm)).status).toBe(403);
    await bodyOf((await asPerson()).post(confirm));
    await open(leader, 0.2);
    await eachHolds([funded, own], [[0.2], [0.3, 0.2]]);
  });
});
