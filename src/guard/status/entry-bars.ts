/** What keeps every entry from an account at the moment, whatever its size or symbol. Pure. */
import type { Account } from '../../accounts/account.entity.js';
import type { Calendar } from '../../news/calendar.js';
import type { BudgetLeft } from '../../orders/budgets/budget-gauges.js';
import { FOR_EVER, LOSS_RULES, type Limits, type LossRule } from '../../trading/limits.js';
import { describeNewsBar } from '../../trading/news-wording.js';
import { closedBy, tradingDay } from '../calendar.js';
import { REQUESTS_OF_ENTRY } from '../requests/request-use.js';
import { newsBreach } from '../news/news-breach.js';
import type { Measures } from '../losses/measures.js';
import type { EntryBar, RiskStatus } from './risk-status.dto.js';

/** What only the terminal can tell. */
export interface Usage extends Pick<RiskStatus, 'gauges' | 'open_risk'>, Pick<Measures, 'progressBars' | 'unmeasured'> {
  isNetting: boolean;
  mayTrade: boolean;
}

const LOSS_NAMES: Record<LossRule, string> = { daily_loss: 'daily loss limit', max_drawdown: 'drawdown limit' };

const bar = (reason: EntryBar['reason'], message: string, until: string | null = null): EntryBar => ({
  reason,
  message,
  until,
});

/** Without `usage`, only the bars that need no terminal are found. */
export function entryBars(
  account: Pick<Account, 'limits' | 'killSince' | 'heldSince'>,
  usage: Usage | undefined,
  calendar: Calendar,
  nowMs: number,
): EntryBar[] {
  const limits = account.limits ?? {};
  const dayEndsAt = new Date(tradingDay(limits, nowMs).endMs).toISOString();
  return [
    account.killSince && bar('kill_switch', 'The kill switch is on.'),
    account.heldSince && bar('entries_held', 'Entries are held after a restore, until the operator resumes them.'),
    usage?.mayTrade === false && bar('trade_not_allowed', 'The terminal or the broker does not allow trading.'),
    byTheClock(limits, nowMs),
    byTheNews(limits, calendar, nowMs),
    ...(usage ? [...byLosses(limits, usage, dayEndsAt), ...byCounts(usage, dayEndsAt)] : []),
    ...(usage?.progressBars ?? []).map(({ breach, message, until }) => bar(breach.rule, message, until)),
  ].flatMap((found) => (found ? [found] : []));
}

/** What keeps every entry of one credential from all its accounts. */
export function budgetBars({ gauges, unmeasured, dayEndsAt }: BudgetLeft): EntryBar[] {
  return [
    gauges['budget.max_entries_per_day']?.left === 0 &&
      bar('budget.max_entries_per_day', 'This credential has had its entries for today (UTC).', dayEndsAt),
    gauges['budget.max_risk']?.left === 0 && bar('budget.max_risk', 'This credential has as much at risk as it may.'),
    gauges['budget.max_daily_loss']?.left === 0 &&
      bar('budget.max_daily_loss', "This credential's losses and stops take up all that it may lose today (UTC)."),
    unmeasured !== undefined && bar('unbounded_risk', unmeasured),
  ].filter((found) => found !== false);
}

function byTheClock(limits: Limits, nowMs: number): EntryBar | undefined {
  const closed = closedBy(limits, nowMs);
  if (!closed) return undefined;
  if (closed.rule === 'blackouts')
    return bar('blackouts', 'A blackout is on.', closed.limit === FOR_EVER ? null : String(closed.limit));
  return closed.rule === 'trading_hours'
    ? bar('trading_hours', "It is outside the account's trading hours.")
    : bar('flatten_before_weekend', 'The account stays flat over the weekend.');
}

/** An event of one currency leaves the other symbols open, so it is not listed. */
function byTheNews(limits: Limits, calendar: Calendar, nowMs: number): EntryBar | undefined {
  const { news, limit } = newsBreach(limits, calendar, [], nowMs) ?? {};
  if (!news) return undefined;
  const message = describeNewsBar(news, String(limit));
  return news === 'out_of_date' ? bar('news_calendar', message) : bar('news', message, String(limit));
}

function byLosses(limits: Limits, { gauges, open_risk, unmeasured }: Usage, dayEndsAt: string): EntryBar[] {
  const rules = LOSS_RULES.filter((rule) => limits[rule]);
  const bars = rules.flatMap((rule) => {
    const [gauge, name] = [gauges[rule], LOSS_NAMES[rule]];
    if (!gauge) return bar(rule, `The ${name} cannot be measured just now. ${unmeasured ?? ''}`.trim());
    if (gauge.left === 0) return bar(rule, `The ${name} is reached.`, rule === 'daily_loss' ? dayEndsAt : null);
    const isSpokenFor = open_risk !== null && open_risk >= gauge.left;
    return isSpokenFor ? bar(rule, `The open risk takes up all that is left of the ${name}.`) : [];
  });
  if ((rules.length === 0 && !limits.max_open_risk) || open_risk !== null) return bars;
  return [
    ...bars,
    bar('unbounded_risk', 'The open risk is unlimited: a position or an order has no stop, or no price.'),
  ];
}

function byCounts({ gauges, isNetting }: Usage, dayEndsAt: string): (EntryBar | false)[] {
  const isUsedUp = (rule: EntryBar['reason']) => gauges[rule]?.left === 0;
  return [
    isUsedUp('max_entries_per_day') && bar('max_entries_per_day', "Today's entries are used up.", dayEndsAt),
    (gauges.max_requests_per_day?.left ?? Infinity) < REQUESTS_OF_ENTRY &&
      bar('max_requests_per_day', "What is left of today's requests is kept for exits.", dayEndsAt),
    isUsedUp('max_open_risk') && bar('max_open_risk', 'The account has as much at risk as it may.'),
    isUsedUp('max_total_lots') && bar('max_total_lots', 'The account holds as many lots as it may.'),
    // A netted position can still be added to.
    isUsedUp('max_open_positions') &&
      !isNetting &&
      bar('max_open_positions', 'The account has as many positions and orders as it may.'),
  ];
}
