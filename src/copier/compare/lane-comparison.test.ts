import { describe, expect, it } from 'vitest';
import { DEFAULT_RULES, DEFAULT_TERMS } from '../terms.js';
import { draftOf, fitReviewed, planAlignment } from './alignment-plan.js';
import { comparisonView } from './comparison.view.js';
import { compareLanes } from './lane-comparison.js';

const RULES = { volume_min: 0.01, volume_max: 100, volume_step: 0.01 };
const LINK = { tag: 'lane', reverse: false };

const position = (id: string, more = {}) => ({
  ...{ id, identifier: '1', symbol: 'EURUSD', side: 'buy', lots: 1, sl: 0, tp: 0, author: 'hand', magic: '0' },
  ...{ links: { f: LINK }, awaitingStop: [], ...more },
});
const share = (id: string, more = {}) => ({
  position: id,
  side: 'buy',
  leaderLots: 1,
  copiedLots: 1,
  lots: 1,
  ...more,
});

/** One follower that holds `held` lots of a buy in one lane. */
function standing({ positions = [position('a')], shares = [share('a')], held = 1, kept = held, ...more } = {}) {
  const { levels = {}, terms = {}, limits = null, state = 'active', unfinished = [], unresolved = [] } = more;
  const lane = { tag: 'lane', symbol: 'EURUSD', chartNames: ['EURUSD'], pipSize: 0.0001, holdings: held ? [{}] : [] };
  const owned = {
    position: { ticket: '9', type: 'buy', volume: held, sl: 0, tp: 0, profit: 0, ...levels },
    lots: held,
  };
  const follower = {
    accountId: 'f',
    state,
    terms: { ...DEFAULT_TERMS, ...terms },
    confirmed: [],
    createdAt: new Date(0),
  };
  const reading = {
    nowMs: 1000,
    info: { currency: 'USD', balance: 1000, equity: 1000 },
    markets: new Map([['EURUSD', { spec: {}, tick: { bid: 1.1, ask: 1.1001 } }]]),
    positions: positions.map(({ side, lots, ...same }) => ({ ...same, type: side, volume: lots })),
  };
  return {
    copier: { id: 'c', leaderId: 'l', state: 'active', rules: DEFAULT_RULES, followers: [follower] },
    positions,
    leader: { terminal: 'connected', reading },
    entries: new Map(positions.map(({ id }) => [id, [{ id, kind: 'open', facts: {}, madeAt: new Date(1) }]])),
    parties: { accounts: new Map(['l', 'f'].map((id) => [id, { name: id, driver: 'paper' }])), hedging: new Set() },
    followers: [
      {
        ...{ follower, account: { name: 'f', limits }, terminal: 'connected', unfinished, attempts: new Map() },
        lanes: [lane],
        live: [{ lane, positions: held ? [owned] : [], unresolved, missing: [] }],
        memories: [{ tag: 'lane', shares, rules: RULES, kept }],
      },
    ],
  };
}

const plan = (all) => planAlignment(all, all.leader.reading).fixes;
const HALF_COPIED = { shares: [share('a', { copiedLots: 0.5, lots: 0.5 })], held: 0.5 };

it.each([
  ['holds its share', {}, []],
  ['has missed an add', HALF_COPIED, ['not_opened: open']],
  ['has missed an add, and is paused', { ...HALF_COPIED, state: 'paused' }, ['not_opened']],
  ['has one fixed size for an order', { ...HALF_COPIED, terms: { sizing: { mode: 'fixed', multiplier: 0.5 } } }, []],
  ['lacks less than it could trade', { shares: [share('a', { copiedLots: 0.995, lots: 0.995 })], held: 0.99 }, []],
  ['has closed half by itself, unnoticed so far', { held: 0.5, kept: 1 }, ['closed_by_itself']],
  ['seems to hold nothing while its lists trail', { held: 0, kept: 1, unresolved: [{}] }, ['on_its_way']],
  ['could not open when a hedge was closed', { held: 0.6 }, ['not_opened: open']],
  ['has missed a partial close', { positions: [position('a', { lots: 0.4 })] }, ['holds_more: close']],
  ['is paused, and has outlived the position', { positions: [], state: 'paused' }, ['holds_more: close']],
  ['is closing already', { positions: [], unfinished: [{ tag: 'lane' }] }, ['on_its_way']],
  ['lacks the stop', { positions: [position('a', { sl: 1.09 })] }, ['levels_differ: levels']],
  ['has the stop with a digit less', { positions: [position('a', { sl: 1.09004 })], levels: { sl: 1.09 } }, []],
  ['has a stop of its own, which is never removed', { levels: { sl: 1.09 } }, ['levels_differ']],
  ["has its limits' default stop", { levels: { sl: 1.09 }, limits: { default_stop: { pips: 100 } } }, []],
  ['takes no levels', { positions: [position('a', { sl: 1.09 })], terms: { copyLevels: false } }, []],
  ['has lots of its own in the position', { levels: { tp: 1.2, volume: 3 } }, ['levels_differ']],
])('compares a follower that %s', (_, facts, expected) => {
  const all = standing(facts);
  const differences = compareLanes(all.followers[0], all).flatMap((lane) => lane.differences);
  expect(differences.map(({ code, fix }) => (fix ? `${code}: ${fix.action}` : code))).toEqual(expected);
});

it('calls nobody in line while the leader holds something that the copier has not seen', () => {
  const all = standing();
  all.leader.reading.positions[0].volume = 2;
  expect(comparisonView(all, 10, new Date(0)).followers).toMatchObject([{ status: 'on_its_way', alignable: false }]);
});

describe('a reviewed entry', () => {
  const lacking = (levels, more = {}) => standing({ positions: [position('a', levels)], shares: [], held: 0, ...more });
  const [{ basis }] = plan(lacking({ sl: 1.09 }));
  const order = { basis, side: 'buy', lots: 0.7, sl: 1.09 };

  it.each([
    ['the same stop', { sl: 1.09 }, {}, true],
    ['a tighter stop', { sl: 1.095 }, {}, true],
    ['a wider stop', { sl: 1.08 }, {}, false],
    ['no stop any more', { sl: 0 }, {}, false],
    ['more lots on the leader', { sl: 1.09, lots: 2 }, {}, false],
    ['another sizing', { sl: 1.09 }, { terms: { sizing: { mode: 'lots', multiplier: 2 } } }, false],
  ])('with %s', (_, levels, more, fits) => {
    const fitting = fitReviewed([order], plan(lacking(levels, more)));
    expect(fitting).toMatchObject(fits ? [{ approvedLots: 0.7 }] : { misfit: order });
  });
});

it('bars a reviewed close from opening anything', () => {
  const all = standing({ positions: [] });
  const { deliveries } = draftOf(all, all.leader.reading, plan(all), 'review');
  expect(deliveries).toMatchObject([
    { job: { barred: {}, instruction: { tag: 'lane', symbol: 'EURUSD', positions: [] } } },
  ]);
});
