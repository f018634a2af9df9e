import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { Survey } from '../../protocol/methods.js';
import { toBrokerMs } from '../../trading/broker-time.js';
import { hasLossLimit, type Limits, type LossGauges, type LossRecord } from '../../trading/limits.js';
import type { AccountInfo, Deal, Ticket } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { advanceRecord, lossGauges, unreconciledForMs, type Funds } from './loss-record.js';

const DAY_S = 86_400;
/** A missing deal is mostly just late. Only after this is a whole further day read, which is slow on a busy account. */
const LOOK_FURTHER_MS = 3000;
const MAX_CATCH_UPS = 3;

/** Keeps each account's loss record up with its deals. */
@Injectable()
export class Losses {
  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly accounts: AccountsService,
  ) {}

  /** The record, not yet stored, and the figures that it is as of. Undefined if the account cannot be read consistently. */
  async advance(
    account: Account,
    limits: Limits,
    read: Funds,
  ): Promise<{ record: LossRecord; funds: Funds } | undefined> {
    const terminal = this.accounts.terminalOf(account);
    const { clock } = terminal;
    if (!clock) return undefined;
    const { lossRecord: before } = account;
    const nowMs = Clock.nowMs();
    const { startMs } = tradingDay(limits, nowMs);
    const dayStart = { ms: startMs, msc: toBrokerMs(startMs, clock) };
    const brokerS = terminal.brokerS(nowMs);
    const asOf = (funds: Funds, deals: Deal[]) => ({
      funds,
      record: advanceRecord(before, limits, { ...funds, nowMs, brokerS, dayStart, deals }),
    });
    const isNewDay = before?.day.startMs !== startMs;
    if (!isNewDay && before.balance === read.balance) return asOf(read, []);

    // While the balance is unreconciled, a further day is read, since the broker's clock may have been set back.
    // The first read takes that day too, or its deals would later pass for new ones.
    const dayStartS = terminal.brokerS(startMs);
    const isUnreconciled = before !== null && unreconciledForMs(before, nowMs) >= LOOK_FURTHER_MS;
    const lastReadS = before ? Math.min(before.readAtS, brokerS) - (isUnreconciled ? DAY_S : 2) : dayStartS - DAY_S;
    const deals = new Map<Ticket, Deal>();
    let [funds, fromS] = [read, Math.min(lastReadS, isNewDay ? dayStartS : Infinity)];
    for (let reads = 0; reads < MAX_CATCH_UPS; reads++) {
      for (const deal of await terminal.historyFrom('historyDeals', fromS)) deals.set(deal.ticket, deal);
      // A deal since the figures were read would be counted against a balance that lacks it.
      const { info: after } = await terminal.call('report', {});
      if (!after) return undefined;
      if (after.balance === funds.balance) return asOf(funds, [...deals.values()]);
      [funds, fromS] = [after, brokerS - 2];
    }
    return undefined;
  }

  /** Of two workers, the one that read the later record wins. */
  store(account: Account, lossRecord: LossRecord): Promise<void> {
    return this.accountRepository.replaceLossRecord(account, lossRecord);
  }

  /** Measures from now, for limits that have just been set. If the terminal is away, the loss monitor begins once it is back. */
  async begin(id: string): Promise<void> {
    const account = await this.accounts.find(id);
    if (!account?.limits || !hasLossLimit(account.limits) || !this.accounts.terminalOf(account).isConnected) return;
    const { info } = (await this.accounts.tryReport(account)) ?? {};
    if (info) await this.gauges(account, account.limits, info);
  }

  /** What the gauges would read under limits that are not set yet. Null if that cannot be told just now. */
  async gaugesUnder(account: Account, limits: Limits, funds: Funds): Promise<LossGauges | null> {
    const now = await this.advance(account, limits, funds);
    return now ? lossGauges(limits, now.record, now.funds, 'counts') : null;
  }

  async measure(account: Account, limits: Limits, { info }: Pick<Survey, 'info' | 'positions'>) {
    return { losses: await this.gauges(account, limits, info), progress: {}, caveats: [] };
  }

  /** For judging an entry. It waits for history only if the record is for another day or other limits, or is behind. */
  async gauges(account: Account, limits: Limits, info: AccountInfo): Promise<LossGauges | null> {
    if (!hasLossLimit(limits)) return {};
    const { startMs } = tradingDay(limits, Clock.nowMs());
    const fits = (record: LossRecord | null | undefined): record is LossRecord =>
      record?.day.startMs === startMs && (!limits.max_drawdown || record.drawdown !== undefined);
    const stored = fits(account.lossRecord) ? account.lossRecord : undefined;
    if (stored && stored.balance === info.balance) return lossGauges(limits, stored, info, 'counts');
    const now = await this.advance(account, limits, info).catch(unlessTerminalFailed);
    if (now && !stored && fits(now.record)) await this.store(account, now.record);
    const record = fits(now?.record) ? now.record : stored;
    return record ? lossGauges(limits, record, now?.funds ?? info, 'counts') : null;
  }
}
