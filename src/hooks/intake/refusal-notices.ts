import { Injectable } from '@nestjs/common';
import { Notices } from '../../platform/notices.js';
import type { Hook } from '../setup/hook.entity.js';

const MAX_MESSAGE_LENGTH = 1000;

/** TradingView shows nobody our answer, so the owner is told of refused alerts: once a minute at most for a hook. */
@Injectable()
export class RefusalNotices {
  private minute = 0;
  private readonly told = new Set<string>();

  constructor(private readonly notices: Notices) {}

  /** It never waits and never fails. */
  tell(hook: Hook, why: string): void {
    const minute = Math.floor(Date.now() / 60_000);
    if (minute !== this.minute) this.told.clear();
    this.minute = minute;
    if (!hook.notify || this.told.has(hook.id)) return;
    this.told.add(hook.id);

    const message = `The hook ${hook.id} refused an alert. ${why}`.slice(0, MAX_MESSAGE_LENGTH);
    // The subject keeps other nodes from telling it too.
    const subject = `${hook.id}:${minute}`;
    this.notices.tellSoon({ workspaceId: hook.workspaceId, accountId: null, kind: 'alert_refused', subject, message });
  }
}
