import { describe, expect, it } from 'vitest';
import { draftRequest } from '../../trading/complete-request.js';
import { BUY, NOW, aRequest, closeOf, targeting } from './requests.fixture.js';
import { NEXT, STAGES, UNRESOLVED } from './stages.js';
import { stepFor, transition, withhold } from './transition.js';

const moves = STAGES.flatMap((from) => Object.entries(NEXT[from]).map(([event, to]) => ({ from, event, to })));
const sending = (fields = {}) => aRequest({ stage: 'sending', boot: 'first', ...fields });
const after = (request, answer) => transition(request, stepFor(request, answer), NOW);

function answer(intent, retcode, fields = {}) {
  return { kind: 'answered', sent: draftRequest(intent), position: '0', result: { retcode, order: '0' }, ...fields };
}

describe('the stage table', () => {
  it('has one way into sending and none back into the queue', () => {
    expect(moves.filter(({ to }) => to === 'queued' || to === 'sending')).toEqual([
      { from: 'awaiting', event: 'approve', to: 'queued' },
      { from: 'queued', event: 'hand_over', to: 'sending' },
    ]);
    expect(moves.filter(({ to }) => to === 'awaiting')).toEqual([]);
  });

  it('reopens nothing, and revises only a presumption', () => {
    const revisions = moves.filter(({ from }) => from !== 'awaiting' && !UNRESOLVED.includes(from));
    expect(new Set(revisions.map(({ from }) => from))).toEqual(new Set(['presumed']));
    expect(new Set(revisions.map(({ to }) => to))).toEqual(new Set(['executed', 'not_executed']));
  });

  it('lets every unresolved stage end, and reaches every stage', () => {
    for (const stage of UNRESOLVED)
      expect(Object.values(NEXT[stage]).some((to) => !UNRESOLVED.includes(to))).toBe(true);
    expect(new Set(['awaiting', ...moves.map(({ to }) => to)])).toEqual(new Set(STAGES));
  });

  it('never calls unsent what the broker took', () => {
    expect(transition(aRequest({ stage: 'accepted' }), withhold('expired'), NOW)).toBeUndefined();
  });
});

describe("a host's word", () => {
  it.each([
    [10009, 'completed'],
    [10008, 'accepted'],
    [10010, 'partial'],
    [10004, 'rejected'],
    [10025, 'rejected'],
    ...[10011, 10012, 10028, 10031, 0, 99999].map((retcode) => [retcode, 'unknown']),
  ])('makes a market order with retcode %i %s', (retcode, stage) => {
    expect(after(sending(), answer(BUY, retcode)).stage).toBe(stage);
  });

  it('ends a pending order at placed, and levels that stood as asked at completed', () => {
    expect(after(sending(), answer({ ...BUY, type: 'buy_limit' }, 10008))).toMatchObject({
      stage: 'placed',
      followAt: null,
    });
    expect(after(sending(), answer({ kind: 'levels', ...targeting('7'), sl: 1 }, 10025)).stage).toBe('completed');
  });

  it('proves a request unsent only from the boot that it was handed to', () => {
    expect(after(sending(), { kind: 'never_seen', boot: 'first' }).stage).toBe('not_sent');
    expect(after(sending(), { kind: 'never_seen', boot: 'second' })).toMatchObject({ stage: 'unknown', followAt: NOW });
  });

  it('keeps the order ticket of an unclear answer', () => {
    expect(after(sending(), answer(BUY, 10012, { result: { retcode: 10012, order: '55' } })).orderTicket).toBe('55');
  });
});

describe("a close's claim on its position", () => {
  const close = sending({ intent: closeOf('7'), claim: '7', exposure: 'exit' });
  const claimAfter = (...said) => ({ ...close, ...after(close, answer(close.intent, ...said)) }).claim;

  it('lasts while the close is unclear or the positions do not show it', () => {
    expect([claimAfter(10012), claimAfter(10008), claimAfter(10009), claimAfter(10010, { shown: false })]).toEqual(
      Array(4).fill('7'),
    );
    expect(after(close, answer(close.intent, 10009)).followAt).toBe(NOW);
  });

  it('ends when the close shows, or came to nothing', () => {
    expect([claimAfter(10009, { shown: true }), claimAfter(10006)]).toEqual([null, null]);
    expect(transition(close, withhold('expired'), NOW).claim).toBeNull();
  });
});

it('goes on watching a presumed request only if it has a tag', () => {
  const presume = (intent) => transition(aRequest({ stage: 'unknown', intent }), { event: 'never_found' }, NOW);
  expect(presume(BUY)).toMatchObject({ stage: 'presumed', settlement: 'presumed', settledAt: NOW, followAt: NOW });
  expect(presume({ kind: 'cancel', order: '5', symbol: 'EURUSD' }).followAt).toBeNull();
});
