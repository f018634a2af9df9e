import { describe, expect, it } from 'vitest';
import { anOrder, aPosition, targeting } from '../../orders/requests/requests.fixture.js';
import {
  demandsStop,
  judgeRisk,
  judgeSize,
  judgeWithoutTerminal,
  limitsRisk,
  moneyOf,
  onlyReduces,
  ruleNeedingSurvey,
} from './judge.js';

const MONDAY_NOON = Date.parse('2027-03-01T12:00:00Z');

const buy = (fields = {}) => ({ kind: 'place', symbol: 'EURUSD', type: 'buy', volume: 1, comment: '', ...fields });
const sell = (fields = {}) => buy({ type: 'sell', ...fields });
const modify = (fields = {}) => ({ kind: 'modify', symbol: 'EURUSD', order: '7', ...fields });
const levels = (fields = {}) => ({ kind: 'levels', ...targeting('1'), ...fields });
const EXITS = [
  { kind: 'close', ...targeting('1'), volume: 50, comment: '' },
  { kind: 'close_by', ...targeting('1'), position_by: '2', identifier_by: '2', comment: '' },
  { kind: 'cancel', symbol: 'EURUSD', order: '7' },
];

const aStake = (fields = {}) => ({ symbol: 'EURUSD', side: 'buy', lots: 1, price: 1.1, sl: 1.09, ...fields });
const aPendingOrder = (lots: number, fields = {}) =>
  anOrder('7', { type: 'buy_limit', volume_current: lots, ...fields });

function account({ mode = 'hedging', entries = 0, unseen = [], ...fields } = {}) {
  return {
    info: { margin_mode: mode, balance: 10_000, equity: 10_000 },
    positions: [],
    orders: [],
    specs: [{ name: 'EURUSD', point: 0.00001 }],
    tick: { bid: 1.1, ask: 1.1002 },
    inFlight: { entries, unseen },
    unconfirmed: [],
    stopsOwed: new Map(),
    losses: {},
    ...fields,
  };
}

const breach = (rule: string, limit: unknown, value: unknown) => ({ rule, limit, value });

describe('which limits', () => {
  it.each([
    [{}, false, false],
    [{ max_total_lots: 1, require_stop: false }, false, false],
    [{ require_stop: true }, false, true],
    [{ default_stop: { amount: 50 } }, false, true],
    [{ max_risk_per_trade: { percent: 1 } }, true, true],
    [{ daily_loss: { percent: 5 } }, true, true],
    [{ max_drawdown: { amount: 500 } }, true, true],
  ])('%j bound risk: %s, and demand a stop: %s', (limits, boundsRisk, needsStop) => {
    expect([limitsRisk(limits), demandsStop(limits)]).toEqual([boundsRisk, needsStop]);
  });

  it.each([
    'max_total_lots',
    'max_lots_per_symbol',
    'max_open_positions',
    'max_entries_per_day',
    'max_spread_points',
    'default_stop',
  ])('need the terminal for a new order only: %s', (rule) => {
    // 0, because a spread limit of 0 is a limit too.
    const needs = (intent) => ruleNeedingSurvey({ [rule]: 0 }, intent);
    expect([buy(), modify({ sl: 1 }), levels({ sl: 1 })].map(needs)).toEqual([rule, undefined, undefined]);
  });

  it.each(['max_risk_per_trade', 'daily_loss', 'max_drawdown'])('need it for all that can add risk: %s', (rule) => {
    const needs = (intent) => ruleNeedingSurvey({ [rule]: { amount: 100 } }, intent);
    for (const intent of [buy(), modify({ price: 1 }), levels({ sl: 1 }), levels({ sl: 0 })])
      expect(needs(intent)).toBe(rule);
    for (const intent of [levels({ tp: 2 }), levels({ sl: undefined, tp: 2 }), ...EXITS])
      expect(needs(intent)).toBeUndefined();
  });

  it('never need it', () => {
    const limits = { max_lots_per_order: 1, allowed_symbols: ['EURUSD'], require_stop: true, blackouts: [] };
    expect(ruleNeedingSurvey(limits, buy())).toBeUndefined();
  });
});

