/** What the reset will do to an account's floors. A floating loss that is allowed today can be a breach then. */
import { LOSS_RULES, type Limits, type LossGauge, type LossRecord, type LossRule } from '../../trading/limits.js';
import { raised } from '../losses/drawdown.js';
import type { Funds } from '../losses/amounts.js';
import { dailyGaugeAfterReset, lossGauges } from '../losses/gauges.js';

/** A loss limit as it would stand if the next day began with the present figures. */
export interface RisingFloor extends LossGauge {
  rule: LossRule;
}

/** Whether the reset can raise a floor past the equity. One that is taken from the equity starts below it. */
export function canBreachAtReset({ daily_loss: daily, max_drawdown: total }: Limits): boolean {
  return (daily !== undefined && daily.basis !== 'equity') || total?.trailing === 'day_end_balance';
}

/**
 * The highest floor after the reset, if that is above all of today's. Otherwise the reset takes no room away, and it is
 * undefined. With a `left` of 0, the reset would breach the limit.
 */
export function outlookAtReset(limits: Limits, record: LossRecord, funds: Funds): RisingFloor | undefined {
  const today = lossGauges(limits, record, funds, 'counts');
  const after = {
    daily_loss: dailyGaugeAfterReset(limits, record, funds),
    max_drawdown: drawdownAfterReset(limits, record, funds),
  };
  const highestToday = Math.max(...LOSS_RULES.map((rule) => today[rule]?.floor ?? -Infinity));
  return LOSS_RULES.flatMap((rule) => (after[rule] ? { rule, ...after[rule] } : []))
    .filter(({ floor }) => floor > highestToday)
    .sort((a, b) => b.floor - a.floor)[0];
}

function drawdownAfterReset(limits: Limits, record: LossRecord, funds: Funds): LossGauge | undefined {
  const drawdown = record.drawdown && raised(record.drawdown, 'day_end_balance', record.balance, Infinity);
  return lossGauges(limits, { ...record, drawdown }, funds, 'counts').max_drawdown;
}
