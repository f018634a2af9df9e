/** Whether a trade keeps within an account's limits. */
import Big from 'big.js';
import type { Survey } from '../protocol/methods.js';
import { tightensStop } from '../trading/exposure.js';
import { sum } from '../trading/grid.js';
import { TradeIntent, type IntentOf } from '../trading/intent.js';
import {
  LOSS_RULES,
  type Breach,
  type Limits,
  type LossRule,
  type Rule,
  type Stake,
  type Tally,
} from '../trading/limits.js';
import { dealingPrice, type Ticket } from '../trading/records.js';
import { isMarketType, isStopLimitType, sideOf } from '../trading/vocabulary.js';
import { closedBy } from './calendar.js';
import type { Gauge } from './limits.dto.js';
import { inMoney } from './loss-book.js';
import { lotsBySymbol, orderLevel, positionCount, positionLevel, riskOf, stakeOf, totalRisk } from './stakes.js';

/** An account at one moment. */
export interface Standing extends Survey {
  nowMs: number;
  tally: Tally;
  /** Null if there is a loss limit and it cannot be measured now. */
  losses: Partial<Record<LossRule, Gauge>> | null;
}

export type Judgement = { breach: Breach } | { breach?: undefined; opens?: Stake };

const isNetting = ({ info }: Standing) => info.margin_mode !== 'hedging';

/** `except` is the ticket of a position or an order that the trade replaces. */
export function stakesIn({ positions, orders, specs, tally }: Standing, except?: Ticket): Stake[] {
  const others = <Held extends { ticket: Ticket }>(held: Held[]) => held.filter(({ ticket }) => ticket !== except);
  const listed = [...others(positions).map(positionLevel), ...others(orders).map(orderLevel)];
  return [...listed.map((level) => stakeOf(level, specs)), ...tally.unseen];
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

export function judge(limits: Limits, intent: TradeIntent, standing: Standing): Judgement {
  const { positions, orders, specs } = standing;
  if (intent.kind === 'place') return judgeEntry(limits, intent, standing);
  if (intent.kind === 'modify') {
    const order = orders.find(({ ticket }) => ticket === intent.order);
    if (!order) return verdictOf(unlisted(limits, intent));
    const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = intent;
    const risk = sl
      ? riskOf(orderLevel({ ...order, price_open: price, price_stoplimit: stoplimit, sl }), specs)
      : undefined;
    const before = order.sl ? riskOf(orderLevel(order), specs) : Infinity;
    if (risk != null && before !== null && risk <= before) return {};
    return verdictOf(judgeRisk(limits, standing, { ofTrade: risk, added: risk, except: order.ticket }));
  }
  if (intent.kind !== 'levels' || intent.tighten_only) return {};
  const position = positions.find(({ identifier }) => identifier === intent.identifier);
  if (!position) return verdictOf(unlisted(limits, intent));
  const { sl = position.sl } = intent;
  if (sl === position.sl || tightensStop(position, sl)) return {};
  const riskFrom = (price: number) => (sl ? riskOf({ ...positionLevel(position), price, sl }, specs) : undefined);
  return verdictOf(
    judgeRisk(limits, standing, {
      ofTrade: riskFrom(position.price_open),
      added: riskFrom(position.price_current),
      except: position.ticket,
    }),
  );
}

const verdictOf = (breach: Breach | undefined): Judgement => (breach ? { breach } : {});

/** It may only be missing from a list that lags, and then the change would go through unchecked. */
function unlisted(limits: Limits, intent: TradeIntent): Breach | undefined {
  const rule = ruleNeedingSurvey(limits, intent);
  return rule && { rule, limit: null, value: null };
}

function judgeEntry(limits: Limits, intent: IntentOf<'place'>, standing: Standing): Judgement {
  const { specs, tick, positions, tally } = standing;
  const { symbol, type, volume: lots, sl = 0 } = intent;
  const [side, atMarket, netting] = [sideOf(type), isMarketType(type), isNetting(standing)];
  // A market order deals at the quote, whatever price its sender names.
  const price = atMarket
    ? tick
      ? dealingPrice(side, tick)
      : 0
    : ((isStopLimitType(type) ? intent.stoplimit : intent.price) ?? 0);
  const opens = stakeOf({ symbol, side, lots, price, sl }, specs);

  const before = stakesIn(standing);
  const after = [...before, opens];
  const [lotsBefore, lotsAfter] = [lotsBySymbol(before, netting), lotsBySymbol(after, netting)];
  // On a netting account an order can reduce what is open, which is no breach even where that is over a limit.
  const addsLots = lotsAfter.get(symbol) !== lotsBefore.get(symbol);
  const count = positionCount(after, netting);
  const point = specs.find(({ name }) => name === symbol)?.point;
  const spread = tick && point ? Big(tick.ask).minus(tick.bid).div(point).round().toNumber() : null;

  // A netted position has one stop, so this order's becomes that of the whole.
  const joined = netting && sl ? positions.find((open) => open.symbol === symbol && open.type === side) : undefined;
  const withJoined = (from: 'price_open' | 'price_current') =>
    totalRisk(joined ? [opens, stakeOf({ ...positionLevel(joined), price: joined[from], sl }, specs)] : [opens]);

  const breach =
    over('max_entries_per_day', limits.max_entries_per_day, tally.entries + 1) ??
    (addsLots ? over('max_lots_per_symbol', limits.max_lots_per_symbol, lotsAfter.get(symbol) ?? lots) : undefined) ??
    (addsLots ? over('max_total_lots', limits.max_total_lots, sum([...lotsAfter.values()])) : undefined) ??
    (count > positionCount(before, netting)
      ? over('max_open_positions', limits.max_open_positions, count)
      : undefined) ??
    (atMarket ? over('max_spread_points', limits.max_spread_points, spread) : undefined) ??
    judgeRisk(
      limits,
      standing,
      sl ? { ofTrade: withJoined('price_open'), added: withJoined('price_current'), except: joined?.ticket } : {},
    );
  return breach ? { breach } : { opens };
}

/** Both are left out for a trade without a stop. */
interface Risk {
  /** From where it opened. */
  ofTrade?: number | null;
  /** From the price now. */
  added?: number | null;
  except?: Ticket;
}

function judgeRisk(
  limits: Limits,
  standing: Standing,
  { ofTrade = null, added = 0, except }: Risk,
): Breach | undefined {
  const { info, losses } = standing;
  const most = limits.max_risk_per_trade && inMoney(limits.max_risk_per_trade, Math.min(info.balance, info.equity));
  const open = totalRisk(stakesIn(standing, except));
  const ofLosses = LOSS_RULES.filter((rule) => limits[rule]).map((rule): Breach | undefined => {
    const gauge = losses?.[rule];
    if (!gauge || open === null || added === null) return { rule, limit: gauge?.limit ?? null, value: null };
    const value = sum([gauge.used, open, added]);
    return gauge.left === 0 || value > gauge.limit ? { rule, limit: gauge.limit, value } : undefined;
  });
  return over('max_risk_per_trade', most, ofTrade) ?? ofLosses.find(Boolean);
}

function over(rule: Rule, limit: number | undefined, value: number | null): Breach | undefined {
  return limit !== undefined && (value === null || value > limit) ? { rule, limit, value } : undefined;
}
