/** Whether a trade keeps within an account's limits. */
import Big from 'big.js';
import { sum } from '../../trading/grid.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import { LOSS_RULES, type Breach, type Limits, type Money, type Rule } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import { closedBy } from '../calendar.js';
import { inMoney } from '../losses/amounts.js';
import { lotsBySymbol, positionCount, stakeOfEntry, stakesIn, type Effect } from './stakes.js';
import { isNetting, type AccountSnapshot } from './account-snapshot.js';

/** The limits on money at risk. A trade without a stop breaks each of them. */
const RISK_RULES = ['max_risk_per_trade', 'max_open_risk', ...LOSS_RULES] as const;

export const limitsRisk = (limits: Limits) => RISK_RULES.some((rule) => limits[rule]);

/** Whether the limits bar an order without a stop, or give it one. */
export const demandsStop = (limits: Limits) =>
  limitsRisk(limits) || limits.require_stop === true || limits.default_stop !== undefined;

/**
 * The first limit that needs a read of the terminal to judge this trade. Without one, `judgeWithoutTerminal` decides
 * alone.
 */
export function ruleNeedingSurvey(limits: Limits, intent: TradeIntent): Rule | undefined {
  const rules: Record<string, readonly (keyof Limits & Rule)[] | undefined> = {
    place: [
      'max_total_lots',
      'max_lots_per_symbol',
      'max_open_positions',
      'max_entries_per_day',
      'max_spread_points',
      ...RISK_RULES,
      'default_stop',
      'no_opposite_positions',
      'max_requests_per_day',
      'profit_target',
      'pause_after_losses',
    ],
    modify: [...RISK_RULES, 'max_requests_per_day'],
    levels: [...('sl' in intent && intent.sl !== undefined ? RISK_RULES : []), 'max_requests_per_day'],
  };
  return rules[intent.kind]?.find((rule) => limits[rule] !== undefined);
}

export function judgeWithoutTerminal(limits: Limits, intent: TradeIntent, nowMs: number): Breach | undefined {
  const sl = 'sl' in intent ? intent.sl : undefined;
  if (limits.require_stop && (intent.kind === 'place' ? !sl && !limits.default_stop : sl === 0))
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

/**
 * Whether the order only takes lots off a netted position. A pending order never counts, since it may fill when that
 * position is gone.
 */
export function onlyReduces({ symbol, type, volume }: IntentOf<'place'>, snapshot: AccountSnapshot): boolean {
  if (!isNetting(snapshot) || !isMarketType(type)) return false;
  // Another order on its way may change the position before this one reaches it.
  if ([...snapshot.inFlight.unseen, ...snapshot.unconfirmed].some((stake) => stake.symbol === symbol && stake.lots > 0))
    return false;
  return snapshot.positions.some((open) => open.symbol === symbol && open.type !== type && open.volume >= volume);
}

/**
 * The limits on lots, counts and spread. An order that only reduces a position passes the limits on lots even if the
 * account stays over them.
 */
export function judgeSize(limits: Limits, intent: IntentOf<'place'>, snapshot: AccountSnapshot): Breach | undefined {
  const { specs, tick, inFlight } = snapshot;
  const netting = isNetting(snapshot);
  const before = stakesIn(snapshot);
  const after = [...before, stakeOfEntry(intent, snapshot)];
  const [lots, count] = [lotsBySymbol(after, netting), positionCount(after, netting)];
  const point = specs.find(({ name }) => name === intent.symbol)?.point;
  const spread = tick && point ? Big(tick.ask).minus(tick.bid).div(point).round().toNumber() : null;
  const ofLots =
    over('max_lots_per_symbol', limits.max_lots_per_symbol, lots.get(intent.symbol) ?? intent.volume) ??
    over('max_total_lots', limits.max_total_lots, sum([...lots.values()]));
  return (
    over('max_entries_per_day', limits.max_entries_per_day, inFlight.entries + 1) ??
    (intent.reduce_only ? undefined : ofLots) ??
    (count > positionCount(before, netting)
      ? over('max_open_positions', limits.max_open_positions, count)
      : undefined) ??
    (isMarketType(intent.type) ? over('max_spread_points', limits.max_spread_points, spread) : undefined)
  );
}

/** What would be lost at the stops, in money. Null means that the loss has no bound. */
interface Risks {
  /** Of this trade, from the prices at which it opens. */
  trade: number | null;
  /** Of the whole account with this trade, from the prices now. */
  account: number | null;
  /** The same from the prices at which each trade opened, so that a price which moves against one frees no room. */
  open: number | null;
}

export function judgeRisk(
  limits: Limits,
  { info, losses }: AccountSnapshot,
  effect: Effect,
  risks: Risks,
): Breach | undefined {
  const most = limits.max_risk_per_trade && moneyOf(limits.max_risk_per_trade, info);
  const ofLosses = LOSS_RULES.filter((rule) => limits[rule]).map((rule): Breach | undefined => {
    const gauge = losses?.[rule];
    if (!gauge || risks.account === null) return { rule, limit: gauge?.limit ?? null, value: null };
    const value = sum([gauge.used, risks.account]);
    // Equity that only touches the floor is a breach already.
    return gauge.left === 0 || value >= gauge.limit ? { rule, limit: gauge.limit, value } : undefined;
  });
  const breach =
    over('max_risk_per_trade', most, risks.trade) ??
    ofLosses.find(Boolean) ??
    over('max_open_risk', limits.max_open_risk && moneyOf(limits.max_open_risk, info), risks.open);
  if (breach?.value !== null) return breach;
  if (!effect.stake.sl) return { ...breach, withoutStop: 'this' };
  const measured = breach.rule === 'max_risk_per_trade' ? effect.trade : effect.account;
  return measured.some(({ sl }) => !sl) ? { ...breach, withoutStop: 'other' } : breach;
}

/** A percentage is of the lower of balance and equity, as in sizing. */
export function moneyOf(money: Money, { balance, equity }: Pick<AccountInfo, 'balance' | 'equity'>): number {
  return inMoney(money, Math.min(balance, equity));
}

function over(rule: Rule, limit: number | undefined, value: number | null): Breach | undefined {
  return limit !== undefined && (value === null || value > limit) ? { rule, limit, value } : undefined;
}
