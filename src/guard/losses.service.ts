import { Injectable } from '@nestjs/common';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Database } from '../platform/database/database.js';
import { toBrokerMs } from '../trading/broker-time.js';
import { hasLossLimit, type Limits, type LossBook } from '../trading/limits.js';
import type { AccountInfo } from '../trading/records.js';
import { tradingDay } from './calendar.js';
import type { Standing } from './judge.js';
import { advanceBook, lossGauges } from './loss-book.js';

const DAY_S = 86_400;

/** Keeps each account's loss book up with its deals. */
@Injectable()
export class Losses {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountsService,
  ) {}

  /** The book as of `info`, not yet stored. Undefined if the account cannot be read consistently just now. */
  async advance(account: Account, limits: Limits, info: AccountInfo): Promise<LossBook | undefined> {
    const terminal = this.accounts.terminalOf(account);
    const { clock } = terminal;
    if (!clock) return undefined;
    const { lossBook: book } = account;
    const nowMs = Date.now();
    const { startMs } = tradingDay(limits, nowMs);
    const look = {
      ...info,
      nowMs,
      brokerS: Math.floor(toBrokerMs(nowMs, clock) / 1000),
      dayStart: { ms: startMs, msc: toBrokerMs(startMs, clock) },
    };
    const isNewDay = book?.day.startMs !== startMs;
    if (!isNewDay && book.balance === info.balance) return advanceBook(book, limits, { ...look, deals: [] });

    // In doubt it looks a day further back, as the broker's clock may have been set back. So does the first look, or
    // that day's deals would later pass for new ones.
    const dayStartS = Math.floor(look.dayStart.msc / 1000);
    const lastReadS = book ? book.readAtS - (book.doubts ? DAY_S : 2) : dayStartS - DAY_S;
    const fromS = Math.min(lastReadS, isNewDay ? dayStartS : Infinity);
    const deals = await terminal.call('historyDeals', { query: { fromS, toS: look.brokerS + DAY_S } });
    // A deal since `info` was read would be counted against a balance that lacks it.
    const { info: after } = await terminal.call('report', {});
    return after?.balance === info.balance ? advanceBook(book, limits, { ...look, deals }) : undefined;
  }

  /** Of two workers, the one that read the later book wins. */
  async store({ id, lossBook: before }: Account, lossBook: LossBook): Promise<void> {
    const stored = before && JSON.stringify(before);
    if (stored === JSON.stringify(lossBook)) return;
    await this.db
      .table(Account)
      .update({ lossBook }, 'id = ? AND loss_book <=> ? AND limits IS NOT NULL', [id, stored]);
  }

  /** For judging an entry, which need not wait for history unless the book is for another day or other limits. */
  async gauges(account: Account, limits: Limits, info: AccountInfo): Promise<Standing['losses']> {
    if (!hasLossLimit(limits)) return {};
    const { startMs } = tradingDay(limits, Date.now());
    const fits = (book: LossBook | null | undefined): book is LossBook =>
      book?.day.startMs === startMs && (!limits.max_drawdown || book.drawdown !== undefined);
    if (fits(account.lossBook)) return lossGauges(limits, account.lossBook, info, 'counts');
    const book = await this.advance(account, limits, info);
    if (!fits(book)) return null;
    await this.store(account, book);
    return lossGauges(limits, book, info, 'counts');
  }
}
