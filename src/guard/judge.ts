/** Whether a trade keeps within an account's limits. */
import Big from 'big.js';
import type { Survey } from '../protocol/methods.js';
import { openingPrice, tightensStop } from '../trading/exposure.js';
import { difference, sum } from '../trading/grid.js';
import { TradeIntent, type IntentOf } from '../trading/intent.js';
import { LOSS_RULES, type Breach, type Limits, type LossRule, type Rule, type Stake } from '../trading/limits.js';
import { dealingPrice, type Ticket, type Position } from '../trading/records.js';
import { isMarketType, sideOf } from '../trading/vocabulary.js';
import { closedBy } from './calendar.js';
import type { Gauge } from './limits.dto.js';
import { inMoney } from './loss-book.js';
import { lotsBySymbol, orderLevel, positionCount, positionLevel, stakeOf, totalRisk, type Level } from './stakes.js';
import type { Count } from './whereabouts.js';

/** An account at one moment. */
export interface Standing extends Survey, Count {
  nowMs: number;
  /** Null if there is a loss limit and it cannot be measured now. */
  losses: Partial<Record<LossRule, Gauge>> | null;
}

export type Judgement = { breach: Breach } | { breach?: undefined; opens?: Stake };

const isNetting = ({ info }: Standing) => info.margin_mode !== 'hedging';

type Listed = Stake & { ticket?: Ticket };

export function stakesIn({ positions, orders, specs, tally, filling }: Standing): Listed[] {
  return [
    ...positions.map((position) => ({ ...stakeOf(positionLevel(position), specs), ticket: position.ticket })),
    ...orders.map((order) => ({ ...stakeOf(orderLevel(order), specs), ticket: order.ticket })),
    ...tally.unseen,
    ...filling,
  ];
}

/** The first limit that needs the terminal to judge this trade. Without one, `judgeOffhand` is all there is to ask. */
export function ruleNeedingSurvey(limits: Limits, intent: TradeIntent): Rule | undefined {
  const stops = ['max_risk_per_trade', ...LOSS_RULES] as const;
  const rules: Record<string, readonly (keyof Limits & Rule)[] | undefined> = {
    place: [
      'max_total_lots',
      'max_lots_per_symbol',
      'max_open_positions',
      'max_entries_per_day',
      'max_spread_points',
      ...stops,
    ],
    modify: stops,
    levels: 'sl' in intent && intent.sl !== undefined ? stops : [],
  };
  return rules[intent.kind]?.find((rule) => limits[rule] !== undefined);
}

export function judgeOffhand(limits: Limits, intent: TradeIntent, nowMs: number): Breach | undefined {
  const sl = 'sl' in intent ? intent.sl : undefined;
  if (limits.require_stop && (intent.kind === 'place' ? !sl : sl === 0))
    return { rule: 'require_stop', limit: true, value: false };
  if (intent.kind !== 'place' && intent.kind !== 'modify') return undefined;
  const { allowed_symbols: allowed } = limits;
  if (allowed?.includes(intent.symbol) === false)
    return { rule: 'allowed_symbols', limit: allowed, value: intent.symbol };
  return (
    closedBy(limits, nowMs) ??
    ('volume' in intent ? over('max_lots_per_order', limits.max_lots_per_order, intent.volume) : undefined)
  );
}

/** What a trade puts behind one stop, in place of what `replaces` names. */
interface Exposed extends Level {
  /** Where a position opened. Its `price` is the price now. */
  opened?: number;
  replaces?: Ticket;
}

export function judge(limits: Limits, intent: TradeIntent, standing: Standing): Judgement {
  if (intent.kind === 'place') return judgeEntry(limits, intent, standing);
  if (intent.kind === 'modify') {
    const order = standing.orders.find(({ ticket }) => ticket === intent.order);
    if (!order) return unlisted(limits, intent);
    const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = intent;
    const changed = orderLevel({ ...order, price_open: price, price_stoplimit: stoplimit, sl });
    const [before, after] = [orderLevel(order), changed].map((level) =>
      withNetted({ ...level, replaces: order.ticket }, standing),
    );
    return judgeChange(limits, standing, before ?? [], after ?? []);
  }
  if (intent.kind !== 'levels' || intent.tighten_only) return {};
  const position = standing.positions.find(({ identifier }) => identifier === intent.identifier);
  if (!position) return unlisted(limits, intent);
  const { sl = position.sl } = intent;
  if (sl === position.sl || tightensStop(position, sl)) return {};
  return judgeChange(limits, standing, [exposedBy(position)], [{ ...exposedBy(position), sl }]);
}

const exposedBy = (position: Position): Exposed => ({
  ...positionLevel(position),
  opened: position.price_open,
  replaces: position.ticket,
});

/** Null without a stop. */
function riskOfAll(exposed: readonly Exposed[], { specs }: Standing, from: 'opening' | 'now'): number | null {
  if (exposed.some(({ sl }) => !sl)) return null;
  return totalRisk(
    exposed.map((each) =>
      stakeOf({ ...each, price: (from === 'opening' ? each.opened : undefined) ?? each.price }, specs),
    ),
  );
}