describe('without the terminal', () => {
  const judge = (limits, intent, nowMs = MONDAY_NOON) => judgeWithoutTerminal(limits, intent, nowMs);

  it('max_lots_per_order allows the limit and no more', () => {
    expect(judge({ max_lots_per_order: 0.3 }, buy({ volume: 0.3 }))).toBeUndefined();
    expect(judge({ max_lots_per_order: 0.3 }, buy({ volume: 0.31 }))).toEqual(breach('max_lots_per_order', 0.3, 0.31));
  });

  it('require_stop refuses an entry without a stop, and the removal of one', () => {
    for (const intent of [buy(), buy({ sl: 0 }), modify({ sl: 0 }), levels({ sl: 0 })])
      expect(judge({ require_stop: true }, intent)).toEqual(breach('require_stop', true, false));
    for (const intent of [buy({ sl: 1.09 }), modify({ price: 1.08 }), levels({ tp: 0 }), levels({ sl: 1.05 })])
      expect(judge({ require_stop: true }, intent)).toBeUndefined();
    expect(judge({ require_stop: false }, buy())).toBeUndefined();
  });

  it('a default stop meets require_stop for an entry, but excuses no removal', () => {
    const limits = { require_stop: true, default_stop: { amount: 50 } };
    expect(judge(limits, buy())).toBeUndefined();
    expect(judge(limits, levels({ sl: 0 }))?.rule).toBe('require_stop');
  });

  it('allowed_symbols takes exact names, for new orders and changes of pending ones', () => {
    const limits = { allowed_symbols: ['EURUSD'] };
    expect(judge(limits, buy())).toBeUndefined();
    for (const symbol of ['eurusd', 'EURUSDm', 'EUR'])
      for (const intent of [buy({ symbol }), modify({ symbol })])
        expect(judge(limits, intent)).toEqual(breach('allowed_symbols', ['EURUSD'], symbol));
  });

  it.each([
    [
      'blackouts',
      [{ from: '2027-03-01T13:00:00.000Z', to: '2027-03-01T14:00:00.000Z' }],
      '2027-03-01T13:00Z',
      '2027-03-01T14:00Z',
    ],
    ['trading_hours', [{ days: ['mon', 'tue'], from: '08:00', to: '17:00' }], '2027-03-01T17:00Z', '2027-03-02T08:00Z'],
    ['flatten_before_weekend', '20:00', '2027-03-05T20:00Z', '2027-03-07T22:00Z'],
  ])('%s bars entries from its first millisecond to its last', (rule, limit, from, to) => {
    const edges = [Date.parse(from) - 1, Date.parse(from), Date.parse(to) - 1, Date.parse(to)];
    for (const intent of [buy(), modify({ price: 1.08 })])
      expect(edges.map((ms) => judge({ [rule]: limit }, intent, ms)?.rule)).toEqual([undefined, rule, rule, undefined]);
  });

  it('nothing bars an exit, or a stop that is moved', () => {
    const limits = {
      require_stop: true,
      allowed_symbols: ['GBPUSD'],
      max_lots_per_order: 0.01,
      blackouts: [{ from: '2027-01-01T00:00:00.000Z', to: '2028-01-01T00:00:00.000Z' }],
    };
    for (const intent of [...EXITS, levels({ sl: 1.095 })]) expect(judge(limits, intent)).toBeUndefined();
  });
});

describe('an order only reduces', () => {
  const netted = (fields = {}) => account({ mode: 'netting', positions: [aPosition('1', { volume: 1 })], ...fields });

  it('up to the lots of the opposite netted position', () => {
    expect([0.4, 1, 1.01].map((volume) => onlyReduces(sell({ volume }), netted()))).toEqual([true, true, false]);
  });

  it.each([
    ['on a hedging account', sell(), netted({ mode: 'hedging' })],
    ['on the same side', buy(), netted()],
    ['on another symbol', sell({ symbol: 'GBPUSD' }), netted()],
    ['as a pending order', sell({ type: 'sell_limit', price: 1.2 }), netted()],
    ['while an order on the symbol is not listed yet', sell(), netted({ unseen: [aStake({ side: 'sell' })] })],
    ['while a pending order on the symbol is filling', sell(), netted({ unconfirmed: [aStake()] })],
  ])('not %s', (_, intent, snapshot) => {
    expect(onlyReduces(intent, snapshot)).toBe(false);
  });

  it('even while a change of stop, or an order on another symbol, is not listed yet', () => {
    const unseen = [aStake({ lots: 0, ticket: '1' }), aStake({ symbol: 'GBPUSD' })];
    expect(onlyReduces(sell(), netted({ unseen }))).toBe(true);
  });
});

