import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock } from '../../clock/clock.js';
import { Notices } from '../../platform/notices.js';
import { plainName } from '../../trading/vocabulary.js';
import type { Alert } from '../log/alert.entity.js';
import type { Hook } from '../setup/hook.entity.js';

const MAX_MESSAGE_LENGTH = 1000;
const MAX_REMEMBERED = 10_000;

/** TradingView shows nobody our answer, so the owner is told of refused alerts. Nothing here waits or fails. */
@Injectable()
export class RefusalNotices {
  private readonly told = new LRUCache<string, true>({ max: MAX_REMEMBERED });

  constructor(private readonly notices: Notices) {}

  /** Once a minute at most for a hook. */
  tell(hook: Hook, why: string): void {
    if (hook.notify)
      this.tellOnce(hook, `${Math.floor(Clock.nowMs() / 60_000)}`, `The hook ${hook.id} refused an alert. ${why}`);
  }

  /** Once an hour at most, and apart from other refusals, so that junk cannot take its place. */
  tellOfMissedExit(hook: Hook, { ticker }: Alert): void {
    const what = ticker === null ? 'its positions' : plainName(ticker);
    const message = `The hook "${hook.name}" is paused, so it passed over an alert to close or change ${what}. Do that by hand if you still want it.`;
    this.tellOnce(hook, `exit:${Math.floor(Clock.nowMs() / 3_600_000)}`, message);
  }

  private tellOnce({ id, workspaceId }: Hook, period: string, text: string): void {
    // The subject keeps other nodes from telling it too.
    const subject = `${id}:${period}`;
    if (this.told.has(subject)) return;
    this.told.set(subject, true);
    const message = text.slice(0, MAX_MESSAGE_LENGTH);
    this.notices.tellSoon({ workspaceId, accountId: null, kind: 'alert_refused', subject, message });
  }
}
