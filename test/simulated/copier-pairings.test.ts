/** How a copy follows its leader's position, between hedging and netting accounts. */
import { describe, expect, it } from 'vitest';
import { makeDice } from '../chaos/dice.mjs';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
  GOLD,
  MODES,
  NETTING,
  allHold,
  close,
  copyingOn,
  eachHolds,
  holds,
  hundredths,
  lotsOf,
  moveTo,
  netOf,
  open,
  setLevels,
  shows,
  sized,
  ticketOf,
} from './copying.js';

const stack = await useSimulatedStack({ workers: 1, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { accounts, copier, settle, asPerson } = copyingOn(stack);

describe.each(MODES)('a %s leader, with a hedging and a netting follower at half its size', (margin_mode) => {
  async function scene() {
    const [leader, ...followers] = await accounts({ margin_mode }, {}, NETTING);
    await copier(
      leader,
      followers.map((follower) => sized(follower, 'lots', 0.5)),
    );
    const allShow = async (position: object) => {
      for (const follower of followers) await shows(follower, [position]);
    };
    return { leader, followers, allShow };
  }

  it('is followed through an add, partial closes and a close', async () => {
    const { leader, followers } = await scene();
    const first = await open(leader, 1);
    await allHold(followers, [0.5]);
    const second = await open(leader, 0.6);
    await eachHolds(followers, [[0.5, 0.3], [0.8]]);
    await close(leader, first, 0.4);
    await eventually(async () => expect(await Promise.all(followers.map(netOf))).toEqual([0.6, 0.6]));
    if (second !== first) {
      await close(leader, second);
      await allHold(followers, [0.3]);
    }
    await close(leader, first);
    await allHold(followers, []);
  });

  it('is followed as it sets, moves and removes its stop and target, and when its stop is hit', async () => {
    const { leader, followers, allShow } = await scene();
    const position = await open(leader, -1, { sl: 1.11 });
    await allShow({ type: 'sell', sl: 1.11, tp: 0 });
    for (const levels of [
      { sl: 1.11, tp: 1.08 },
      { sl: 1.12, tp: 1.07 },
      { sl: 0, tp: 0 },
      { sl: 1.105, tp: 0 },
    ]) {
      await setLevels(leader, position, levels);
      await allShow(levels);
    }
    // Only the leader's broker quotes the spike.
    await moveTo([leader], 1.106);
    await allHold(followers, []);
  });

  if (margin_mode === 'hedging') {
    it('is followed through a hedge and a close-by', async () => {
      const { leader, followers } = await scene();
      const long = await open(leader, 1);
      const short = await open(leader, -0.4);
      await eachHolds(followers, [[0.5, -0.2], [0.3]]);
      const sends = await followers[1].sends();
      await bodyOf(leader.post(`/positions/${long}/close-by`, { position_by: short }));
      await allHold(followers, [0.3]);
      await settle();
      // The net has not changed, so the netting follower pays no spread.
      expect(await followers[1].sends()).toBe(sends);
      await close(leader, long);
      await allHold(followers, []);
    });

    it('is followed into a hedge that outweighs its position, and out of it', async () => {
      const { leader, followers } = await scene();
      await open(leader, 0.4, { sl: 1.09 });
      await allHold(followers, [0.2]);
      const short = await open(leader, -1, { sl: 1.11 });
      await eachHolds(followers, [[0.2, -0.5], [-0.3]]);
      await shows(followers[1], [{ sl: 1.11 }]);
      await close(leader, short);
      for (const follower of followers) await shows(follower, [{ type: 'buy', volume: 0.2, sl: 1.09 }]);
    });
  } else {
    it('is followed through a reversal in one deal', async () => {
      const { leader, followers, allShow } = await scene();
      await open(leader, 1, { sl: 1.09 });
      await allHold(followers, [0.5]);
      const turned = await open(leader, -1.6, { sl: 1.11 });
      await allShow({ type: 'sell', volume: 0.3, sl: 1.11 });
      await close(leader, turned);
      await allHold(followers, []);
    });
  }
});

describe.each(MODES)('a %s follower', (margin_mode) => {
  it('ends a link for good by its own close, stop or kill switch, and goes on with other trades', async () => {
    const prices = { EURUSD: [1.1, 1.1001], XAUUSD: [2400, 2400.2] };
    const [leader, ...followers] = await accounts({ ...NETTING, prices }, ...Array(3).fill({ margin_mode, prices }));
    const [byHand, stopped, killed] = followers;
    await copier(leader, followers);
    const position = await open(leader, 0.5, { sl: 1.099 });
    for (const follower of followers) await shows(follower, [{ volume: 0.5, sl: 1.099 }]);

    await close(byHand, await ticketOf(byHand));
    await moveTo([stopped], 1.0989);
    await moveTo([stopped], 1.1);
    await bodyOf(killed.post('/kill-switch'));
    await allHold(followers, []);
    await bodyOf((await asPerson()).delete(`/v1/accounts/${killed.id}/kill-switch`));

    await open(leader, 0.2, { sl: 1.098 });
    await close(leader, position, 0.1);
    await open(leader, 0.1, GOLD);
    await settle();
    for (const follower of followers) await shows(follower, [{ symbol: 'XAUUSD' }]);
    await close(leader, position);
    await open(leader, 0.4);
    await allHold(followers, [0.1, 0.4]);
  });

  it('keeps its own trades as they are, on the same symbol too', async () => {
    const prices = { EURUSD: [1.1, 1.1001], XAUUSD: [2400, 2400.2] };
    const [leader, follower] = await accounts({ prices }, { margin_mode, prices });
    await open(follower, 0.7, { sl: 1.05, tp: 1.15 });
    await follower.manual({ action: 'open', ...GOLD, type: 'buy_limit', volume: 0.1, price: 2000 });
    const own = [await follower.positions(), await follower.orders()];
    const { logs } = await copier(leader, [follower]);

    const positions = [await open(leader, 0.3, { sl: 1.09 }), await open(leader, -0.2), await open(leader, 0.1, GOLD)];
    // On a netting account a copy would merge with the follower's own position, so there is none.
    if (margin_mode === 'netting') await logs(follower, { reason: 'symbol_shared' });
    await holds(follower, margin_mode === 'netting' ? [0.7, 0.1] : [0.7, 0.3, -0.2, 0.1]);
    await setLevels(leader, positions[0], { sl: 1.095 });
    await settle();
    for (const position of positions) await close(leader, position);
    await settle();
    await holds(follower, [0.7]);
    expect([await follower.positions(), await follower.orders()]).toEqual(own);
  });
});

describe('a netting follower that adds to a copy by hand', () => {
  it('keeps what it added when the leader closes', async () => {
    const [leader, follower] = await accounts({}, NETTING);
    await copier(leader, [follower]);
    const position = await open(leader, 0.3);
    await holds(follower, [0.3]);
    await open(follower, 0.5);
    await close(leader, position);
    await holds(follower, [0.5]);
    await settle();
    expect(await lotsOf(follower)).toEqual([0.5]);
  });
});

describe('a paused copier', () => {
  it('opens nothing, still closes, and does not catch up when it is resumed', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    const paused = await copier(leader, followers);
    const position = await open(leader, 0.5);
    await allHold(followers, [0.5]);
    await bodyOf(paused.post('/pause'));
    await open(leader, 0.1);
    await close(leader, position, 0.2);
    await allHold(followers, [0.3]);
    await close(leader, position);
    await allHold(followers, []);

    await open(leader, 0.2);
    await bodyOf(paused.post('/resume'));
    await open(leader, 0.4);
    await settle();
    await allHold(followers, [0.4]);
  });
});

describe('a netting follower', () => {
  it('does not open a hedged position again after its kill switch, though that found nothing to close', async () => {
    const [leader, killed, other] = await accounts({}, NETTING, NETTING);
    await copier(leader, [killed, other]);
    await open(leader, 0.4);
    await allHold([killed, other], [0.4]);
    const hedge = await open(leader, -0.4);
    await allHold([killed, other], []);
    await bodyOf(killed.post('/kill-switch'));
    await bodyOf((await asPerson()).delete(`/v1/accounts/${killed.id}/kill-switch`));

    await close(leader, hedge);
    const later = await open(leader, 0.1);
    await settle();
    await eachHolds([killed, other], [[0.1], [0.5]]);
    await close(leader, later);
    await eachHolds([killed, other], [[], [0.4]]);
  });

  it('holds the net of its hedging twin after every step of a random walk', async () => {
    const dice = makeDice('netting twin');
    const [leader, hedging, netting] = await accounts({}, {}, NETTING);
    await copier(leader, [sized(hedging, 'lots', 0.37), sized(netting, 'lots', 0.37)]);
    for (let step = 0; step < 15; step++) {
      // One to three trades at a time, so that some reach the copier together.
      for (let trades = dice.between(1, 3); trades > 0; trades--) {
        const held = await leader.positions();
        const { ticket, volume } = held[dice.between(0, 4)] ?? {};
        if (!ticket) await open(leader, (dice.pick([1, -1]) * dice.between(1, 100)) / 100);
        else await close(leader, ticket, dice.pick([volume, dice.between(1, hundredths(volume)) / 100]));
      }
      const shares = (await lotsOf(leader)).map((lots) => Math.trunc((hundredths(lots) * 37) / 100)).filter(Boolean);
      const net = shares.reduce((sum, share) => sum + share, 0);
      await eachHolds([hedging, netting], [shares.map((share) => share / 100), net === 0 ? [] : [net / 100]]);
    }
  });
});

describe('the stop of a netted copy', () => {
  it("is the widest of its positions' stops, so that the nearest does not close them all", async () => {
    const [leader, follower] = await accounts({}, NETTING);
    await copier(leader, [follower]);
    await open(leader, 0.3, { sl: 1.09 });
    await open(leader, 0.2, { sl: 1.08 });
    await shows(follower, [{ volume: 0.5, sl: 1.08 }]);
    await moveTo([follower, leader], 1.089);
    await shows(follower, [{ volume: 0.2, sl: 1.08 }]);
  });

  it('takes no account of a position whose copy was too small or refused', async () => {
    const [leader, follower] = await accounts({}, NETTING);
    await copier(leader, [{ ...sized(follower, 'lots', 0.5), max_lots: 1 }]);
    const copied = await open(leader, 1);
    const missed = [await open(leader, 0.01), await open(leader, 4)];
    await settle();
    await setLevels(leader, copied, { sl: 1.09 });
    await shows(follower, [{ volume: 0.5, sl: 1.09 }]);
    for (const position of missed) await setLevels(leader, position, { sl: 1.05 });
    await settle();
    await shows(follower, [{ volume: 0.5, sl: 1.09 }]);
  });
});

describe("the leader's levels", () => {
  it('reach each copy that a hedging follower has of a netted position', async () => {
    const [leader, follower] = await accounts(NETTING, {});
    await copier(leader, [follower]);
    await open(leader, 0.3, { sl: 1.09 });
    await holds(follower, [0.3]);
    await open(leader, 0.2, { sl: 1.08, tp: 1.12 });
    await shows(follower, Array(2).fill({ sl: 1.08, tp: 1.12 }));
  });

  it('are tightened but not widened while the copier is paused', async () => {
    const [leader, follower] = await accounts({}, {});
    const { post, logs } = await copier(leader, [follower]);
    const position = await open(leader, 0.3, { sl: 1.09 });
    await holds(follower, [0.3]);
    await bodyOf(post('/pause'));
    await setLevels(leader, position, { sl: 1.08 });
    await logs(follower, { message: expect.stringMatching(/not widened/) });
    await shows(follower, [{ sl: 1.09 }]);
    await setLevels(leader, position, { sl: 1.095 });
    await shows(follower, [{ sl: 1.095 }]);
  });

  it('open no copy if its broker would refuse the stop, and a target that it refuses holds back no stop', async () => {
    const [leader, follower] = await accounts({}, { stops_level: 200 });
    const { logs } = await copier(leader, [follower]);
    await open(leader, 0.1, { sl: 1.099 });
    await logs(follower, { reason: 'invalid_stops' });
    const position = await open(leader, 0.3);
    await holds(follower, [0.3]);
    await setLevels(leader, position, { sl: 1.09, tp: 1.101 });
    await shows(follower, [{ volume: 0.3, sl: 1.09, tp: 0 }]);
  });

  it('leave a follower with few requests a day enough of them to close', async () => {
    const [leader, follower] = await accounts({}, {});
    await bodyOf(follower.put('/limits', { max_requests_per_day: 12 }));
    await copier(leader, [follower]);
    const position = await open(leader, 0.3, { sl: 1.09 });
    for (let pips = 1; pips <= 15; pips++) {
      await stack.time.sleep(300);
      await setLevels(leader, position, { sl: (10_900 + pips) / 10_000 });
    }
    expect((await follower.positions())[0].sl).toBeGreaterThan(1.09);
    await close(leader, position);
    await holds(follower, []);
    expect(await follower.sends()).toBeLessThan(12);
  });
});

describe('a follower whose account closes first in, first out', () => {
  it('is not left open when the leader closes its newer position', async () => {
    const [leader, follower] = await accounts({}, { fifo_close: true });
    await copier(leader, [follower]);
    const [older, newer] = [await open(leader, 0.3), await open(leader, 0.2)];
    await holds(follower, [0.3, 0.2]);
    await close(leader, newer);
    await eventually(async () => expect(await netOf(follower)).toBe(0.3));
    await close(leader, older);
    await holds(follower, []);
  });
});

describe('an account that follows two leaders', () => {
  it('keeps their copies apart, and on a netting account leaves a symbol to the first', async () => {
    const [one, other, ...followers] = await accounts({}, {}, {}, NETTING);
    await copier(one, followers);
    const { logs } = await copier(other, followers);
    const first = await open(one, 0.3);
    await allHold(followers, [0.3]);
    const second = await open(other, 0.3);
    await logs(followers[1], { reason: 'symbol_shared' });
    await eachHolds(followers, [[0.3, 0.3], [0.3]]);
    await close(other, second);
    await settle();
    await allHold(followers, [0.3]);
    await close(one, first);
    await allHold(followers, []);
  });
});

describe.each(MODES)('a %s follower with open copies', (margin_mode) => {
  const rejoin = ({ post }, follower) => bodyOf(post('/followers', sized(follower.id, 'lots', 1)));

  it.each([
    ['follow', [0.5], 0.7],
    ['close', [], 0.2],
  ])('that is taken off with copies=%s and added again doubles nothing', async (copies, left, together) => {
    const [leader, follower, other] = await accounts({}, { margin_mode }, {});
    const copying = await copier(leader, [follower, other]);
    const first = await open(leader, 0.5);
    await holds(follower, [0.5]);
    await bodyOf(copying.delete(`/followers/${follower.id}?copies=${copies}`));
    await holds(follower, left);
    await rejoin(copying, follower);
    const second = await open(leader, 0.2);
    await eventually(async () => expect(await netOf(follower)).toBe(together));
    for (const position of [first, second]) await close(leader, position);
    await holds(follower, []);
  });

  it('that closes them, is taken off and is added again gets the next copy in full', async () => {
    const [leader, follower, other] = await accounts({}, { margin_mode }, {});
    const copying = await copier(leader, [follower, other]);
    await open(leader, 0.5);
    await holds(follower, [0.5]);
    await close(follower, await ticketOf(follower));
    await eventually(async () => expect((await ownershipOf(follower)).lanes).toEqual([]));
    await bodyOf(copying.delete(`/followers/${follower.id}?copies=leave`));
    await rejoin(copying, follower);
    const next = await open(leader, 0.2);
    await holds(follower, [0.2]);
    await close(leader, next);
    await holds(follower, []);
    expect((await ownershipOf(follower)).copies).toEqual([]);
  });

  it('keeps their side and ratio when it is reversed and sized anew', async () => {
    const [leader, follower] = await accounts({}, { margin_mode });
    const { patch } = await copier(leader, [follower]);
    const first = await open(leader, 1);
    await holds(follower, [1]);
    await bodyOf(patch(`/followers/${follower.id}`, { reverse: true, sizing: { mode: 'lots', multiplier: 3 } }));
    await close(leader, first, 0.5);
    await holds(follower, [0.5]);
    const second = await open(leader, 0.1);
    await holds(follower, margin_mode === 'netting' ? [0.2] : [0.5, -0.3]);
    await close(leader, first);
    await holds(follower, [-0.3]);
    await close(leader, second);
    await holds(follower, []);
  });
});

async function ownershipOf({ id }) {
  const [{ ownership }] = await stack.sql('SELECT ownership FROM lane_books WHERE account_id = ?', [id]);
  return typeof ownership === 'string' ? JSON.parse(ownership) : ownership;
}