describe('the size of an entry', () => {
  it('max_entries_per_day counts this one too', () => {
    expect(judgeSize({ max_entries_per_day: 3 }, buy(), account({ entries: 2 }))).toBeUndefined();
    expect(judgeSize({ max_entries_per_day: 3 }, buy(), account({ entries: 3 }))).toEqual(
      breach('max_entries_per_day', 3, 4),
    );
  });

  describe.each(['max_lots_per_symbol', 'max_total_lots'])('%s', (rule) => {
    it.each([
      ['a position', { positions: [aPosition('1', { volume: 0.1 })] }],
      ['an opposite hedged position', { positions: [aPosition('1', { volume: 0.1, type: 'sell' })] }],
      ['a pending order', { orders: [aPendingOrder(0.1)] }],
      ['an order that is not listed yet', { unseen: [aStake({ lots: 0.1 })] }],
      ['a pending order that is filling', { unconfirmed: [aStake({ lots: 0.1 })] }],
    ])('counts %s, and takes 0.1 and 0.2 for exactly 0.3', (_, held) => {
      expect(judgeSize({ [rule]: 0.3 }, buy({ volume: 0.2 }), account(held))).toBeUndefined();
      expect(judgeSize({ [rule]: 0.3 }, buy({ volume: 0.21 }), account(held))).toEqual(breach(rule, 0.3, 0.31));
    });

    it('counts only the larger side of a netted symbol', () => {
      const snapshot = account({ mode: 'netting', positions: [aPosition('1', { volume: 1 })] });
      expect(judgeSize({ [rule]: 1.5 }, sell({ volume: 1.5 }), snapshot)).toBeUndefined();
      expect(judgeSize({ [rule]: 1.5 }, sell({ volume: 1.51 }), snapshot)).toEqual(breach(rule, 1.5, 1.51));
    });

    it('lets an account that is over it be reduced', () => {
      const snapshot = account({ mode: 'netting', positions: [aPosition('1', { volume: 5 })] });
      expect(judgeSize({ [rule]: 1 }, sell({ reduce_only: true }), snapshot)).toBeUndefined();
      expect(judgeSize({ [rule]: 1 }, sell(), snapshot)).toEqual(breach(rule, 1, 5));
    });
  });

  it('other symbols count in the total, and not for this symbol', () => {
    const snapshot = account({ positions: [aPosition('1', { symbol: 'GBPUSD', volume: 2 })] });
    expect(judgeSize({ max_lots_per_symbol: 1 }, buy(), snapshot)).toBeUndefined();
    expect(judgeSize({ max_total_lots: 2.99 }, buy(), snapshot)).toEqual(breach('max_total_lots', 2.99, 3));
  });

  it('max_open_positions counts positions, pending orders and unlisted orders, but no change of a stop', () => {
    const unseen = [aStake(), aStake({ lots: 0, ticket: '1' })];
    const snapshot = account({ positions: [aPosition('1')], orders: [aPendingOrder(1)], unseen });
    expect(judgeSize({ max_open_positions: 4 }, buy(), snapshot)).toBeUndefined();
    expect(judgeSize({ max_open_positions: 3 }, buy(), snapshot)).toEqual(breach('max_open_positions', 3, 4));
  });

  it('max_open_positions lets a netted position grow, even on an account that is over it', () => {
    const snapshot = account({ mode: 'netting', positions: [aPosition('1'), aPosition('2', { symbol: 'GBPUSD' })] });
    expect(judgeSize({ max_open_positions: 1 }, buy(), snapshot)).toBeUndefined();
    expect(judgeSize({ max_open_positions: 2 }, buy({ symbol: 'USDJPY' }), snapshot)).toEqual(
      breach('max_open_positions', 2, 3),
    );
  });

  it('max_spread_points allows the limit and no more, for market orders only', () => {
    expect(judgeSize({ max_spread_points: 20 }, buy(), account())).toBeUndefined();
    expect(judgeSize({ max_spread_points: 19 }, sell(), account())).toEqual(breach('max_spread_points', 19, 20));
    expect(judgeSize({ max_spread_points: 0 }, buy(), account())).toEqual(breach('max_spread_points', 0, 20));
    expect(judgeSize({ max_spread_points: 0 }, buy({ type: 'buy_limit', price: 1 }), account())).toBeUndefined();
  });

  it.each([{ tick: null }, { specs: [] }])('a spread that cannot be measured is too wide: %j', (missing) => {
    expect(judgeSize({ max_spread_points: 1000 }, buy(), account(missing))).toEqual(
      breach('max_spread_points', 1000, null),
    );
    expect(judgeSize({}, buy(), account(missing))).toBeUndefined();
  });
});

