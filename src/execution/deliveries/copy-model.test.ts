/** A follower's lanes under a leader's statements. Volumes are in hundredths of a lot, above 0 for long. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { phasesOnPaper } from '../../../test/support/phases-on-paper.js';

const COPIER = { kind: 'copier', id: 'cpr', source: 'copier' };
const LEADER = { currency: 'USD', balance: 1, equity: 1, spec: { contract_size: 100_000 } };
const LATE = { enterByMs: 0 };

async function follower(kind: string, multiplier = 1, mode = 'lots') {
  const lane = await phasesOnPaper(kind);
  const leader = new Map();
  const state = (id: string, fill?, terms = {}, afterSend?) => {
    const all = [...leader].map(([id, lots]) => ({ id, side: lots > 0 ? 'buy' : 'sell', lots: Math.abs(lots) / 100 }));
    const positions = all
      .filter((each) => kind === 'netting' || each.id === id)
      .map((each) => ({ ...each, sl: 0, tp: 0 }));
    const tag = kind === 'netting' ? 'all' : id;
    const instruction = { action: 'copy', symbol: 'EURUSD', tag, positions, fill, sizing: { mode, multiplier } };
    return lane.deliver({ owner: COPIER, instruction, ...terms }, afterSend);
  };
  const fillOf = (position: string, lots: number) => ({
    position,
    side: 'buy',
    lots: Math.abs(lots) / 100,
    price: 1.1,
    leader: LEADER,
  });
  return Object.assign(lane, {
    leader,
    state,
    open(id: string, lots: number, terms?, afterSend?) {
      leader.set(id, (leader.get(id) ?? 0) + lots);
      return state(id, fillOf(id, lots), terms, afterSend);
    },
    reduceTo(id: string, lots: number, terms?) {
      if (lots === 0) leader.delete(id);
      else leader.set(id, lots);
      return state(id, undefined, terms);
    },
    topUp: (id: string, terms?) => state(id, { ...fillOf(id, leader.get(id)), topUp: true }, terms),
    async net() {
      const positions = await lane.paper.terminal.positions();
      return positions.reduce((net, { type, volume }) => net + Math.round(volume * 100) * (type === 'buy' ? 1 : -1), 0);
    },
    async closeByHand(lots: number) {
      const [position] = await lane.paper.terminal.positions();
      await lane.paper.send({ type: 'sell', position: position.ticket, volume: lots / 100, comment: 'Ab3xYz-r_' });
    },
  });
}

describe.each(['hedging', 'netting'])('a %s follower', (kind) => {
  it("holds each position's exact share, rounded down, whatever the leader does", async () => {
    const account = await follower(kind, 0.37);
    const move = fc.record({ id: fc.constantFrom(0, 1, 2), adds: fc.boolean(), lots: fc.integer({ min: 1, max: 90 }) });
    let round = 0;
    const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 12 }), async (moves) => {
      const names = [0, 1, 2].map(() => `p${round++}`);
      for (const { id, adds, lots } of moves) {
        const [sign, before] = [id === 0 ? -1 : 1, Math.abs(account.leader.get(names[id]) ?? 0)];
        if (adds || before === 0) await account.open(names[id], sign * lots);
        else await account.reduceTo(names[id], sign * Math.max(0, before - lots));
        if (!account.leader.has(names[id])) names[id] = `p${round++}`;
        const shares = [...account.leader.values()].map((held) => Math.trunc((held * 37) / 100));
        expect(await account.net()).toBe(shares.reduce((net, share) => net + share, 0));
      }
      for (const id of [...account.leader.keys()]) await account.reduceTo(id, 0);
      expect(await account.paper.terminal.positions()).toEqual([]);
      expect(account.ownership.copies).toEqual([]);
    });
    await fc.assert(property, { seed: 18, numRuns: 40 });
  });

  it('does not make up for an add that was too late, and closes fractions of what it has', async () => {
    const account = await follower(kind);
    await account.open('a', 40);
    expect(await account.open('a', 40, LATE)).toMatchObject({ state: 'refused', reason: 'stale' });
    await account.open('a', 20);
    expect(await account.net()).toBe(60);
    expect(await account.reduceTo('a', 50, LATE)).toMatchObject({ state: 'done' });
    expect(await account.net()).toBe(30);
  });

  it('opens what it lacks when asked, once, and no more than was approved', async () => {
    const account = await follower(kind);
    await account.open('a', 40, LATE);
    await account.topUp('a', { approvedLots: 0.3 });
    expect(await account.net()).toBe(30);
    await account.topUp('a');
    expect(await account.topUp('a')).toMatchObject({ state: 'nothing_to_do' });
    expect(await account.net()).toBe(40);
  });

  it('copies a fill that is stated twice only once', async () => {
    const account = await follower(kind);
    const { instruction } = (await account.open('a', 40)).job;
    expect(await account.deliver({ owner: COPIER, instruction })).toMatchObject({ state: 'nothing_to_do' });
    expect(await account.net()).toBe(40);
  });

  it('opens nothing more of a copy that it has closed itself, and still follows new positions', async () => {
    const account = await follower(kind);
    await account.open('a', 40, {}, () => account.closeByHand(40));
    expect(await account.open('a', 10)).toMatchObject({ reason: 'stopped_out' });
    expect(await account.topUp('a')).toMatchObject({ reason: 'stopped_out' });
    await account.open('b', 15);
    expect(await account.net()).toBe(15);
  });

  it('closes the rest of a copy that it has reduced itself with the leader', async () => {
    const account = await follower(kind);
    await account.open('a', 40);
    await account.closeByHand(20);
    expect(await account.open('a', 40)).toMatchObject({ reason: 'stopped_out' });
    await account.reduceTo('a', 40);
    expect(await account.net()).toBe(10);
    await account.reduceTo('a', 0);
    expect(await account.net()).toBe(0);
  });

  it('opens nothing for a fill that is taken up after its close', async () => {
    const account = await follower(kind);
    await account.reduceTo('a', 0);
    const firing = { id: '0', receivedMs: Date.now() };
    expect(await account.open('a', 40, { firing })).toMatchObject({ state: 'refused', reason: 'voided' });
    expect(await account.net()).toBe(0);
  });

  it('takes one fixed size for each order, however many parts that fills in', async () => {
    const account = await follower(kind, 0.2, 'fixed');
    const { fill } = (await account.open('a', 500)).job.instruction;
    account.leader.set('a', 700);
    await account.state('a', { ...fill, lots: 2, continues: true });
    expect(await account.net()).toBe(20);
    await account.open('a', 1);
    expect(await account.net()).toBe(40);
  });
});

it('does not buy back, when a hedge closes, what a netting follower has closed itself', async () => {
  const account = await follower('netting');
  await account.open('long', 100);
  await account.open('hedge', -40);
  await account.closeByHand(60);
  await account.reduceTo('hedge', 0);
  expect(await account.net()).toBe(0);
});
