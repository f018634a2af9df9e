import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { AccountLeases } from '../feed/account-leases.js';
import { entryBars } from '../guard/status/entry-bars.js';
import { newsStanding } from '../guard/status/news-standing.js';
import { warningsOf } from '../guard/status/warnings.js';
import { EMPTY_CALENDAR } from '../news/calendar.js';
import { NewsCalendar } from '../news/news-calendar.js';
import { toPage } from '../platform/api/fields.js';
import type { Grant } from '../platform/principal.js';
import { AccountReader, type Reading } from './account-reader.js';
import { EquityService } from './equity.service.js';
import { guardState } from './guard-state.js';
import { LatestReads } from './latest-reads.js';
import type { AccountStanding, Funds, StandingsQuery } from './standings.dto.js';

/** A reading that is older no longer says how the account stands. */
const LIVE_FOR_MS = 10_000;

/** How each account of a workspace stands, in one answer. */
@Injectable()
export class StandingsService {
  private readonly reads = new LatestReads<Reading>();

  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly accounts: AccountsService,
    private readonly reader: AccountReader,
    private readonly equity: EquityService,
    private readonly leases: AccountLeases,
    private readonly news: NewsCalendar,
  ) {}

  async page(grants: readonly Grant[], query: StandingsQuery) {
    const { items, next } = await this.read(grants, query);
    return { items: items.map(({ standing }) => standing), next };
  }

  /** Each standing with its account, and with what is open there if the terminal answers. */
  async read(grants: readonly Grant[], { after, limit }: StandingsQuery) {
    const listed = await this.accountRepository.grantedBy(grants, { after, take: limit + 1 });
    const { items: accounts, next } = toPage(listed, limit, (account) => account);
    const followed = await this.leases.followedAmong(accounts.map(({ id }) => id));
    return { items: await Promise.all(accounts.map((account) => this.of(account, followed.has(account.id)))), next };
  }

  private async of(account: Account, isFollowed: boolean) {
    const { value: last, ageMs, failed } = await this.reads.get(account.id, () => this.reader.read(account));
    const [limits, nowMs] = [account.limits ?? {}, Clock.nowMs()];
    const { isConnected } = this.accounts.terminalOf(account);
    const now = isConnected && !failed && ageMs < LIVE_FOR_MS ? last?.now : undefined;
    const reading = now && { mayTrade: now.usage.mayTrade, isMeasured: now.isMeasured };
    const calendar = limits.news ? await this.news.of(account.workspaceId) : EMPTY_CALENDAR;
    const standing: AccountStanding = {
      ...this.accounts.view(account),
      guard: guardState({ limits, isConnected, isFollowed, reading }),
      entries_barred_by: entryBars(account, now?.usage, calendar, nowMs),
      funds: last?.funds ?? (await this.lastSampled(account)),
      live: now?.live ?? null,
      warnings: warningsOf({ limits, ...now?.outlook, news: newsStanding(limits, calendar, nowMs) }, nowMs),
    };
    return { account, standing, open: now?.open };
  }

  private async lastSampled({ id }: Account): Promise<Funds | null> {
    const sample = await this.equity.latest(id);
    if (!sample) return null;
    const { beginsAt, balance, equity } = sample;
    return { as_of: beginsAt.toISOString(), currency: null, trade_mode: null, balance, equity };
  }
}
