/** What an account's owner is told of its progress. */
import { DateTime } from 'luxon';
import type { Limits, LossRecord } from '../../trading/limits.js';
import { cents } from './amounts.js';
import { needsHistory } from './challenge.js';
import type { LossNotice } from './loss-response.js';
import { progressOf, type Present } from './progress.js';

export function progressNotices(id: string, limits: Limits, record: LossRecord, present: Present): LossNotice[] {
  if (needsHistory(limits, record)) return [];
  const { progress, bars } = progressOf(limits, record, present);
  const { profit_target: target, min_trading_days: days, best_day: best, next_step: nextStep = '' } = progress;
  const notices: LossNotice[] = [];
  if (target?.reached) {
    // It is told once more when nothing is left to do.
    const isFinished = days?.met !== false && best?.met !== false;
    notices.push({
      kind: 'target_reached',
      subject: `${id}:${record.tally?.sinceMs ?? 0}:${target.target}:${isFinished ? 'finished' : 'reached'}`,
      message: `The closed profit came to ${cents(target.profit)}, against a target of ${cents(target.target)}. ${nextStep}`,
      facts: { reason: 'profit_target' },
    });
  }
  const pause = bars.find(({ breach }) => breach.rule === 'pause_after_losses');
  if (pause?.until) {
    const until = DateTime.fromISO(pause.until, { zone: limits.zone ?? 'UTC', locale: 'en-GB' });
    notices.push({
      kind: 'losses_paused',
      subject: `${id}:${pause.until}`,
      message: `${pause.message} They resume on ${until.toFormat("d LLLL 'at' HH:mm (z)")}.`,
      facts: { reason: 'pause_after_losses' },
    });
  }
  return notices;
}