/** A netted position has one stop: that of the order that filled last. So all on its side must bear the widest. */
function withNetted(own: Exposed, standing: Standing): Exposed[] {
  const { symbol, side } = own;
  if (!isNetting(standing) || !own.sl) return [own];
  const { positions, orders, tally, filling, tick } = standing;
  const isAlongside = (other: Exposed) =>
    other.symbol === symbol && other.side === side && (!own.replaces || other.replaces !== own.replaces);
  const pending = orders.map((order) => ({ ...orderLevel(order), replaces: order.ticket })).filter(isAlongside);
  const unseen = [...tally.unseen, ...filling].map((stake) => ({
    ...stake,
    price: tick ? dealingPrice(side, tick) : 0,
    sl: 0,
  }));
  const stops = [own, ...pending].map(({ sl }) => sl).filter(Boolean);
  const sl = side === 'buy' ? Math.min(...stops) : Math.max(...stops);
  return [own, ...pending, ...[...positions.map(exposedBy), ...unseen].filter(isAlongside)].map((each) => ({
    ...each,
    sl,
  }));
}

/** It may only be missing from a list that lags, and then the change would go through unchecked. */
function unlisted(limits: Limits, intent: TradeIntent): Judgement {
  const rule = ruleNeedingSurvey(limits, intent);
  return rule ? { breach: { rule, limit: null, value: null } } : {};
}

function judgeChange(limits: Limits, standing: Standing, before: Exposed[], after: Exposed[]): Judgement {
  const [was, is] = [riskOfAll(before, standing, 'now'), riskOfAll(after, standing, 'now')];
  const [own] = after;
  if (!own || (is !== null && (before[0]?.sl === 0 || (was !== null && is <= was)))) return {};
  const breach = judgeRisk(limits, standing, stakesIn(standing), after);
  return breach
    ? { breach }
    : { opens: { symbol: own.symbol, side: own.side, lots: 0, risk: Math.max(0, difference(is ?? 0, was ?? 0)) } };
}

function judgeEntry(limits: Limits, intent: IntentOf<'place'>, standing: Standing): Judgement {
  const { specs, tick, tally } = standing;
  const { symbol, type, volume: lots, sl = 0 } = intent;
  const [side, atMarket, netting] = [sideOf(type), isMarketType(type), isNetting(standing)];
  // A market order deals at the quote, whatever price its sender names.
  const quote = tick ? dealingPrice(side, tick) : 0;
  const level = {
    symbol,
    side,
    lots,
    sl,
    price: atMarket ? quote : openingPrice(type, intent.price, intent.stoplimit),
  };
  const opens = stakeOf(level, specs);

  const before = stakesIn(standing);
  const after = [...before, opens];
  const lotsAfter = lotsBySymbol(after, netting);
  // On a netting account an order can reduce what is open, which is no breach even where that is over a limit.
  const addsLots = !netting || lotsAfter.get(symbol) !== lotsBySymbol(before, netting).get(symbol);
  const count = positionCount(after, netting);
  const point = specs.find(({ name }) => name === symbol)?.point;
  const spread = tick && point ? Big(tick.ask).minus(tick.bid).div(point).round().toNumber() : null;

  const breach =
    over('max_entries_per_day', limits.max_entries_per_day, tally.entries + 1) ??
    (addsLots ? over('max_lots_per_symbol', limits.max_lots_per_symbol, lotsAfter.get(symbol) ?? lots) : undefined) ??
    (addsLots ? over('max_total_lots', limits.max_total_lots, sum([...lotsAfter.values()])) : undefined) ??
    (count > positionCount(before, netting)
      ? over('max_open_positions', limits.max_open_positions, count)
      : undefined) ??
    (atMarket ? over('max_spread_points', limits.max_spread_points, spread) : undefined) ??
    judgeRisk(limits, standing, before, withNetted(level, standing));
  return breach ? { breach } : { opens };
}

function judgeRisk(limits: Limits, standing: Standing, stakes: Listed[], exposed: Exposed[]): Breach | undefined {
  const { info, losses } = standing;
  const most = limits.max_risk_per_trade && inMoney(limits.max_risk_per_trade, Math.min(info.balance, info.equity));
  const open = totalRisk(
    stakes.filter(({ ticket }) => !ticket || !exposed.some(({ replaces }) => replaces === ticket)),
  );
  // A trade without a stop is for `require_stop` to refuse. The loss limit then closes it when it is reached.
  const added = exposed[0]?.sl ? riskOfAll(exposed, standing, 'now') : 0;
  const ofLosses = LOSS_RULES.filter((rule) => limits[rule]).map((rule): Breach | undefined => {
    const gauge = losses?.[rule];
    if (!gauge || open === null || added === null) return { rule, limit: gauge?.limit ?? null, value: null };
    const value = sum([gauge.used, open, added]);
    return gauge.left === 0 || value > gauge.limit ? { rule, limit: gauge.limit, value } : undefined;
  });
  return over('max_risk_per_trade', most, riskOfAll(exposed, standing, 'opening')) ?? ofLosses.find(Boolean);
}

function over(rule: Rule, limit: number | undefined, value: number | null): Breach | undefined {
  return limit !== undefined && (value === null || value > limit) ? { rule, limit, value } : undefined;
}
