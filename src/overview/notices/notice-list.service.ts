import { Injectable } from '@nestjs/common';
import { AccountLookup } from '../../accounts/account-lookup.js';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { toPage } from '../../platform/api/fields.js';
import { noticeView } from '../../platform/notice.dto.js';
import { Notices } from '../../platform/notices.js';
import type { Principal } from '../../platform/principal.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { toUtcMs } from '../../trading/broker-time.js';
import { shareOf } from '../shares.js';
import { fillsOf } from './fills.js';
import type { AccountFills, NoticePage, NoticeQuery } from './notices.dto.js';

const MAX_ACCOUNTS_READ = 50;
const MAX_FILLS_SHOWN = 50;
/** A terminal that is stuck holds up the answer for this long, and then only its own fills are missing. */
const HISTORY_WAIT_MS = 3000;

/**
 * What has happened. Fills are read from the broker's history and not from the notices, which have them only where a
 * channel asks for them, and only while the gateway runs.
 */
@Injectable()
export class NoticeList {
  constructor(
    private readonly notices: Notices,
    private readonly accounts: AccountsService,
    private readonly lookup: AccountLookup,
  ) {}

  async page(
    caller: Principal,
    workspaces: string[],
    { since, account, before, limit }: NoticeQuery,
  ): Promise<NoticePage> {
    const grants = await this.lookup.grantsFor(caller, workspaces, account);
    const sinceAt = since === undefined ? undefined : new Date(since);
    const found = await this.notices.newestFirst(grants, { before, since: sinceAt }, limit + 1);
    const page = { since: sinceAt?.toISOString(), ...toPage(found, limit, noticeView) };
    return since === undefined || before
      ? page
      : { ...page, ...(await this.trading(await this.accounts.list(grants), since)) };
  }

  private async trading(accounts: Account[], sinceMs: number) {
    const read = await Promise.all(accounts.slice(0, MAX_ACCOUNTS_READ).map((account) => this.of(account, sinceMs)));
    const withNews = read.filter(({ net, fills }) => net !== 0 || fills.length > 0);
    const share = shareOf(
      MAX_FILLS_SHOWN,
      withNews.map(({ fills }) => fills.length),
    );
    return {
      trading: withNews.map((each) =>
        each.fills.length > share
          ? { ...each, fills: each.fills.slice(0, share), more: each.fills.length - share }
          : each,
      ),
      ...(accounts.length > read.length && { accounts_not_read: accounts.length - read.length }),
    };
  }

  private async of(account: Account, sinceMs: number): Promise<AccountFills> {
    const named = { account: account.id, name: account.name };
    try {
      const message = new TerminalFailure('terminal_timeout', 'Its terminal does not answer.');
      return {
        ...named,
        ...(await Clock.timeout(this.read(account, sinceMs), { milliseconds: HISTORY_WAIT_MS, message })),
      };
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      return { ...named, net: null, fills: [], message: `Its fills are not known. ${error.message}` };
    }
  }

  private async read(account: Account, sinceMs: number) {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    const [{ info }, deals] = await Promise.all([
      terminal.call('report', {}),
      terminal.historySince('historyDeals', sinceMs),
    ]);
    const { clock } = terminal;
    if (!info || !clock) throw new TerminalFailure('terminal_error', "The broker's clock has not been measured yet.");
    const inPeriod = deals.filter(({ time_msc }) => toUtcMs(time_msc, clock) >= sinceMs);
    return { currency: info.currency, ...fillsOf(inPeriod, clock, info.currency_digits) };
  }
}
