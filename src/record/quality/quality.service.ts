import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { isoTime } from '../../platform/api/iso-time.js';
import { Names } from '../../platform/names/names.js';
import { reportedSeconds } from '../period.js';
import { byMoney, coverageOf, idsOf, RecordedAccounts, type RecordedAccount } from '../recorded-accounts.js';
import { ownerOf } from '../strategy.js';
import { TypedFilters } from '../typed-filters.js';
import { MeasuredFills } from './measured-fills.js';
import { ordersOf } from './measured-orders.js';
import { reportOn } from './quality-report.js';
import type { QualityQuery, QualityReport, QualityView } from './quality.dto.js';

const PERIOD_CUT =
  'The period has too many fills, so only its latest count. Ask for an earlier end, or fewer accounts.';

@Injectable()
export class QualityService {
  constructor(
    private readonly recorded: RecordedAccounts,
    private readonly fills: MeasuredFills,
    private readonly filters: TypedFilters,
    private readonly names: Names,
  ) {}

  async of(accounts: readonly Account[], asked: QualityQuery): Promise<QualityView> {
    const { recorded, gaps } = await this.recorded.upToDate(accounts);
    const query = await this.filters.read(asked, recorded);
    const { fromS, toS, endS } = reportedSeconds(query, recorded[0]?.record.clock, Clock.now());
    const askedFromMs = fromS * 1000;
    const { fills, fromMs } = await this.fills.latest({
      accounts: idsOf(recorded),
      fromMs: askedFromMs,
      untilMs: (toS + 1) * 1000,
      symbol: query.symbol,
      strategy: query.strategy,
    });
    const orders = ordersOf(fills);
    const workspaces = accounts.map(({ workspaceId }) => workspaceId);
    const names = await this.names.of(workspaces, [...new Set(orders.map(({ strategy }) => ownerOf(strategy)))]);

    const report = (group: readonly RecordedAccount[]): QualityReport => {
      const byId = new Map(group.map(({ account }) => [account.id, account]));
      const own = orders.filter(({ accountId }) => byId.has(accountId));
      return { ...coverageOf(group), ...reportOn(own, byId, names, query.limit) };
    };
    const [first = [], ...others] = byMoney(recorded);
    return {
      from_utc: isoTime(fromMs),
      to_utc: isoTime(endS * 1000),
      ...(fromMs > askedFromMs && { period_cut: PERIOD_CUT }),
      ...report(first),
      others: others.map(report),
      ...(gaps.length > 0 && { gaps }),
    };
  }
}
