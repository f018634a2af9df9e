import { Injectable } from '@nestjs/common';
import type { LimitedAccount } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { Notices } from '../../platform/notices.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { Survey } from '../../protocol/methods.js';
import type { LossRecord } from '../../trading/limits.js';
import { stakeOfOrder, stakeOfPosition } from '../../trading/risk.js';
import { tradingDay } from '../calendar.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import { recordWithoutHistory } from '../losses/loss-record.js';
import type { LossNotice } from '../losses/loss-response.js';
import { Losses } from '../losses/losses.service.js';
import {
  CLOSE_AHEAD_MS,
  closingTimesMs,
  isClosingTime,
  mayThreaten,
  threatAtReset,
  type BeforeReset,
} from './closing-plan.js';
import { lastChanceMs, presumedLastChanceMs } from './last-chance.js';
import { canBreachAtReset, outlookAtReset } from './outlook.js';
import { ResetCloser } from './reset-closer.js';
import { floatingLossNotice, stopsNotice } from './reset-notices.js';

/** With figures that stand still, they are looked at again after this. */
const QUIET_PAUSE_MS = 5000;
/** The least pauses between two reads of an account: while closing, while the reset threatens, and for its stops. */
const PAUSES_MS = { closing: 500, threat: 5000, stops: 60_000 };
/** Stops are compared with the next day's room from this long before closing would begin. Earlier, most are day trades. */
const STOPS_AHEAD_MS = 60 * 60_000;
const MAX_REMEMBERED = 100_000;

interface LastLook {
  /** Undefined if the account could not be judged. */
  state: BeforeReset | undefined;
  atMs: number;
  wasThreatened: boolean;
}

/**
 * Keeps a floating loss from becoming a breach at the reset. Each pushed figure is compared in memory, and only a floor
 * that is about to rise leads to a read of the account.
 */
@Injectable()
export class ResetWatcher implements FeedConsumer<LimitedAccount> {
  private readonly looks = new BoundedCache<string, LastLook>({ max: MAX_REMEMBERED });
  /** By account, reset and symbol. */
  private readonly lastChances = new BoundedCache<string, number>({ max: MAX_REMEMBERED });

  constructor(
    private readonly guarded: GuardedAccounts,
    private readonly accounts: AccountsService,
    private readonly losses: Losses,
    private readonly pricing: RiskPricing,
    private readonly closer: ResetCloser,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<LimitedAccount>[]> {
    return (await this.guarded.list(only))
      .filter(({ limits }) => canBreachAtReset(limits))
      .map((data) => ({ account: data.id, data }));
  }

  @ConsumesFeed({ name: 'Looking ahead to the reset', on: ['figures'], rereadOn: [LIMITS_SET] })
  async watch({ id, info }: LiveAccount, { limits, lossRecord }: LimitedAccount): Promise<number | undefined> {
    if (!info || (info.margin === 0 && info.equity >= info.balance)) return undefined;
    const nowMs = Clock.nowMs();
    const { startMs, endMs } = tradingDay(limits, nowMs);
    const last = this.looks.get(id);
    const record = [lossRecord, last?.state?.record].find((each): each is LossRecord => each?.day.startMs === startMs);
    // The record is some seconds old. The deals since then are taken for trades, and a full look tells them apart.
    const outlook = record && outlookAtReset(limits, { ...record, balance: info.balance }, info);
    if (record && !outlook) return QUIET_PAUSE_MS;

    const isThreatened = !record || mayThreaten(outlook);
    const isClosing =
      last?.state?.resetMs === endMs ? isClosingTime({ ...last.state, nowMs }) : endMs - nowMs <= CLOSE_AHEAD_MS;
    const urgency = isThreatened && (isClosing || !last?.wasThreatened) ? 'closing' : isThreatened ? 'threat' : 'stops';
    const atMs = Clock.monotonicMs();
    const pauseLeftMs = last ? last.atMs + PAUSES_MS[urgency] - atMs : 0;
    if (pauseLeftMs > 0) return Math.min(pauseLeftMs, QUIET_PAUSE_MS);

    this.looks.set(id, { state: await this.look(id), atMs, wasThreatened: isThreatened });
    return PAUSES_MS.closing;
  }

  private async look(id: string): Promise<BeforeReset | undefined> {
    const account = await this.accounts.find(id);
    if (!account?.limits) return undefined;
    const { limits } = account;
    const survey = await this.accounts.terminalOf(account).call('survey', {});
    const { info, positions } = survey;
    const nowMs = Clock.nowMs();
    const { startMs, endMs: resetMs } = tradingDay(limits, nowMs);
    const read = await this.losses.advance(account, limits, info).catch(unlessTerminalFailed);
    const record = read?.record ?? account.lossRecord ?? recordWithoutHistory(limits, info, startMs);
    const lastChances = await this.lastChancesOf(account, survey, resetMs);
    const state = { limits, record, funds: info, positions, fifo: info.fifo_close, nowMs, resetMs, lastChances };
    // The kill switch closes everything in any case.
    if (account.killSince || positions.length === 0) return state;

    const threat = threatAtReset(state);
    const warning = threat ? floatingLossNotice(id, state, threat) : await this.warningOfStops(account, state, survey);
    if (warning) await this.tell(account, warning);
    if (threat && isClosingTime(state)) {
      for (const notice of await this.closer.close(account, state)) await this.tell(account, notice);
    }
    return state;
  }

  private async lastChancesOf(account: Account, { positions }: Survey, resetMs: number): Promise<Map<string, number>> {
    const found = new Map<string, number>();
    for (const symbol of new Set(positions.map((open) => open.symbol))) {
      const key = `${account.id} ${resetMs} ${symbol}`;
      // Candles can be slow to come, and in the last minutes everything is tried in any case.
      if (!this.lastChances.has(key) && resetMs - Clock.nowMs() > CLOSE_AHEAD_MS)
        this.lastChances.set(key, await lastChanceMs(this.accounts.terminalOf(account), symbol, resetMs));
      found.set(symbol, this.lastChances.get(key) ?? presumedLastChanceMs(resetMs));
    }
    return found;
  }

  private async warningOfStops(account: Account, state: BeforeReset, { positions, orders, specs }: Survey) {
    const outlook = outlookAtReset(state.limits, state.record, state.funds);
    const [closingMs = state.resetMs] = closingTimesMs(state);
    if (!outlook || state.nowMs < closingMs - STOPS_AHEAD_MS) return undefined;
    const stakes = [...positions.map(stakeOfPosition), ...orders.map(stakeOfOrder)].filter(({ sl }) => sl > 0);
    const risk = await (await this.pricing.pricerFor(account, undefined, specs)).total(stakes);
    return risk !== null && risk >= outlook.left ? stopsNotice(account.id, state, outlook, risk) : undefined;
  }

  private tell({ id, workspaceId }: Account, notice: LossNotice): Promise<void> {
    return this.notices.tellIfNew({ workspaceId, accountId: id, ...notice });
  }
}
