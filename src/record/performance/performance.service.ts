import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { isoTime } from '../../platform/api/iso-time.js';
import { ApiError } from '../../platform/errors.js';
import { Names } from '../../platform/names/names.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { roundMoney, sum } from '../../trading/grid.js';
import { DAY_S, reportedSeconds } from '../period.js';
import { byMoney, coverageOf, idsOf, RecordedAccounts, type RecordedAccount } from '../recorded-accounts.js';
import { ownerOf } from '../strategy.js';
import { TypedFilters } from '../typed-filters.js';
import type { AccountPerformanceQuery, PerformanceView, Report } from './performance.dto.js';
import { isFiltered, PeriodTallies, type Selection } from './period-tallies.js';
import { figuresOfPeriod } from './report.js';
import { ResultDays } from './result-days.js';

/** They are added up in one go, during which this process answers nothing else. */
const MAX_FILLS = 1_000_000;
const POSITIONS_WAIT_MS = 1500;

@Injectable()
export class PerformanceService {
  constructor(
    private readonly recorded: RecordedAccounts,
    private readonly days: ResultDays,
    private readonly accounts: AccountsService,
    private readonly filters: TypedFilters,
    private readonly names: Names,
  ) {}

  async of(accounts: readonly Account[], asked: AccountPerformanceQuery): Promise<PerformanceView> {
    const { recorded, gaps } = await this.recorded.upToDate(accounts);
    const query = await this.filters.read(asked, recorded);
    const { fromS, toS, endS } = reportedSeconds(query, recorded[0]?.record.clock, Clock.now());
    const { symbol, source, strategy, time_zone } = query;
    const selection = { fromS, toS, zone: time_zone, symbol, source, strategy };

    if ((await this.days.countFills(idsOf(recorded), ...daysOf(selection))) > MAX_FILLS) {
      const message = `The period has more than ${MAX_FILLS} fills. Ask for a shorter one, or for fewer accounts.`;
      throw new ApiError('range_too_large', message);
    }
    const [first = [], ...others] = byMoney(recorded);
    return {
      from_utc: isoTime(fromS * 1000),
      to_utc: isoTime(endS * 1000),
      time_zone,
      ...(await this.report(first, selection, query)),
      others: await Promise.all(others.map((group) => this.report(group, selection, query))),
      ...(gaps.length > 0 && { gaps }),
    };
  }

  /** Refuses where `of` would answer with a gap, since a program that asks about one account takes its answer as whole. */
  async ofOne(account: Account, query: AccountPerformanceQuery): Promise<PerformanceView> {
    this.accounts.terminalOf(account).assertConnected();
    const performance = await this.of([account], query);
    const gap = performance.gaps?.find(({ reason }) => reason !== 'unexplained');
    if (gap)
      throw new ApiError(gap.reason === 'offline' ? 'terminal_error' : 'engine_busy', gap.message, { retryAfterS: 2 });
    if (performance.open_profit === null && !isFiltered(query))
      throw new ApiError('terminal_error', 'The open positions could not be read. Try again.', { retryAfterS: 2 });
    return performance;
  }

  private async report(
    group: RecordedAccount[],
    selection: Selection,
    query: AccountPerformanceQuery,
  ): Promise<Report> {
    const currencyDigits = group[0]?.record.currencyDigits ?? 2;
    const [days, open_profit] = await Promise.all([
      this.days.read(idsOf(group), ...daysOf(selection)),
      isFiltered(selection) ? null : this.openProfit(group, currencyDigits),
    ]);
    const tallies = new PeriodTallies(days, selection);
    const workspaces = group.map(({ account }) => account.workspaceId);
    const names = await this.names.of(workspaces, [...tallies.byStrategy.keys()].map(ownerOf));
    return { ...coverageOf(group), open_profit, ...figuresOfPeriod(tallies, currencyDigits, names, query) };
  }

  private async openProfit(group: readonly RecordedAccount[], currencyDigits: number): Promise<number | null> {
    const reads = group.map(({ account }) =>
      this.accounts.terminalOf(account).call('positions', {}, POSITIONS_WAIT_MS),
    );
    const positions = (await Promise.all(reads).catch(unlessTerminalFailed))?.flat();
    return positions ? roundMoney(sum(positions.flatMap(({ profit, swap }) => [profit, swap])), currencyDigits) : null;
  }
}

const daysOf = ({ fromS, toS }: Selection) => [Math.floor(fromS / DAY_S), Math.floor(toS / DAY_S)] as const;
