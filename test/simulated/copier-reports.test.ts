/** Failures that users have reported of other trade copiers, each under the conditions in which it happened. */
import { describe, expect, it } from 'vitest';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
  NETTING,
  allHold,
  close,
  copyingOn,
  eachHolds,
  holds,
  lotsOfEach,
  moveTo,
  open,
  sendsOfEach,
  shows,
} from './copying.js';

const stack = await useSimulatedStack({ workers: 2, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { account, accounts, copier, settle } = copyingOn(stack);

describe('entries', () => {
  // https://github.com/kr0st/trade_replicator/issues/3
  it('does not copy one order several times when several machines run the copier', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING, {});
    await copier(leader, followers);
    await followers[2].inject('timeout_executed');
    await open(leader, 0.3);
    await allHold(followers, [0.3]);

    // Both workers start afresh at once, and both find a position that has been copied and one that has not.
    await Promise.all(stack.workers.map((worker) => worker.stop()));
    await open(leader, 0.2);
    await Promise.all(stack.workers.map((worker) => worker.start()));
    const held = [[0.2, 0.3], [0.5], [0.2, 0.3]];
    await eachHolds(followers, held);
    await settle();
    expect(await lotsOfEach(followers)).toEqual(held);
    expect(await sendsOfEach(followers)).toEqual([2, 2, 2]);
  });

  // https://github.com/jiowcl/MQL-CopyTrade/issues/16
  it('loses no order when several are opened at once', async () => {
    const [leader, hedging, netting] = await accounts({}, {}, NETTING);
    await copier(leader, [hedging, netting]);
    await hedging.inject('slow', { ms: 1000 });
    // Some are alike in everything but their tickets.
    const lots = [0.1, 0.1, 0.1, 0.1, 0.2, 0.2, 0.3, 0.4];
    await Promise.all(lots.map((each) => open(leader, each)));
    await eachHolds([hedging, netting], [lots, [1.5]]);
  });

  // https://github.com/jiowcl/MQL-CopyTrade/issues/11
  it("does not see a trade and then fail to open it, whatever the follower's broker demands of an order", async () => {
    const [leader, ...followers] = await accounts(
      {},
      { filling: 'fok' },
      { filling: 'ioc' },
      { execution: 'instant' },
      {},
    );
    await followers[2].inject('requote');
    await followers[3].inject('no_stops_on_entry');
    await copier(leader, followers);
    await open(leader, 0.3, { sl: 1.09, tp: 1.12 });
    for (const follower of followers) await shows(follower, [{ type: 'buy', volume: 0.3, sl: 1.09, tp: 1.12 }]);
  });

  // https://github.com/MohammedRashad/Crypto-Copy-Trader/issues/44
  it('never misses a trade in silence', async () => {
    const [leader, rejecting, poor, closed, away] = await accounts({}, {}, { balance: 100 }, {}, {});
    const { logs } = await copier(leader, [rejecting, poor, closed, away], { max_age_s: 5 });
    await rejecting.inject('reject', { count: 100 });
    await closed.inject('market_closed');
    await away.inject('link_down');
    await open(leader, 1);

    const missed = [
      [rejecting, 'rejected'],
      [poor, 'no_margin'],
      [closed, 'market_closed'],
      [away, 'account_not_connected'],
    ];
    for (const [follower, reason] of missed)
      await logs(follower, { reason, message: expect.stringMatching(/\w+ \w+/) });
    await eventually(async () => {
      const { items } = await bodyOf(stack.api.get('/v1/notices'));
      const told = items.filter(({ kind }) => kind === 'delivery_failed').map(({ account }) => account);
      expect(told).toEqual(expect.arrayContaining(missed.map(([{ id }]) => id)));
    });
  });

  // https://github.com/vobornik/mt4-trade-copy/issues/8
  it('does not stop at a suffix: EURUSD reaches EURUSD.vip with nothing to set', async () => {
    const [leader, follower] = await accounts({}, { symbol_suffix: '.vip' });
    await copier(leader, [follower]);
    const position = await open(leader, 0.3);
    await shows(follower, [{ symbol: 'EURUSD.vip', volume: 0.3 }]);
    await close(leader, position);
    await holds(follower, []);
  });
});

