/** A copier whose terminals are away, or answer late or wrongly. */
import { describe, expect, it } from 'vitest';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
  NETTING,
  allHold,
  close,
  copyingOn,
  eachHolds,
  holds,
  lotsOf,
  lotsOfEach,
  netOf,
  open,
  setLevels,
  shows,
  sized,
} from './copying.js';

const stack = await useSimulatedStack({ workers: 1, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { accounts, copier, settle } = copyingOn(stack);

describe('an outage', () => {
  const down = (accounts) => Promise.all(accounts.map((account) => account.inject('link_down')));
  const up = (accounts) => Promise.all(accounts.map((account) => account.clearFaults()));

  it.each([
    ['the leader', (leader) => down([leader]), (leader) => up([leader])],
    ['the followers', (_, followers) => down(followers), (_, followers) => up(followers)],
    ['the gateway', () => stack.workers[0].stop(), () => stack.workers[0].start()],
  ])('of %s ends with what the leader closed closed, and nothing old opened', async (_, begin, end) => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    await copier(leader, followers);
    const [closed, reduced] = [await open(leader, 0.1), await open(leader, 0.8)];
    await eachHolds(followers, [[0.1, 0.8], [0.9]]);

    await begin(leader, followers);
    await close(leader, closed);
    await close(leader, reduced, 0.3);
    await setLevels(leader, reduced, { sl: 1.09 });
    await open(leader, 2, { sl: 1.09 });
    await settle();
    await stack.time.skipTo(stack.time.nowMs() + 1_800_000);
    await end(leader, followers);

    for (const follower of followers) await shows(follower, [{ volume: 0.5, sl: 1.09 }]);
    await open(leader, 0.2);
    await eachHolds(followers, [[0.5, 0.2], [0.7]]);
  });

  it('in which the leader cannot be read closes nothing', async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [follower]);
    const position = await open(leader, 0.3);
    await holds(follower, [0.3]);
    for (const fault of ['read_none', 'link_down', 'terminal_restart']) {
      await leader.inject(fault, { count: 100_000 });
      await stack.time.sleep(8000);
      await leader.clearFaults();
      await settle();
      expect([fault, await lotsOf(follower), await follower.sends()]).toEqual([fault, [0.3], 1]);
    }
    await close(leader, position);
    await holds(follower, []);
  });
});

const order = (account, type: string, volume: number) => bodyOf(account.placeOrder({ symbol: 'EURUSD', type, volume }));
const netsTo = (followers, lots: number) =>
  eventually(async () => expect(await Promise.all(followers.map(netOf))).toEqual(followers.map(() => lots)));

describe("a netting leader's trouble", () => {
  it.each([
    ['lag_positions', { ms: 3000 }],
    ['lag_deals', { ms: 3000 }],
    ['lag_all', { ms: 3000 }],
    ['late_fill', { ms: 1000 }],
    ['several_deals', {}],
    ['history_empty', { count: 3 }],
    ['read_none', { count: 2 }],
    ['zero_tick', { count: 2 }],
    ['comment_blank', {}],
    ['clock_shift', {}],
    ['frozen', { ms: 3000 }],
  ])('with %s changes nothing about an open, an add, a partial close, a reversal and a close', async (fault, terms) => {
    const [leader, ...followers] = await accounts(NETTING, {}, NETTING);
    await copier(
      leader,
      followers.map((follower) => sized(follower, 'lots', 0.5)),
    );
    const meetsOnlySends = /^(lag|late|several|comment)/.test(fault);
    for (const [lots, copied] of [
      [1, 0.5],
      [0.6, 0.8],
      [-0.8, 0.4],
      [-1.4, -0.3],
      [0.6, 0],
    ]) {
      await leader.inject(fault, terms);
      if (meetsOnlySends) await order(leader, lots > 0 ? 'buy' : 'sell', Math.abs(lots));
      else await open(leader, lots);
      await netsTo(followers, copied);
      // The leader takes no further order until this one has been found in its records.
      if (fault === 'late_fill') await stack.time.sleep(5000);
    }
    await settle();
    expect([await lotsOfEach(followers), await followers[1].sends()]).toEqual([[[], []], 6]);
  });

  it('with a partial fill gives copies of what was filled', async () => {
    const [leader, ...followers] = await accounts(NETTING, {}, NETTING);
    await copier(leader, followers);
    await leader.inject('partial_fill', { count: 2 });
    await order(leader, 'buy', 1);
    await allHold(followers, [0.5]);
    await order(leader, 'sell', 0.4);
    await allHold(followers, [0.3]);
  });

  it('with a history that trails does not keep an old position from being turned round', async () => {
    const [leader, ...followers] = await accounts(NETTING, {}, NETTING);
    await copier(leader, followers);
    await open(leader, 1);
    await allHold(followers, [1]);
    await stack.time.skipTo(stack.time.nowMs() + 120_000);
    await leader.inject('lag_deals', { ms: 60_000 });
    await order(leader, 'sell', 1.6);
    await allHold(followers, [-0.6]);
  });

  it('with a clock that is set back changes nothing', async () => {
    const [leader, follower] = await accounts(NETTING, NETTING);
    await leader.inject('clock_shift');
    await copier(leader, [follower]);
    const position = await open(leader, 1);
    await holds(follower, [1]);
    await stack.time.sleep(20_000);
    await leader.clearFaults();
    await close(leader, position, 0.4);
    await holds(follower, [0.6]);
    await stack.time.sleep(20_000);
    await open(leader, 0.2);
    await holds(follower, [0.8]);
  });
});

