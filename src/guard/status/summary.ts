/** The status in a few sentences, the most pressing first. Pure. */
import { LOSS_RULES } from '../../trading/limits.js';
import { counted } from '../../wording/for-person.js';
import { amountIn, FLOOR_NAMES, limitNamed } from '../../wording/status.js';
import type { RiskStatus } from './risk-status.dto.js';

type Status = Omit<RiskStatus, 'summary'>;
type Sentences = (string | false | null | undefined)[];

const told = (sentences: Sentences) => sentences.filter((sentence) => typeof sentence === 'string');

export function summaryOf(status: Status): string {
  const bars = status.entries_barred_by.map(({ message }) => message);
  return told([
    bars.length > 0 && `No entry can be made. ${bars.join(' ')}`,
    ...(status.warnings ?? []),
    ...ofFloors(status),
    bars.length === 0 && ofLargest(status),
    ofOrder(status),
    ...ofProgress(status),
  ]).join(' ');
}

function ofFloors({ currency, equity, gauges }: Status): Sentences {
  const money = amountIn(currency);
  return [
    `Equity is ${money(equity)}.`,
    ...LOSS_RULES.map((rule) => {
      const { left, floor, breach_floor = floor } = gauges[rule] ?? {};
      if (left === undefined || floor === undefined || breach_floor === undefined) return undefined;
      const early = floor === breach_floor ? '' : ` before Fillgate closes at ${money(floor)}`;
      return `The ${FLOOR_NAMES[rule]} is ${money(breach_floor)}, with ${money(left)} left${early}.`;
    }),
  ];
}

function ofLargest({ currency, largest_trade: { risk, risk_set_by, lots, lots_set_by } }: Status): string {
  if (risk === 0 && risk_set_by) return `No trade fits ${limitNamed(risk_set_by)}.`;
  const parts = told([
    risk !== null && risk_set_by && `risk ${amountIn(currency)(risk)}, by ${limitNamed(risk_set_by)}`,
    lots !== null && lots_set_by && `have ${counted(lots, 'lot')}, by ${limitNamed(lots_set_by)}`,
  ]);
  return parts.length > 0 ? `A new trade may ${parts.join(', and ')}.` : 'No rule limits the size of a new trade.';
}

function ofOrder({ largest_trade: { order } }: Status): string | undefined {
  if (!order) return undefined;
  const trade = `${order.side} of "${order.symbol}"`;
  return order.lots > 0
    ? `The largest ${trade} is ${counted(order.lots, 'lot')}.`
    : `No ${trade} passes. ${order.message}`;
}

function ofProgress({ currency, progress, gauges }: Status): Sentences {
  const { profit_target: target, min_trading_days: days, best_day: best } = progress ?? {};
  const requests = gauges.max_requests_per_day;
  return [
    target?.reached === false && `${amountIn(currency)(target.left)} more reaches the target.`,
    days && `Trading days: ${days.done} of ${days.required}.`,
    best &&
      best.share_percent !== null &&
      `The best day is ${best.share_percent}% of the profit, and may be ${best.max_percent}%.`,
    requests && requests.left < requests.used && `Requests left today: ${requests.left}.`,
  ];
}
