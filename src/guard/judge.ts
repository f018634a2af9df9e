/** Whether a trade keeps within an account's limits. */
import Big from 'big.js';
import { sum } from '../trading/grid.js';
import type { IntentOf, TradeIntent } from '../trading/intent.js';
import { LOSS_RULES, type Breach, type Limits, type Money, type Rule } from '../trading/limits.js';
import type { AccountInfo } from '../trading/records.js';
import { isMarketType } from '../trading/vocabulary.js';
import { closedBy } from './calendar.js';
import { inMoney } from './loss-record.js';
import { lotsBySymbol, positionCount, stakeOfEntry, stakesIn, type Effect } from './stakes.js';
import { isNetting, type AccountSnapshot } from './account-snapshot.js';

/** The limits on money at risk. Nothing without a stop keeps within one of them. */
const RISK_RULES = ['max_risk_per_trade', ...LOSS_RULES] as const;

export const limitsRisk = (limits: Limits) => RISK_RULES.some((rule) => limits[rule]);

/** Whether a trader cannot simply send an order without a stop, and set one afterwards. */
export const demandsStop = (limits: Limits) =>
  limitsRisk(limits) || limits.require_stop === true || limits.default_stop !== undefined;

/** The first limit that needs the terminal to judge this trade. Without one, `judgeOffhand` is all there is to ask. */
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
    ],
    modify: RISK_RULES,
    levels: 'sl' in intent && intent.sl !== undefined ? RISK_RULES : [],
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

/** Whether the order only takes lots off a netted position. A pending one may fill when that is gone, so it never does. */
export function onlyReduces({ symbol, type, volume }: IntentOf<'place'>, snapshot: AccountSnapshot): boolean {
  if (!isNetting(snapshot) || !isMarketType(type)) return false;
  // With an order on its way, the listed position may not be the one that this meets.
  if ([...snapshot.inFlight.unseen, ...snapshot.unconfirmed].some((stake) => stake.symbol === symbol && stake.lots > 0))
    return false;
  return snapshot.positions.some((open) => open.symbol === symbol && open.type !== type && open.volume >= volume);
}

/** The limits on an entry that need no figure of risk. One that only reduces may leave the account over a limit. */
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

/** An effect in money. Null has no bound. */
export interface Risks {
  /** From the prices at which the trade opens. */
  trade: number | null;
  /** From the prices now. */
  account: number | null;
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
    return gauge.left === 0 || value > gauge.limit ? { rule, limit: gauge.limit, value } : undefined;
  });
  const breach = over('max_risk_per_trade', most, risks.trade) ?? ofLosses.find(Boolean);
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
