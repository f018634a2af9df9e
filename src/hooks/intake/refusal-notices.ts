import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import type { NoticeFacts } from '../../platform/notice.entity.js';
import { Notices, onceEvery } from '../../platform/notices.js';
import { isPlainName, plainName } from '../../trading/vocabulary.js';
import type { Alert } from '../log/alert.entity.js';
import type { Hook } from '../setup/hook.entity.js';

const MAX_REMEMBERED = 10_000;
/** The messages to paste that can end a refusal. They would fill a chat, and the alert's page has them. */
const EXAMPLES = /(?<=\.) [^.]*\{".*/s;

/** TradingView shows nobody our answer, so the owner is told of refused alerts. Nothing here waits or fails. */
@Injectable()
export class RefusalNotices {
  private readonly told = new BoundedCache<string, true>({ max: MAX_REMEMBERED });

  constructor(private readonly notices: Notices) {}

  /** Once a minute at most for a hook. */
  tell(hook: Hook, why: string, facts: Pick<NoticeFacts, 'alert' | 'reason'>): void {
    const minute = onceEvery(60_000, hook.id);
    if (hook.notify)
      this.tellOnce(hook, minute, `The hook ${hook.id} refused an alert. ${why.replace(EXAMPLES, '')}`, facts);
  }

  /** Once an hour at most for a symbol, and apart from other refusals, so that junk cannot take its place. */
  tellOfMissedExit(hook: Hook, { ticker }: Alert): void {
    const what = ticker === null ? 'its positions' : plainName(ticker);
    const message = `The hook "${hook.name}" is paused, so it passed over an alert to close or change ${what}. Do that by hand if you still want it.`;
    const symbol = ticker !== null && isPlainName(ticker) ? ticker : undefined;
    const hour = onceEvery(3_600_000, hook.id, 'exit', symbol);
    this.tellOnce(hook, hour, message, { symbol, reason: 'exit_passed_over' });
  }

  private tellOnce({ id, workspaceId }: Hook, subject: string, message: string, facts: NoticeFacts): void {
    // The subject keeps other nodes from telling it too.
    if (this.told.has(subject)) return;
    this.told.set(subject, true);
    this.notices.tellSoon({
      workspaceId,
      accountId: null,
      kind: 'alert_refused',
      subject,
      message,
      facts: { hook: id, ...facts },
    });
  }
}
