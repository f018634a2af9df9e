import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { AccountInfo } from '../../trading/records.js';
import { RecordStore } from '../record-store.js';
import type { AccountRecord } from '../record.entities.js';
import { DealRecorder } from './deal-recorder.js';
import { OriginReader } from './origin-reader.js';
import { discrepancyOf, firstStopsSeen, SEARCHES, type Discrepancy } from './reconciling.js';

/** A terminal answers one call at a time, so a read must be short enough for an order to wait for. */
const DEALS_IN_A_READ = 200;
/** Past the present on any broker's clock. */
const AHEAD_S = 2 * 86_400;

/** One pass through a stretch of the history, a page at a time. */
export interface Pass {
  /** How far it starts before the latest recorded deal. */
  reachS: number;
  /** The broker's second at which its next page starts. Undefined before the first. */
  nextS?: number;
  /** It began at the very start, with the broker's clock known. */
  retimes?: boolean;
  foundDeals?: boolean;
  /** It found the end of a trade and not its start. */
  foundHoles?: boolean;
}

export interface PassEnd {
  /** Only after a pass that found nothing new. While deals keep coming, no two lists of a terminal agree. */
  checked?: { balance: number; discrepancy?: Discrepancy };
  awaitsRequests: boolean;
}

/** Reads an account's history into its record. The first pass is the back-fill, and later ones start where it ended. */
@Injectable()
export class HistoryReader {
  constructor(
    private readonly store: RecordStore,
    private readonly recorder: DealRecorder,
    private readonly origins: OriginReader,
    private readonly accounts: AccountRepository,
  ) {}

  /** Returns the pass as it is after one more page, and `end` if that was its last. */
  async readPage(terminal: RemoteTerminal, pass: Pass): Promise<{ pass: Pass; end?: PassEnd }> {
    const before = await this.recordOf(terminal);
    const mustRetime = before.timeAssumed && before.clock !== null;
    const nowS = terminal.brokerS(Clock.nowMs());
    const fromS = pass.nextS ?? (mustRetime ? 0 : Math.max(0, Math.min(before.latestS, nowS) - pass.reachS));
    const deals = await terminal.call('historyDeals', {
      query: { fromS, toS: nowS + AHEAD_S, first: DEALS_IN_A_READ },
    });
    const { record, changes } = await this.recorder.record(terminal, before, deals);

    const next: Pass = {
      reachS: pass.reachS,
      nextS: deals.reduce((lastS, { time_msc }) => Math.max(lastS, Math.floor(time_msc / 1000)), fromS) + 1,
      retimes: pass.retimes ?? mustRetime,
      foundDeals: pass.foundDeals === true || changes !== undefined,
      foundHoles: pass.foundHoles === true || changes?.trades.added.some(({ figures }) => figures.incomplete),
    };
    return deals.length >= DEALS_IN_A_READ
      ? { pass: next }
      : { pass: next, end: await this.finish(terminal, record, next) };
  }

  private async finish(terminal: RemoteTerminal, read: AccountRecord, pass: Pass): Promise<PassEnd> {
    const { record, checked } = pass.foundDeals
      ? { record: read, checked: undefined }
      : await this.check(terminal, read);
    // The usual read is often just ahead of the terminal's history, so what it leaves unexplained is not shown yet.
    const isSettled = checked && (!checked.discrepancy || pass.reachS > SEARCHES[0].reachS);
    const finished = {
      ...record,
      complete: true,
      timeAssumed: record.timeAssumed && !pass.retimes,
      unexplained: isSettled ? (checked.discrepancy?.balance ?? 0) : record.unexplained,
    };
    if (!isDeepStrictEqual(finished, record)) await this.store.commit(finished);
    return { checked, awaitsRequests: record.unclaimed.length > 0 };
  }

  private async check(terminal: RemoteTerminal, record: AccountRecord) {
    const orders = await terminal.call('orders', {});
    const positions = await terminal.call('positions', {});
    const { balance } = await this.infoOf(terminal);
    const open = await this.store.openTrades(record.accountId);
    const discrepancy = discrepancyOf(record, open, { balance, positions });
    await this.origins.keep(record.accountId, orders);

    const stops = firstStopsSeen(open, positions, Clock.nowMs());
    const stopped = open.filter(({ id }) => stops.has(id));
    const noted = stopped.length > 0 ? await this.recorder.noteStops(terminal, record, stopped, stops) : undefined;
    return { record: noted?.record ?? record, checked: { balance, discrepancy } };
  }

  /** A change of the broker's clock is stored with whatever is committed next. */
  private async recordOf(terminal: RemoteTerminal): Promise<AccountRecord> {
    const [stored] = await this.store.records([terminal.account]);
    if (stored) return { ...stored, clock: terminal.clock ?? stored.clock };
    const [account, info] = await Promise.all([this.accounts.find(terminal.account), this.infoOf(terminal)]);
    if (!account) throw new TerminalFailure('account_not_connected', 'The account has been removed.');
    const isDemo = info.trade_mode === 'demo' || info.trade_mode === 'contest';
    return {
      accountId: account.id,
      revision: 0,
      currency: info.currency,
      currencyDigits: info.currency_digits,
      money: account.driver === 'paper' ? 'paper' : isDemo ? 'demo' : 'real',
      clock: terminal.clock,
      latestS: 0,
      complete: false,
      timeAssumed: false,
      booked: 0,
      unexplained: 0,
      unclaimed: [],
    };
  }

  private async infoOf(terminal: RemoteTerminal): Promise<AccountInfo> {
    const { info } = await terminal.call('report', {});
    if (!info) throw new TerminalFailure('terminal_error', 'The terminal has not reported on the account yet.');
    return info;
  }
}
