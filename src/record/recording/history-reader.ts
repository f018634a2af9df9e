import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { latestSecondOf } from '../../trading/deals.js';
import type { AccountInfo } from '../../trading/records.js';
import { RecordStore } from '../record-store.js';
import type { AccountRecord, Discrepancy } from '../record.entities.js';
import { DealRecorder } from './deal-recorder.js';
import { OriginReader } from './origin-reader.js';
import { discrepancyOf, firstStopsSeen, isSameDiscrepancy, unexplainedAfter } from './reconciling.js';

/** A terminal answers one call at a time, so a read must be short enough for an order to wait for. */
const DEALS_IN_A_READ = 200;
/** Past the present on any broker's clock. */
const AHEAD_S = 2 * 86_400;

/** One pass through a stretch of the history, a page at a time. */
export interface Pass {
  /** How far it starts before the latest recorded deal. */
  reachS: number;
  /** What it was begun to explain. */
  seeks?: Discrepancy;
  /** The broker's second at which its next page starts. Undefined before the first. */
  nextS?: number;
  /** It began at the very start, with the broker's clock known. */
  retimes?: boolean;
  foundDeals?: boolean;
  /** It found the end of a trade and not its start. */
  foundHoles?: boolean;
}

/** Each pass ends by holding the record against the broker's balance and positions. */
export interface PassEnd {
  balance: number;
  /** Left out if they agree, or if the whole history has been searched for it in vain. */
  discrepancy?: Discrepancy;
  /** They agree, or callers are told how they differ. */
  isShown: boolean;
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
    // It skips what another process has recorded since its last page.
    const fromS = Math.max(pass.nextS ?? 0, mustRetime ? 0 : Math.min(before.latestS, nowS) - pass.reachS);
    const deals = await terminal.call('historyDeals', {
      query: { fromS, toS: nowS + AHEAD_S, first: DEALS_IN_A_READ },
    });
    const { record, changes } = await this.recorder.record(terminal, before, deals);

    const next: Pass = {
      ...pass,
      nextS: latestSecondOf(deals, fromS) + 1,
      retimes: pass.retimes ?? (mustRetime && deals.length > 0),
      foundDeals: pass.foundDeals === true || changes !== undefined,
      foundHoles: pass.foundHoles === true || changes?.trades.added.some(({ figures }) => figures.incomplete),
    };
    return deals.length >= DEALS_IN_A_READ
      ? { pass: next }
      : { pass: next, end: await this.finish(terminal, record, next) };
  }

  private async finish(terminal: RemoteTerminal, read: AccountRecord, pass: Pass): Promise<PassEnd> {
    // The orders come first, so that one which fills meanwhile is among them or among the positions.
    const orders = await terminal.call('orders', {});
    const positions = await terminal.call('positions', {});
    const { balance } = await this.infoOf(terminal);
    const open = await this.store.openTrades(read.accountId);
    const found = await this.unlessBonus(read, discrepancyOf(read, open, { balance, positions }));
    const unexplained = unexplainedAfter(pass, found, read.unexplained);
    const isShown = !found || isSameDiscrepancy(found, unexplained);
    const discrepancy = isShown && unexplained?.isFinal ? undefined : found;

    await this.origins.keep(read.accountId, orders, !discrepancy);
    const record = await this.recorder.noteStops(terminal, read, open, firstStopsSeen(open, positions, Clock.nowMs()));
    const finished = { ...record, complete: true, timeAssumed: record.timeAssumed && !pass.retimes, unexplained };
    if (!isDeepStrictEqual(finished, record)) await this.store.commit(finished);
    return { balance, discrepancy, isShown, awaitsRequests: record.unclaimed.length > 0 };
  }

  /** Most brokers book a bonus as credit, and some into the balance. */
  private async unlessBonus({ accountId }: AccountRecord, found: Discrepancy | undefined) {
    if (!found || found.balance === 0 || found.balance !== (await this.store.bonusesOf(accountId))) return found;
    return found.positions > 0 ? { ...found, balance: 0 } : undefined;
  }

  /** A change of the broker's clock is stored with whatever is committed next. */
  private async recordOf(terminal: RemoteTerminal): Promise<AccountRecord> {
    const stored = await this.store.record(terminal.account);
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
      unexplained: null,
      unclaimed: [],
    };
  }

  private async infoOf(terminal: RemoteTerminal): Promise<AccountInfo> {
    const { info } = await terminal.call('report', {});
    if (!info) throw new TerminalFailure('terminal_error', 'The terminal has not reported on the account yet.');
    return info;
  }
}