describe('a history that is empty after an outage', () => {
  async function afterOutage(leader, trade: () => Promise<unknown>, lastly?: () => Promise<unknown>) {
    await stack.workers[0].stop();
    await trade();
    await stack.time.skipTo(stack.time.nowMs() + 600_000);
    await lastly?.();
    await leader.inject('history_empty', { count: 100_000 });
    await stack.workers[0].start();
    await stack.time.sleep(8000);
  }

  it('does not let an old add pass for new, along with a new one', async () => {
    const [leader, follower] = await accounts(NETTING, NETTING);
    await copier(leader, [follower]);
    await open(leader, 1);
    await holds(follower, [1]);
    await afterOutage(
      leader,
      () => open(leader, 2),
      () => open(leader, 0.1),
    );
    await leader.clearFaults();
    await settle();
    await holds(follower, [1.1]);
  });

  it('does not let a hedge that was closed long ago open lots on a netting follower', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    await copier(leader, followers);
    await open(leader, 1);
    const hedge = await open(leader, -0.4);
    await eachHolds(followers, [[1, -0.4], [0.6]]);
    await afterOutage(leader, () => close(leader, hedge));
    await holds(followers[0], [1]);
    await settle();
    expect(await lotsOf(followers[1])).toEqual([0.6]);
  });

  it('does not keep the close of the last position from being followed', async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [follower]);
    const position = await open(leader, 1);
    await holds(follower, [1]);
    await afterOutage(leader, () => close(leader, position));
    await holds(follower, []);
  });
});

describe('a follower that is away', () => {
  it('when the copier first sees it follows all the same', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    for (const follower of followers) await bodyOf(follower.post('/stop'));
    await stack.workers[0].stop();
    await stack.workers[0].start();
    await copier(leader, followers);
    const first = await open(leader, 0.3, { sl: 1.09 });
    await settle();
    for (const follower of followers) await bodyOf(follower.post('/start'));
    await stack.time.sleep(5000);
    const second = await open(leader, 0.2, { sl: 1.08 });
    await open(leader, 0.1, { sl: 1.07 });
    await shows(followers[0], [
      { volume: 0.2, sl: 1.08 },
      { volume: 0.1, sl: 1.07 },
    ]);
    await close(leader, first);
    await close(leader, second);
    await allHold(followers, [0.1]);
  });

  it("while the leader's stop trails gets the last stop, and not each one", async () => {
    const [leader, follower] = await accounts({}, {});
    await copier(leader, [follower]);
    const position = await open(leader, 0.3, { sl: 1.09 });
    await shows(follower, [{ sl: 1.09 }]);
    await follower.inject('link_down');
    for (let pips = 1; pips <= 12; pips++) {
      await setLevels(leader, position, { sl: (10_900 + pips) / 10_000 });
      await stack.time.sleep(300);
    }
    await follower.clearFaults();
    await shows(follower, [{ sl: 1.0912 }]);
    expect(await follower.sends()).toBeLessThanOrEqual(3);
  });
});

describe("a copier's log", () => {
  it('loses its lines and their deliveries after 30 days, but for those of an open position', async () => {
    const [leader, follower] = await accounts({}, {});
    const { id, get } = await copier(leader, [follower]);
    const [closed, kept] = [await open(leader, 0.1), await open(leader, 0.2)];
    await holds(follower, [0.1, 0.2]);
    await close(leader, closed);
    await holds(follower, [0.2]);
    await settle();
    await stack.time.skipTo(stack.time.nowMs() + 31 * 86_400_000);
    await eventually(async () =>
      expect((await bodyOf(get('/log'))).items).toMatchObject([{ kind: 'open', lots: 0.2 }]),
    );
    expect(await stack.sql('SELECT id FROM deliveries WHERE owner_id = ?', [id])).toHaveLength(1);
    await close(leader, kept);
    await holds(follower, []);
  });
});
