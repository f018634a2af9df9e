import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { Survey } from '../../protocol/methods.js';
import { needsRecord, type Limits, type LossGauges, type LossRecord } from '../../trading/limits.js';
import { tradingDay } from '../calendar.js';
import type { Funds } from './amounts.js';
import { needsHistory } from './challenge.js';
import { HistoryTooLong, readDeals, type Extent } from './deal-reader.js';
import { lossGauges } from './gauges.js';
import { describeHistoryFault } from './history-wording.js';
import { mayHaveLost } from './losing-run.js';
import { advanceRecord, isComplete } from './loss-record.js';
import { measuresOf, mayBarOnceRead, unmeasured, type Measures } from './measures.js';
import { replayHistory } from './replay.js';
import { runInSlices } from './steps.js';

/** History trails the balance. An entry that a missing deal may bar waits for it after each of these pauses. */
const WAITS_FOR_DEAL_MS = [50, 150, 300, 500];

type Seen = Pick<Survey, 'info' | 'positions'>;

/** A record that is not yet stored, and the figures that it is as of. */
interface Advanced {
  record: LossRecord;
  funds: Funds;
}

/** Keeps each account's loss record up with its deals. */
@Injectable()
export class Losses {
  /** By account. The stored record trails a deal by up to half a second, and the entries in that time share one read. */
  private readonly caughtUp = new BoundedCache<string, { from: [Limits, LossRecord | null]; record: LossRecord }>({
    max: 1000,
  });

  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly accounts: AccountsService,
  ) {}

  /** Undefined if the account cannot be read consistently. */
  async advance(
    account: Account,
    limits: Limits,
    funds: Funds,
    extent: Extent = 'if_moved',
  ): Promise<Advanced | undefined> {
    const { lossRecord: before } = account;
    const reading = await readDeals(this.accounts.terminalOf(account), { before, limits, extent }, funds);
    return reading && { funds: reading, record: advanceRecord(before, limits, reading) };
  }

  /** Like `advance`, but it builds the record from the challenge's history where that is still to do. Not for an order's path. */
  async advanceFromHistory(account: Account, limits: Limits, funds: Funds): Promise<Advanced | undefined> {
    const { lossRecord: before } = account;
    if (!needsHistory(limits, before)) return this.advance(account, limits, funds);
    const whole = await readDeals(this.accounts.terminalOf(account), { before, limits, extent: 'whole' }, funds).catch(
      (error: unknown) => (error instanceof HistoryTooLong ? ('too_long' as const) : unlessTerminalFailed(error)),
    );
    if (typeof whole === 'object') {
      const watched = advanceRecord(before, limits, whole);
      return { funds: whole, record: await runInSlices(replayHistory(watched, limits, whole)) };
    }
    const now = await this.advance(account, limits, funds);
    return now && { ...now, record: { ...now.record, historyFault: whole && { kind: whole } } };
  }

  /** Of two workers, the one that read the later record wins. */
  store(account: Account, lossRecord: LossRecord): Promise<void> {
    return this.accountRepository.replaceLossRecord(account, lossRecord);
  }

  /** Measures from now, for limits that have just been set. If the terminal is away, the loss monitor begins once it is back. */
  async begin(id: string): Promise<void> {
    const account = await this.accounts.find(id);
    if (!account?.limits || !needsRecord(account.limits) || !this.accounts.terminalOf(account).isConnected) return;
    const { limits, lossRecord } = account;
    if (fits(limits, lossRecord) && !needsHistory(limits, lossRecord)) return;
    const { info } = (await this.accounts.tryReport(account)) ?? {};
    const now = info && (await this.advanceFromHistory(account, limits, info).catch(unlessTerminalFailed));
    if (now && fits(limits, now.record)) await this.store(account, now.record);
  }

  /** What the gauges would read under limits that are not set yet. Null if that cannot be told just now. */
  async gaugesUnder(
    account: Account,
    limits: Limits,
    funds: Funds,
  ): Promise<{ gauges: LossGauges; fault?: string } | null> {
    const now = await this.advanceFromHistory(account, limits, funds);
    if (!now) return null;
    return { gauges: lossGauges(limits, now.record, now.funds, 'counts'), fault: faultOf(limits, now.record) };
  }

  /** Why the account's limits could not be started from its history, if they could not. */
  async historyFault(id: string): Promise<string | undefined> {
    const { limits, lossRecord } = (await this.accounts.find(id)) ?? {};
    return limits ? faultOf(limits, lossRecord ?? null) : undefined;
  }

  /** For judging an entry. It reads deals only if the record is for another day or other limits, or is behind. */
  async measure(account: Account, limits: Limits, survey: Seen): Promise<Measures> {
    if (!needsRecord(limits)) return { losses: {}, progress: {}, caveats: [] };
    const { lossRecord: before } = account;
    if (needsHistory(limits, before)) return unmeasured(limits, describeHistoryFault(limits, before?.historyFault));
    const stored = fits(limits, before) ? { record: before, funds: survey.info } : undefined;
    const isCurrent = stored !== undefined && isUpTo(stored.record, survey);
    const now = isCurrent ? stored : await this.catchUp(account, limits, survey);
    const isFit = now !== undefined && fits(limits, now.record);
    if (isFit && !stored) await this.store(account, now.record);
    const { record, funds = survey.info } = (isFit ? now : stored) ?? {};
    if (!record) return unmeasured(limits);
    if (needsHistory(limits, record)) return unmeasured(limits, describeHistoryFault(limits));
    const { clock } = this.accounts.terminalOf(account);
    const open = clock ? { positions: survey.positions, clock } : undefined;
    return measuresOf(limits, record, { funds, nowMs: Clock.nowMs(), open });
  }

  private async catchUp(account: Account, limits: Limits, survey: Seen): Promise<Advanced | undefined> {
    const { info: funds } = survey;
    const from: [Limits, LossRecord | null] = [limits, account.lossRecord];
    const last = this.caughtUp.get(account.id);
    if (last && isUpTo(last.record, survey) && fits(limits, last.record) && isDeepStrictEqual(last.from, from))
      return { record: last.record, funds };

    const read = () => this.advance(account, limits, funds, 'new').catch(unlessTerminalFailed);
    // A deal that the monitor has waited for in vain will not come in the next second either.
    const sinceMs = account.lossRecord?.unreconciledSinceMs ?? Infinity;
    const waitsMs = Clock.nowMs() - sinceMs > 1000 ? [] : WAITS_FOR_DEAL_MS;
    let now = await read();
    for (const waitMs of waitsMs) {
      if (!now || !mayBarOnceRead(limits, now.record, now.funds)) break;
      await Clock.sleep(waitMs);
      now = await read();
    }
    if (now && now.record.unreconciledSinceMs === undefined)
      this.caughtUp.set(account.id, { from, record: now.record });
    return now;
  }
}

function faultOf(limits: Limits, record: LossRecord | null): string | undefined {
  return needsHistory(limits, record) ? describeHistoryFault(limits, record?.historyFault) : undefined;
}

const isUpTo = ({ balance, run }: LossRecord, { info, positions }: Seen) =>
  balance === info.balance && !mayHaveLost(run, positions);

function fits(limits: Limits, record: LossRecord | null): record is LossRecord {
  return record?.day.startMs === tradingDay(limits, Clock.nowMs()).startMs && isComplete(limits, record);
}