describe('the risk of a trade', () => {
  const stake = aStake();
  const bare = aStake({ sl: 0 });
  const withStops = { stake, trade: [stake], account: [stake] };
  const perTrade = { max_risk_per_trade: { percent: 1 } };

  it('max_risk_per_trade allows the limit and not a cent more', () => {
    const judge = (trade: number) => judgeRisk(perTrade, account(), withStops, { trade, account: 5000 });
    expect(judge(100)).toBeUndefined();
    expect(judge(100.01)).toEqual(breach('max_risk_per_trade', 100, 100.01));
  });

  it('a percentage is of the lower of balance and equity, rounded down to the cent', () => {
    expect(moneyOf({ percent: 1 }, { balance: 10_000, equity: 9000.99 })).toBe(90);
    expect(moneyOf({ percent: 1 }, { balance: 8000, equity: 9000 })).toBe(80);
    expect(moneyOf({ amount: 75 }, { balance: 10, equity: 10 })).toBe(75);
  });

  it('an account without money may risk nothing', () => {
    const snapshot = account({ info: { balance: 0, equity: 0 } });
    expect(judgeRisk(perTrade, snapshot, withStops, { trade: 0.01, account: 0 })).toEqual(
      breach('max_risk_per_trade', 0, 0.01),
    );
  });

  describe.each(['daily_loss', 'max_drawdown'])('%s', (rule) => {
    const limits = { [rule]: { amount: 500 } };
    const having = (used: number, left: number) => account({ losses: { [rule]: { limit: 500, used, left } } });

    it('counts what is lost already together with what every stop would lose, and takes a touch for a breach', () => {
      const judge = (open: number) => judgeRisk(limits, having(300.1, 199.9), withStops, { trade: 0, account: open });
      expect(judge(199.89)).toBeUndefined();
      expect(judge(199.9)).toEqual(breach(rule, 500, 500));
    });

    it('lets a gain be risked as well', () => {
      expect(judgeRisk(limits, having(-100, 600), withStops, { trade: 0, account: 599.99 })).toBeUndefined();
    });

    it('bars even a trade without risk once it is reached', () => {
      expect(judgeRisk(limits, having(500, 0), withStops, { trade: 0, account: 0 })).toEqual(breach(rule, 500, 500));
    });

    it.each([null, {}])('bars a trade while the loss cannot be measured: %j', (losses) => {
      expect(judgeRisk(limits, account({ losses }), withStops, { trade: 0, account: 1 })).toEqual(
        breach(rule, null, null),
      );
    });

    it('says whose stop is missing when the risk has no bound', () => {
      const judge = (effect) => judgeRisk(limits, having(0, 500), effect, { trade: 0, account: null });
      const unbounded = breach(rule, 500, null);
      expect(judge({ stake: bare, trade: [bare], account: [bare] })).toEqual({ ...unbounded, withoutStop: 'this' });
      expect(judge({ ...withStops, account: [stake, bare] })).toEqual({ ...unbounded, withoutStop: 'other' });
      expect(judge(withStops)).toEqual(unbounded);
    });
  });

  it('max_risk_per_trade blames a missing stop only if it is part of this trade', () => {
    const judge = (effect) => judgeRisk(perTrade, account(), effect, { trade: null, account: null });
    const unbounded = breach('max_risk_per_trade', 100, null);
    expect(judge({ ...withStops, trade: [stake, bare] })).toEqual({ ...unbounded, withoutStop: 'other' });
    expect(judge({ ...withStops, account: [stake, bare] })).toEqual(unbounded);
  });

  it('has to keep within both loss limits', () => {
    const limits = { daily_loss: { amount: 500 }, max_drawdown: { amount: 1000 } };
    const losses = {
      daily_loss: { limit: 500, used: 0, left: 500 },
      max_drawdown: { limit: 1000, used: 900, left: 100 },
    };
    expect(judgeRisk(limits, account({ losses }), withStops, { trade: 0, account: 101 })).toEqual(
      breach('max_drawdown', 1000, 1001),
    );
  });

  it('may be unbounded where no limit is on risk', () => {
    const effect = { stake: bare, trade: [bare], account: [bare] };
    expect(judgeRisk({ max_total_lots: 1 }, account(), effect, { trade: null, account: null })).toBeUndefined();
  });
});
