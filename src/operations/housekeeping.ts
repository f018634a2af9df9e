import { Inject, Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { RestoredRequests } from '../orders/requests/restored-requests.js';
import { Config } from '../platform/config.js';
import { Notices } from '../platform/notices.js';
import { Recurring } from '../platform/scheduler/recurring.js';

const SCHEDULE = { everyMs: 600_000, oncePerCluster: true } as const;
const DAY_MS = 86_400_000;
const NOTICES_KEPT_DAYS = 90;

const daysAgo = (days: number) => new Date(Clock.nowMs() - days * DAY_MS);

/** Deletes old rows that nothing else depends on. Requests and alerts have rules of their own. */
@Injectable()
export class Housekeeping {
  constructor(
    private readonly notices: Notices,
    private readonly audit: AuditService,
    private readonly accounts: AccountRepository,
    private readonly requests: RestoredRequests,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Recurring({ name: 'Deleting old notices', ...SCHEDULE })
  deleteOldNotices(): Promise<void> {
    return this.notices.deleteOlderThan(daysAgo(NOTICES_KEPT_DAYS));
  }

  @Recurring({ name: 'Deleting old audit entries', ...SCHEDULE })
  deleteOldAuditEntries(): Promise<void> {
    return this.audit.deleteOlderThan(daysAgo(this.config.AUDIT_RETENTION_DAYS));
  }

  /** While an account is marked as having recovered keys, each of its trades with a key costs one more query. */
  @Recurring({ name: 'Unmarking accounts whose recovered keys are gone', ...SCHEDULE })
  async unmarkRecoveredKeys(): Promise<void> {
    for (const account of await this.accounts.resumedWithRecoveredKeys()) {
      if (!(await this.requests.anyRecovered(account))) await this.accounts.unmarkRecoveredKeys(account);
    }
  }
}
