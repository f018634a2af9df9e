import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { ApiError } from '../../platform/errors.js';
import { AccountPerformanceQuery } from '../../record/performance/performance.dto.js';
import { PerformanceService } from '../../record/performance/performance.service.js';
import { MAX_ACCOUNTS_READ, type Gap } from '../../record/record.dto.js';
import { RecordedAccounts } from '../../record/recorded-accounts.js';
import { TradeHighlights } from '../../record/trades/trade-highlights.js';
import { byMoney, type AccountDay } from './day-figures.js';
import type { SummaryPeriod } from './schedule.js';
import type { Summary } from './summary-text.js';

const ACCOUNTS_AT_ONCE = 4;

/** Reads what a workspace's accounts did in a period. */
@Injectable()
export class DayReader {
  private readonly inTurn = pLimit(ACCOUNTS_AT_ONCE);

  constructor(
    private readonly accounts: AccountRepository,
    private readonly recorded: RecordedAccounts,
    private readonly performance: PerformanceService,
    private readonly highlights: TradeHighlights,
  ) {}

  /** Whether waiting could bring more trades: a terminal that should run is away, or its history is being read. */
  async isBehind(workspace: string): Promise<boolean> {
    const running = (await this.accountsOf(workspace)).filter(({ desired }) => desired === 'running');
    const { gaps } = await this.recorded.upToDate(running);
    return gaps.some(({ reason }) => reason !== 'unexplained');
  }

  async read(workspace: string, period: SummaryPeriod): Promise<Pick<Summary, 'groups' | 'gaps'>> {
    const accounts = await this.accountsOf(workspace);
    const read = await Promise.all(
      accounts.slice(0, MAX_ACCOUNTS_READ).map((account) => this.inTurn(() => this.readAccount(account, period))),
    );
    const tooMany = accounts.length > MAX_ACCOUNTS_READ ? [`Only the first ${MAX_ACCOUNTS_READ} accounts count.`] : [];
    return {
      groups: byMoney(read.flatMap(({ day }) => day ?? [])),
      gaps: [...tooMany, ...read.flatMap(({ gaps }) => gaps)],
    };
  }

  private accountsOf(workspace: string): Promise<Account[]> {
    return this.accounts.grantedBy([{ workspace }], { take: MAX_ACCOUNTS_READ + 1 });
  }

  private async readAccount(account: Account, period: SummaryPeriod): Promise<{ day?: AccountDay; gaps: string[] }> {
    const { id, name } = account;
    const query = {
      ...AccountPerformanceQuery.parse({}),
      from: { utcMs: period.fromMs },
      to: { utcMs: period.endMs - 1 },
    };
    try {
      const { currency, money, gaps = [], ...report } = await this.performance.of([account], query);
      const sentences = gaps.map((gap) => sentenceOf(gap, account));
      if (!currency || !money) return { gaps: sentences };
      const highlights = await this.highlights.of(id, period.fromMs, period.endMs);
      return { day: { ...report, ...highlights, name, currency, money }, gaps: sentences };
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'range_too_large')) throw error;
      return { gaps: [`"${name}" is left out, since it has too many fills to add up.`] };
    }
  }
}

function sentenceOf({ reason, message }: Gap, { name, desired }: Account): string {
  if (reason === 'reading_history') return `The history of "${name}" is still being read, so trades may be missing.`;
  if (reason === 'offline' && desired === 'stopped')
    return `"${name}" is stopped, so its latest trades may be missing.`;
  return message;
}
