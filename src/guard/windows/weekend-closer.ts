import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { pauseAfter, refusedIn } from '../../orders/sweeps/sweep.views.js';
import { Sweeper } from '../../orders/sweeps/sweeper.js';
import { Notices } from '../../platform/notices.js';
import type { Limits } from '../../trading/limits.js';
import { NO_TICKET } from '../../trading/records.js';
import { plainName } from '../../trading/vocabulary.js';
import { weekendStartMs } from '../calendar.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';

const SWEEP_MS = 10_000;
/** An account is followed from this long before its weekend, which is more than the time between two `interests`. */
const LEAD_MS = 60_000;
const WAIT_FOR_START_MS = 500;

/** Keeps the accounts with `flatten_before_weekend` flat from that time until the market opens. */
@Injectable()
export class WeekendCloser implements FeedConsumer<Limits> {
  constructor(
    private readonly accounts: AccountRepository,
    private readonly guarded: GuardedAccounts,
    private readonly sweeper: Sweeper,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<Limits>[]> {
    const nowMs = Clock.nowMs();
    return (await this.guarded.list(only))
      .filter(({ limits }) => weekendStartMs(limits, nowMs) ?? weekendStartMs(limits, nowMs + LEAD_MS))
      .map(({ id, limits }) => ({ account: id, data: limits }));
  }

  @ConsumesFeed({ name: 'Closing for the weekend', on: ['trades'], rereadOn: [LIMITS_SET] })
  async keepFlat({ id }: LiveAccount, limits: Limits): Promise<number | undefined> {
    if (weekendStartMs(limits, Clock.nowMs()) === undefined) return WAIT_FOR_START_MS;
    const account = await this.accounts.find(id);
    const startMs = account?.limits && weekendStartMs(account.limits, Clock.nowMs());
    if (!account || !startMs) return undefined;

    const report = await this.sweeper.run({
      account,
      actor: { kind: 'system', id: 'guard' },
      source: 'guard',
      retry: 'after_back_off',
      comment: 'weekend',
      magic: NO_TICKET,
      deviation: 0,
      cause: `fg:weekend:${startMs}`,
      untilMs: Clock.nowMs() + SWEEP_MS,
      select: (open, terminal) => this.sweeper.everything(open, terminal),
    });
    const failed = refusedIn(report);
    if (failed) {
      await this.notices.tell({
        workspaceId: account.workspaceId,
        accountId: id,
        kind: 'sweep_held_up',
        subject: `${id}:${startMs}`,
        message: `Not everything on ${plainName(failed.symbol)} could be closed for the weekend, and Fillgate keeps trying.`,
        facts: { request: failed.id, symbol: failed.symbol, reason: 'weekend_close' },
      });
    }
    return pauseAfter(report);
  }
}
