/** A copier's log, its comparison of leader and followers, and bringing followers into line. */
import { describe, expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import {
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
} from './copying.js';

const stack = await useSimulatedStack({ workers: 1, env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { accounts, copier, settle } = copyingOn(stack);

const logOf = async (made, query = '') => (await bodyOf(made.get(`/log${query}`))).items;
const compare = (made, query = '') => bodyOf(made.get(`/comparison${query}`));
const align = (made, input = {}) => bodyOf(made.post('/alignment', input));
const of = (list, { id }) => list.find(({ account }) => account === id);
const codesOf = ({ copies }) => copies.flatMap(({ differences }) => differences.map(({ code }) => code));

/** Waits until each follower differs in exactly these ways. Resolves with the comparison. */
async function differ(made, followers, codes: string[][]) {
  let comparison;
  await eventually(async () => {
    comparison = await compare(made);
    expect(comparison.summary).not.toMatch(/yet to take up/);
    expect(followers.map((follower) => codesOf(of(comparison.followers, follower)))).toEqual(codes);
  });
  return comparison;
}

/** A copier that was made after its leader had opened these positions. */
async function startedLate(leader, followers, lots: number[], rules = {}) {
  const positions = [];
  for (const each of lots) positions.push(await open(leader, each));
  await settle();
  const made = await copier(leader, followers, rules);
  await eventually(async () => expect(await logOf(made)).toHaveLength(lots.length));
  return { made, positions };
}

describe('the log', () => {
  it("has each copy's delay, and a slippage that is above 0 where its price was worse", async () => {
    const [leader, same, reversed] = await accounts({}, NETTING, {});
    const made = await copier(leader, [same, { account: reversed, reverse: true }]);
    await moveTo([leader], 1.1);
    await moveTo([same, reversed], 1.1003);
    const position = await open(leader, 0.5);
    await eachHolds([same, reversed], [[0.5], [-0.5]]);
    await close(leader, position);
    await eachHolds([same, reversed], [[], []]);
    await settle();

    const [closed, opened] = await logOf(made);
    expect([opened.summary, closed.summary]).toEqual([
      'The leader bought 0.5 lots of EURUSD at 1.1001.',
      'The leader closed its EURUSD buy of 0.5 lots at 1.1.',
    ]);
    const figures = ({ side, lots, price, slippage, slippage_pips }) => [side, lots, price, slippage, slippage_pips];
    expect([opened, closed].flatMap(({ copies }) => [same, reversed].map((each) => figures(of(copies, each))))).toEqual(
      [
        ['buy', 0.5, 1.1004, 0.0003, 3],
        ['sell', 0.5, 1.1003, -0.0002, -2],
        ['buy', 0.5, 1.1003, -0.0003, -3],
        ['sell', 0.5, 1.1004, 0.0004, 4],
      ],
    );

    const first = await bodyOf(made.get(`/log?limit=1&follower=${same.id}`));
    const second = await bodyOf(made.get(`/log?limit=1&follower=${same.id}&before=${first.next}`));
    expect(first.items).toEqual([{ ...closed, copies: [of(closed.copies, same)] }]);
    expect(second).toEqual({ items: [{ ...opened, copies: [of(opened.copies, same)] }], next: null });
  });

  it('says why a trade was skipped, and shows an entry that waited for its stop once, with its delay', async () => {
    const [leader, paused, byRisk] = await accounts({}, {}, {});
    const risk = { account: byRisk, sizing: { mode: 'risk', multiplier: 1 } };
    const made = await copier(leader, [paused, risk], { filters: { side: 'buy' } });
    await bodyOf(made.patch(`/followers/${paused.id}`, { paused: true }));
    await open(leader, -0.1);
    const position = await open(leader, 0.2);
    await made.logs(byRisk, { state: 'queued', message: expect.stringMatching(/waits for the leader to set one/) });
    await stack.time.sleep(3000);
    await setLevels(leader, position, { sl: 1.09 });
    await made.logs(byRisk, { state: 'done', side: 'buy' });

    const [bought, sold, ...others] = await logOf(made);
    expect(others).toEqual([]);
    expect(sold).toMatchObject({ skipped: 'The copier copies only trades on the other side.', copies: [] });
    expect(of(bought.copies, paused)).toMatchObject({ state: 'refused', reason: 'target_disabled', lots: null });
    const { sent_after_ms, delay_ms } = of(bought.copies, byRisk);
    expect(sent_after_ms).toBeGreaterThanOrEqual(3000);
    expect(delay_ms).toBeGreaterThanOrEqual(sent_after_ms);
    expect(delay_ms).toBeLessThan(30_000);
    expect((await logOf(made, '?copies=1'))[0]).toMatchObject({ copies: [{ account: paused.id }], more: 1 });
  });
});

describe('the comparison', () => {
  it('says where and why each follower differs, and leaves its own trades out', async () => {
    const [leader, ...followers] = await accounts({}, NETTING, {}, {}, {}, {});
    const [inLine, capped, tiny, closer, mover] = followers;
    await bodyOf(capped.put('/limits', { max_lots_per_order: 0.1 }));
    const made = await copier(leader, [
      inLine,
      capped,
      { account: tiny, sizing: { mode: 'lots', multiplier: 0.01 } },
      closer,
      mover,
    ]);
    await open(leader, 0.5, { sl: 1.09 });
    await allHold([inLine, closer, mover], [0.5]);
    await close(closer, (await closer.positions())[0].ticket);
    await setLevels(mover, (await mover.positions())[0].ticket, { sl: 1.08 });
    await open(inLine, 3, { sl: 1.09 });

    const comparison = await differ(made, followers, [
      [],
      ['own_limit'],
      ['too_small'],
      ['closed_by_itself'],
      ['levels_differ'],
    ]);
    expect(comparison.summary).toBe('4 followers differ from the leader. 1 follower is in line.');
    expect(comparison.leader).toMatchObject({
      terminal: 'connected',
      positions: [{ side: 'buy', lots: 0.5, sl: 1.09, tp: null }],
    });
    expect(of(comparison.followers, inLine)).toMatchObject({
      status: 'in_line',
      copies: [{ target: { side: 'buy', lots: 0.5 }, held: { side: 'buy', lots: 0.5 } }],
    });
    expect(followers.map((each) => of(comparison.followers, each).alignable)).toEqual([false, true, true, false, true]);

    const short = await mcpCaller(stack.url, stack.key).call('compare_copier', { copier: made.id, limit: 4 });
    expect([short.body.more, of(short.body.followers, inLine)]).toEqual([1, undefined]);
  });

  it('never shows a terminal that cannot be read as holding nothing', async () => {
    const [leader, follower] = await accounts({}, {});
    const made = await copier(leader, [follower]);
    await open(leader, 0.5);
    await differ(made, [follower], [[]]);

    await follower.inject('link_down');
    const [away] = (await differ(made, [follower], [['terminal_away']])).followers;
    expect(away).toMatchObject({ status: 'unknown', copies: [{ target: { lots: 0.5 }, held: null }] });
    expect(await align(made)).toMatchObject({ state: 'nothing_to_do', left: [{ account: follower.id }] });
    await follower.clearFaults();

    await leader.inject('link_down');
    await eventually(async () => expect((await compare(made)).leader.terminal).toBe('away'));
    expect(await compare(made)).toMatchObject({
      leader: { positions: [{ lots: 0.5, profit: null }] },
      followers: [{ status: 'unknown' }],
    });
    expect((await made.post('/alignment', {})).body.error).toBe('account_not_connected');
    await leader.clearFaults();
  });
});

describe('bringing followers into line', () => {
  it('sends nothing in a preview, and its orders once however often the review is given', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    const { made, positions } = await startedLate(leader, followers, [0.5, 0.3]);
    await differ(made, followers, [
      ['before_start', 'before_start'],
      ['before_start', 'before_start'],
    ]);

    const [preview, rival] = [await align(made), await align(made)];
    expect(preview.orders.map(({ lots }) => lots).toSorted()).toEqual([0.3, 0.3, 0.5, 0.5]);
    await settle();
    expect(await sendsOfEach(followers)).toEqual([0, 0]);

    const { review } = preview;
    const answers = await Promise.all([align(made, { review }), align(made, { review }), align(made, { review })]);
    expect(answers.map(({ state }) => state)).toEqual(['done', 'done', 'done']);
    expect(answers.filter(({ replayed }) => replayed)).toHaveLength(2);
    expect((await made.post('/alignment', { review: rival.review })).body.error).toBe('review_outdated');
    expect([await lotsOfEach(followers), await sendsOfEach(followers)]).toEqual([
      [[0.3, 0.5], [0.8]],
      [2, 2],
    ]);
    await differ(made, followers, [[], []]);
    const audited = (await bodyOf(stack.api.get('/v1/audit'))).items.filter(({ action }) => action === 'copier.align');
    expect(audited).toHaveLength(1);

    await close(leader, positions[0]);
    await eachHolds(followers, [[0.3], [0.3]]);
  });

  it('trades no more than was previewed when a share has grown, also where a copy closes netted lots', async () => {
    const [leader, ...followers] = await accounts({}, {}, NETTING);
    const byBalance = followers.map((account) => ({ account, sizing: { mode: 'balance', multiplier: 1 } }));
    const { made } = await startedLate(leader, byBalance, [-0.4]);
    await open(leader, 1);
    await eachHolds(followers, [[1], [1]]);
    await settle();
    const { review, orders } = await align(made);
    expect(orders).toMatchObject(followers.map(() => ({ action: 'open', side: 'sell', lots: 0.4 })));

    // A withdrawal from the leader doubles the followers' share.
    await leader.transfer({ amount: -50_000 });
    expect((await align(made)).orders[0].lots).toBe(0.8);
    expect((await align(made, { review })).state).toBe('done');
    expect(await lotsOfEach(followers)).toEqual([[-0.4, 1], [0.6]]);
  });

  it('refuses a review that has expired or no longer fits', async () => {
    const [leader, follower] = await accounts({}, {});
    const { made, positions } = await startedLate(leader, [follower], [0.5]);
    const refusalOf = async ({ review }) => (await made.post('/alignment', { review })).body;

    const old = await align(made);
    await stack.time.skipTo(stack.time.nowMs() + 301_000);
    expect(await refusalOf(old)).toMatchObject({ error: 'review_outdated', message: expect.stringMatching(/expired/) });
    await differ(made, [follower], [['before_start']]);

    const beforeClose = await align(made);
    await close(leader, positions[0], 0.2);
    await settle();
    expect((await refusalOf(beforeClose)).message).toMatch(/no longer fits/);

    const beforePause = await align(made);
    await bodyOf(made.post('/pause'));
    expect((await refusalOf(beforePause)).message).toMatch(/no longer fits/);
    expect((await refusalOf({ review: 'made up' })).error).toBe('review_outdated');
    expect(await follower.sends()).toBe(0);
  });

  it('takes no review from a key with a budget, or from a key for paper if a follower is an MT5 account', async () => {
    const [leader, follower] = await accounts({}, {});
    const { made } = await startedLate(leader, [follower], [0.5]);
    const { review } = await align(made);
    const owner = await seedPerson(stack);
    const sendWith = async (bounds) => {
      const { key } = await keyOf(owner, { scopes: ['read', 'trade', 'manage'], ...bounds });
      return (await apiClient(stack.url, key).post(`/v1/copiers/${made.id}/alignment`, { review })).body;
    };
    const setDriver = (driver) => stack.sql('UPDATE accounts SET driver = ? WHERE id = ?', [driver, follower.id]);

    expect((await sendWith({ budget: { max_lots_per_order: 1 } })).error).toBe('unbounded_required');
    await setDriver('mt5');
    expect((await sendWith({ paper_only: true })).error).toBe('paper_only');
    await setDriver('paper');
    expect(await follower.sends()).toBe(0);
    expect((await sendWith({ paper_only: true })).state).toBe('done');
  });

  it('leaves what the follower closed, its own trades, what is filtered, and what its limits refuse', async () => {
    const [leader, closer, capped] = await accounts({}, {}, {});
    await bodyOf(capped.put('/limits', { max_lots_per_order: 0.1 }));
    const made = await copier(leader, [closer, capped], { filters: { side: 'buy' } });
    await open(leader, 0.5);
    await open(leader, -0.2);
    await holds(closer, [0.5]);
    await settle();
    await close(closer, (await closer.positions())[0].ticket);
    await open(closer, 2);
    await settle();

    const preview = await align(made);
    expect(preview).toMatchObject({ state: 'nothing_to_do', review: null, orders: [] });
    expect(preview.left.map(({ account, message }) => [account, message])).toEqual([
      [capped.id, expect.stringMatching(/0\.1/)],
      [closer.id, expect.stringMatching(/closed some or all of this copy by itself/)],
      [expect.any(String), expect.stringMatching(/only trades on the other side/)],
      [expect.any(String), expect.stringMatching(/only trades on the other side/)],
    ]);
  });

  it('opens nothing of a copy, or of a netted position that has a filtered trade in it', async () => {
    const [first, leader, follower] = await accounts({}, NETTING, {});
    await copier(first, [leader]);
    const { made } = await startedLate(leader, [follower], [0.5], { filters: { sources: ['hand'] } });
    expect((await align(made)).orders).toHaveLength(1);
    await bodyOf(leader.placeOrder({ symbol: 'EURUSD', type: 'buy', volume: 0.2 }));
    await open(first, 0.1, { symbol: 'GBPUSD' });
    await holds(leader, [0.1, 0.7]);
    await settle();
    const { followers } = await compare(made);
    expect(codesOf(followers[0]).toSorted()).toEqual(['before_start', 'is_copy']);
    expect([followers[0].alignable, (await align(made)).orders]).toEqual([false, []]);
  });

  it('sets levels, and closes what a follower holds beyond its share', async () => {
    const [leader, follower] = await accounts({}, {});
    const made = await copier(leader, [follower]);
    const [closed, reduced] = [await open(leader, 0.1), await open(leader, 0.8)];
    await open(leader, 0.2, { sl: 1.09 });
    await holds(follower, [0.1, 0.2, 0.8]);
    await settle();
    await setLevels(follower, (await follower.positions()).find(({ sl }) => sl > 0).ticket, { sl: 1.08 });
    await open(follower, 3);

    // The leader's closes are lost on their way to the follower.
    await follower.inject('link_down');
    await stack.workers[0].stop();
    await close(leader, closed);
    await close(leader, reduced, 0.3);
    await stack.sql("DELETE FROM copier_positions WHERE copier_id = ? AND JSON_EXTRACT(position, '$.lots') = 0.1", [
      made.id,
    ]);
    await stack.sql(
      "UPDATE copier_positions SET position = JSON_SET(position, '$.lots', 0.5) WHERE copier_id = ? AND JSON_EXTRACT(position, '$.lots') = 0.8",
      [made.id],
    );
    await stack.workers[0].start();
    await follower.clearFaults();
    await differ(made, [follower], [['holds_more', 'levels_differ', 'holds_more']]);

    const { review, orders } = await align(made);
    expect(orders.map(({ summary }) => summary)).toEqual([
      'Close 0.3 lots of the EURUSD buy.',
      'Close 0.1 lots of the EURUSD buy.',
      'Give the EURUSD buy a stop loss at 1.09 and no take profit.',
    ]);
    expect((await align(made, { review })).state).toBe('done');
    expect(await lotsOf(follower)).toEqual([0.2, 0.5, 3]);
    await shows(follower, [{ volume: 0.5 }, { volume: 0.2, sl: 1.09 }, { volume: 3, sl: 0 }]);
    await differ(made, [follower], [[]]);
  });
});
