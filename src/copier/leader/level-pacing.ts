import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { tradingDay } from '../../guard/calendar.js';
import { RequestQuota } from '../../guard/requests/request-quota.js';
import { trailingResumesAtMs } from '../../guard/requests/request-use.js';
import type { CopyDraft } from './copy-draft.js';
import { followersOwed, type ReadyAt } from './levels.js';
import type { Parties } from './parties.js';

/** A busy lane is looked at again after a tenth of the time that it has been busy, within these bounds. */
const BUSY_PAUSE_MS = { least: 100, most: 5000 };

/** Reads when each follower can take the next change of its levels. It asks no follower's terminal. */
@Injectable()
export class LevelPacing {
  constructor(
    private readonly deliveries: DeliveryLog,
    private readonly quota: RequestQuota,
  ) {}

  async read(draft: CopyDraft, { accounts }: Pick<Parties, 'accounts'>): Promise<ReadyAt> {
    const { nowMs } = draft;
    const busy = await this.deliveries.busyLanes(draft.copier.id);
    const pacedUntilMs = new Map<string, number>();
    for (const { accountId } of followersOwed(draft)) {
      const account = accounts.get(accountId);
      if (account) pacedUntilMs.set(accountId, await this.pacedUntilMs(account, draft));
    }
    return ({ accountId }, { tag, firstStop }) => {
      const since = busy.find((lane) => lane.accountId === accountId && lane.tag === tag)?.since;
      const pauseMs =
        since && Math.min(Math.max(BUSY_PAUSE_MS.least, (nowMs - since.getTime()) / 10), BUSY_PAUSE_MS.most);
      return Math.max(nowMs + (pauseMs ?? 0), firstStop ? 0 : (pacedUntilMs.get(accountId) ?? 0));
    };
  }

  /** Under `max_requests_per_day`, a copier's changes share the day with trailing stops. */
  private async pacedUntilMs(account: Account, { positions, nowMs }: CopyDraft): Promise<number> {
    const count = positions.filter(({ links }) => account.id in links).length;
    const use = await this.quota.useOf(account, { positions: [], count });
    return use ? trailingResumesAtMs(use, tradingDay(account.limits ?? {}, nowMs)) : 0;
  }
}
