import { describe, expect, it } from 'vitest';
import { DEFAULT_RULES, DEFAULT_TERMS } from '../terms.js';
import { Absences } from './absences.js';
import { CopyDraft } from './copy-draft.js';
import { fillsOf } from './fills.js';
import { followLeader } from './following.js';
import { changesOf, isBelievable } from './position-changes.js';

const NOW = Date.UTC(2051, 0, 4, 10);
const [EARLIER, LATELY] = [NOW - 3_600_000, NOW - 100];
const INFO = { currency: 'USD', currency_digits: 2, balance: 1000, credit: 0, equity: 990, margin: 100 };
const SPEC = { contract_size: 100_000, currency_profit: 'USD', tick_size: 0.00001, tick_value: 1 };

const KNOWN = { id: 'a', identifier: '1', symbol: 'EURUSD', side: 'buy', lots: 1, sl: 0, tp: 0, changedMsc: EARLIER };
const listed = (lots: number, time_update_msc = LATELY) => ({
  ...{ identifier: '1', ticket: '1', symbol: 'EURUSD', sl: 0, tp: 0, comment: '', magic: '0', profit: 0 },
  ...{ price_open: 1.1, price_current: 1.1, time_msc: EARLIER, time_update_msc },
  type: lots > 0 ? 'buy' : 'sell',
  volume: Math.abs(lots),
});
const deal = (lots: number, time_msc: number, more = {}) => ({
  ...{ order: String(time_msc), reason: 'client', price: 1.1, comment: '', magic: '0', commission: 0, fee: 0 },
  ...{ type: lots > 0 ? 'buy' : 'sell', entry: lots > 0 ? 'in' : 'out', volume: Math.abs(lots), time_msc },
  ...more,
});
const OPENING = deal(1, EARLIER);

describe('a position of one lot', () => {
  it.each([
    ['is missing, and a deal has closed it', [], [OPENING, deal(-1, LATELY)], 'closed'],
    ['is missing from a list, though its deals say that it is open', [], [OPENING], 'unsure'],
    ['is missing, and the history is empty', [], [], 'unsure'],
    ['is missing while the broker rolls it over', [], [OPENING, deal(-1, LATELY, { reason: 'other' })], 'unsure'],
    ['is listed as it was before its last change', [{ ...listed(2, EARLIER - 1), time_msc: 0 }], [OPENING], 'unsure'],
    ['is smaller, while the history trails', [listed(0.4)], [OPENING], 'reduced'],
    ['has turned round, while the history trails', [listed(-0.6)], [OPENING], 'closed, grown'],
  ])('that %s', (_, positions, deals, expected) => {
    const reading = { positions, deals: new Map([['1', deals]]) };
    const { isUnsure, reductions, growths } = changesOf([KNOWN], reading, new Set());
    const found = [...reductions.map(({ left }) => (left ? 'reduced' : 'closed')), ...growths.map(() => 'grown')];
    expect(isUnsure ? ['unsure', ...found].join() : found.join(', ')).toBe(expected);
  });
});

it.each([
  ['shows open trades', INFO, false],
  ['is empty too', { ...INFO, balance: 0, equity: 0, margin: 0 }, false],
  ['is missing', null, false],
  ['shows no open trades', { ...INFO, equity: 1000, margin: 0 }, true],
])('an empty list, from an account whose summary %s, is judged by it', (_, info, expected) => {
  expect(isBelievable([], info)).toBe(expected);
});

it('counts a missing position as closed after five seconds of looks, and not across a gap in them', () => {
  const absences = new Absences();
  const looksMs = [0, 3000, 60_000, 63_000, 65_000];
  expect(looksMs.map((nowMs) => absences.note(['1'], nowMs).size)).toEqual([0, 0, 0, 0, 1]);
});

describe('an add of 0.5 lots', () => {
  const ofOneOrder = [deal(0.2, LATELY - 1, { order: '7' }), deal(0.3, LATELY, { order: '7' })];

  it.each([
    ['one order in two deals', [OPENING, ...ofOneOrder], [0.5]],
    ['two orders', [OPENING, deal(0.2, LATELY - 1), deal(0.3, LATELY)], [0.2, 0.3]],
    ['a history that is ahead of the list', [OPENING, ...ofOneOrder, deal(0.1, NOW)], [0.5]],
    ['a history whose first deal is archived', [deal(0.2, LATELY - 1), deal(0.3, LATELY)], [0.2, 0.3]],
  ])('is one fill for each order, with %s', (_, history, lots) => {
    const fills = fillsOf({ known: KNOWN, listed: listed(1.5), lots: 0.5 }, history);
    expect(fills).toMatchObject(lots.map((each) => ({ lots: each, reason: 'client' })));
  });

  function look({ changedMsc = LATELY, history = [OPENING], markets = [['EURUSD', { spec: SPEC }]] }) {
    const follower = { accountId: 'f', state: 'active', terms: DEFAULT_TERMS, confirmed: [], activeSince: new Date(0) };
    const copier = { id: 'c', leaderId: 'l', state: 'active', rules: DEFAULT_RULES, followers: [follower] };
    const draft = new CopyDraft({ copier, positions: [{ ...KNOWN, links: {}, awaitingStop: [] }] }, NOW);
    const reading = {
      nowMs: NOW,
      clock: { offsetS: 0 },
      info: INFO,
      positions: [listed(1.5, changedMsc)],
      requests: [],
    };
    const parties = { accounts: new Map(['l', 'f'].map((id) => [id, { driver: 'paper' }])), hedging: new Set() };
    const read = { ...reading, deals: new Map([['1', history]]), markets: new Map(markets) };
    const pauseMs = followLeader(draft, read, parties, new Set()) - NOW;
    return { pauseMs, secondsLeft: draft.deliveries.map(({ job }) => (job.enterByMs - NOW) / 1000) };
  }

  it('is offered as soon as its deal shows, and as too old if that never does', () => {
    expect(look({})).toEqual({ pauseMs: 50, secondsLeft: [] });
    expect(look({ history: [OPENING, deal(0.5, LATELY)] })).toEqual({ pauseMs: Infinity, secondsLeft: [29.9] });
    expect(look({ changedMsc: NOW - 31_000 })).toEqual({ pauseMs: Infinity, secondsLeft: [-1] });
  });

  it('on a symbol that cannot be read is looked at ever less often', () => {
    const pausesMs = [1000, 600_000].map((ageMs) => look({ changedMsc: NOW - ageMs, markets: [] }).pauseMs);
    expect(pausesMs).toEqual([100, 60_000]);
  });
});