describe('exits', () => {
  // https://github.com/jiowcl/MQL-CopyTrade/pull/15
  it('does not miss a second partial close, even where the broker wipes comments', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    for (const follower of followers) await follower.inject('comment_blank');
    await copier(
      leader,
      followers.map((account) => ({ account, sizing: { mode: 'lots', multiplier: 2 } })),
    );
    const position = await open(leader, 1);
    await allHold(followers, [2]);
    for (const left of [1.5, 1, 0.5]) {
      await close(leader, position, 0.25);
      await allHold(followers, [left]);
    }
    await close(leader, position);
    await allHold(followers, []);
  });

  // https://github.com/wait4signal/sharing-is-caring/issues/21
  it('leaves no losing copy open when the leader closes everything', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    await copier(leader, followers);
    const lots = [0.1, 0.2, 0.3, 0.4, 0.5];
    for (const each of lots) await open(leader, each);
    await eachHolds(followers, [lots, [1.5]]);
    await moveTo([leader, ...followers], 1.08);
    // 201 pips down, at 10 a pip for each lot.
    await shows(followers[1], [{ profit: -3015 }]);

    await bodyOf(leader.post('/positions/close'));
    await allHold(followers, []);
  });
});

describe('sizes', () => {
  // https://github.com/wait4signal/sharing-is-caring/issues/4
  it('does not turn 0.01 lots into 1 where the leverage differs', async () => {
    const [leader, same, byEquity] = await accounts({ leverage: 5 }, { leverage: 500 }, { leverage: 500 });
    await copier(leader, [same, { account: byEquity, sizing: { mode: 'equity', multiplier: 1 } }]);
    await open(leader, 0.01);
    await allHold([same, byEquity], [0.01]);
  });

  // https://github.com/vobornik/mt4-trade-copy/issues/12
  it('does not vary the lots of a same-size copy as funds and prices change', async () => {
    const [leader, follower] = await accounts({}, { balance: 33_333.33 });
    await copier(leader, [follower]);
    const changes = [
      () => follower.transfer({ amount: 50_000 }),
      () => leader.transfer({ amount: -70_000 }),
      () => moveTo([leader, follower], 1.13),
    ];
    // In floating point, 0.29 and 0.57 come to just under 29 and 57 steps.
    const lots = [0.29, 0.57, 0.07];
    for (const [index, change] of changes.entries()) {
      await change();
      await open(leader, lots[index]);
      await holds(follower, lots.slice(0, index + 1));
    }
  });

  // https://github.com/MohammedRashad/Crypto-Copy-Trader/issues/29
  it('does not size the next copy from an old balance', async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [{ account: follower, sizing: { mode: 'balance', multiplier: 1 } }]);
    await open(leader, 1);
    await holds(follower, [1]);

    // From the old balance it would be 8 lots, for which 5,000 is too little margin.
    await follower.transfer({ amount: -95_000 });
    await open(leader, 8);
    await holds(follower, [1, 0.4]);

    await leader.transfer({ amount: 100_000 });
    await open(leader, 8);
    await holds(follower, [1, 0.4, 0.2]);
  });
});

describe('pending orders', () => {
  // https://github.com/jiowcl/MQL-CopyTrade/pull/14
  it("does not act on a pending order's old price after the leader has moved it", async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [follower]);
    const limit = { action: 'open', symbol: 'EURUSD', type: 'buy_limit', volume: 0.3, price: 1.095, sl: 1.09 };
    const { order } = await leader.manual(limit);
    await settle();
    await leader.manual({ action: 'modify', order, price: 1.085, sl: 1.08 });
    await moveTo([follower, leader], 1.094);
    await settle();
    expect([await follower.sends(), await follower.orders()]).toEqual([0, []]);

    await moveTo([follower, leader], 1.0849);
    await shows(follower, [{ type: 'buy', volume: 0.3, price_open: 1.085, sl: 1.08 }]);
  });

  // https://www.forexfactory.com/thread/1139695
  it('does not take the fill of a pending order for a close and an open, though both have one number', async () => {
    const [leader, follower] = [await account(), await account()];
    await copier(leader, [follower]);
    const { order } = await leader.manual({
      action: 'open',
      symbol: 'EURUSD',
      type: 'buy_stop',
      volume: 0.3,
      price: 1.105,
    });
    await settle();
    await moveTo([follower, leader], 1.105);
    await shows(leader, [{ ticket: order }]);
    await holds(follower, [0.3]);
    // Past the time after which a position that is missing from the leader's list counts as closed.
    await stack.time.sleep(8000);
    expect([await lotsOfEach([follower]), await follower.sends()]).toEqual([[[0.3]], 1]);

    await close(leader, order);
    await holds(follower, []);
  });
});
